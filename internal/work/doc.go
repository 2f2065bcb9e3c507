// Package work holds the passes over the examinees, and what a worker keeps
// between them. A pass is declared once, in a file of its own, and that
// declaration serves both sides: [Pass.Run] on the coordinator and [Service] on
// a worker. See count.go for the smallest. Package cluster carries the bytes.
package work
