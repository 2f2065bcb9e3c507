// Package limits fits a process to the memory of its container or machine.
// Threads need nothing: Go itself follows a container's CPU limit.
package limits
