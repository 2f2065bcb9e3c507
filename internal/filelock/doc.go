// Package filelock keeps other processes off something, by a file that is there
// only while it is held. The system frees the lock of a process that dies.
package filelock
