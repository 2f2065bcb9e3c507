// Package calibrate finds the marginal maximum likelihood estimates of items and
// populations: the EM loop of Christov and Tsvetkov, with starting values,
// acceleration, an accurate grid, a guard for estimates that run off, and standard
// errors. It reaches the answers only through the passes of [Data].
//
// Start with [Fit]; [InMemory] makes its arguments from shards in memory.
package calibrate
