// Package suggest guesses a job from the first rows of some data. The guess is
// for a person to check: nothing is ever read on the strength of it.
package suggest
