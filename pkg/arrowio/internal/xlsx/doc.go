// Package xlsx streams one sheet of a workbook (ECMA-376) as comma-separated
// text, in which each line is the row of the same number.
//
// It reads values, not their display. excelize does more, but costs every
// run over a millisecond at start-up, whether or not it has a workbook.
// Start with [Open].
package xlsx
