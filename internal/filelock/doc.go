// Package filelock keeps other processes off something, by a file that is there
// only while it is held. The system frees the lock of a process that dies.
// It also tells when another program holds a file.
package filelock
