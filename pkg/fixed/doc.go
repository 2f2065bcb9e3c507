// Package fixed adds real numbers so that their order cannot matter. Each
// shard's result is rounded once, to integers, and from then on sums are exact:
// any number of workers and threads gives the same bits. Start with [New].
package fixed
