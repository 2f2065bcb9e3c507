package arrowio

// The largest input that is read. docs/formats.md states these figures.
const (
	maxColumns   = 50_000
	maxLine      = 4 << 20    // bytes in a row of text
	maxTableRows = 200_000    // of a table that is read whole
	maxTableSize = 50_000_000 // its cells
	maxPage      = 1 << 30    // bytes in an unpacked Parquet page
	maxText      = 1 << 30    // bytes in one column of one chunk

	// A compressed file may grow to freeExpansion bytes, or by maxExpansion
	// times. Data that hold answers, however sparse, grow far less.
	maxExpansion  = 500
	freeExpansion = 64 << 20
)

// expansionLimit returns how large a compressed file of this size may grow.
func expansionLimit(size int64) int64 { return max(freeExpansion, size*maxExpansion) }
