// Package exchange moves data between shards through a folder that every
// worker can reach. Each sender writes one file with a section per receiver,
// and each receiver reads its section of every file.
package exchange
