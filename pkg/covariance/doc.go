// Package covariance gives the covariance of all estimates together, from the
// observed information of the marginal likelihood. By Louis (1982) that is the
// information that complete data would hold, less the posterior variance of each
// examinee's complete-data score. It does no I/O.
//
// A pass calls [Tables.Sum] on each shard; [Invert] takes the merged sums.
package covariance
