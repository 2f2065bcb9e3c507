// Package score estimates ability from answers to calibrated items, and gives the
// functions with which Samejima (1998) describes a test. It is written against
// [item.Item], so it serves every model and any mix of them. It does no I/O.
//
// Start with [New]; then [Scorer.One] scores an examinee and [Scorer.Score] a shard.
// An examinee's scores depend on the request and on that examinee's answers alone.
//
// No item is evaluated per examinee. Posterior means use the E-step's tables. The
// modal estimators sum tabulated rows to see every sign change of their equation on
// a mesh that reaches into both tails, and solve it on a polynomial within the cell.
package score
