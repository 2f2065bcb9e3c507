// Package output keeps a results folder honest. A run writes its files into a
// work folder, and only a finished run moves them into place, with run.json
// last. So a failed run leaves the earlier result whole, and while a run.json
// is there, every file that it lists is complete and from its run.
// Start with [Open].
package output
