// Package arrowio reads and writes tables: Parquet, Arrow IPC, delimited text
// and xlsx. It knows nothing of what the cells mean.
//
// [Reader.Open] lists the files, learns their columns and cuts them into
// chunks, from the data alone. Any process can then [Reader.Read] any chunk.
// Whatever the format, a cell is text: typed values take their shortest
// spelling, and nulls and NaN are empty. [ReadTable] reads a small table whole.
//
// [Encode] writes a table, and a [Joiner] makes one file of many such parts.
//
// A fault of a file is a [problem.Problem]. Any other error is the store's,
// and worth a retry.
package arrowio
