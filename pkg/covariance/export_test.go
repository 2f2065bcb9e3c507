package covariance

// MostForWholeMatrix lets a test try the method for large banks on a small one.
var MostForWholeMatrix = &mostForWholeMatrix
