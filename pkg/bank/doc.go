// Package bank holds the items table and the groups table. One format goes in
// and comes out, so the result of one calibration is the bank of the next.
// It refuses what is wrong in a table itself; whether a table fits some data
// is for the reader of that data to say. Start with [Read] and [Row.Item].
package bank
