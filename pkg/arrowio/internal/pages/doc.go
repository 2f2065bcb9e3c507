// Package pages decodes the pages of flat Parquet columns, so that any range of
// a page's rows can be had without decoding the rows before it.
//
// arrow-go's page reader can neither skip a page without unpacking it nor verify
// its checksum, and its column reader spends most of its time widening indices
// to values. So this package reads page headers, definition levels, plain values
// and dictionary indices itself, and leaves codecs and other encodings to arrow-go.
// It does no I/O. Start with [ReadHeader] and [Column.Decode].
package pages
