// Package code says when two texts are the same answer, and in which order
// answers and names are listed.
package code
