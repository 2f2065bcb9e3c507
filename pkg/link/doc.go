// Package link finds the linear transformation that puts one calibration on
// the scale of another, from the items that both hold. It knows no table.
// Start with [Common.Solve].
package link
