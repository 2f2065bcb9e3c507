// Package delimited splits UTF-8 text into rows and cells, as RFC 4180 does
// but with any delimiter and any line ends, and finds a table's header.
// It does no I/O. Start with [Splitter] and [FindHeader].
package delimited
