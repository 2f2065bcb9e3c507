// Package report tells people how a run is going and how it ended: progress
// and warnings on standard error, and a summary on standard output. It knows
// no command. Start with [NewProgress] and [Summary].
package report
