// Package recent keeps the values that were last asked for, and loads each
// once however many goroutines ask.
package recent
