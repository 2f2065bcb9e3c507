// Package storage reads and writes whole files by path, on a local disk, in
// S3 or in memory. A file appears complete or not at all. It knows no file
// format. Start with [New]; a worker uses [Confined].
package storage
