// Package itemtest draws plausible items of any model, for property tests.
package itemtest
