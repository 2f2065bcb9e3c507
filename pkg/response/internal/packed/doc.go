// Package packed holds small integers in few bytes: the cells of a column, the
// rows that have one, and lists on their way to a file. Every type travels by gob.
package packed
