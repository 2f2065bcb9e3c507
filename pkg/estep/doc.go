// Package estep turns a shard of answers into posteriors on the grid, and those
// into expected counts: f_ikl and r_ikl of Christov and Tsvetkov (eq. 11–12). It
// sees only tables of log-probabilities, so one kernel serves every model. Counts
// from different shards add. It does no I/O.
//
// [Pack] a shard once; for each pass make [NewTables], then call [Tables.Add] or
// [Tables.Walk] on each shard.
package estep
