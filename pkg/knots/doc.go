// Package knots lets a long test be counted at a few of its grid's nodes.
//
// A posterior gets sharper with every answer, so the grid must get finer. Its log is a sum
// of items' logs, and is no less smooth than one of those. So the logs are summed at a few
// nodes, the knots, and interpolated to all the others before the exponential. The transpose
// of that interpolation takes the posterior back to the knots. Counts there may be negative,
// but give the same expected log-likelihood as those on the whole grid.
//
// Start with [Choose].
package knots
