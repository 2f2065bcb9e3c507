// Package run holds the coordinator's commands. Each is a [Command] in a file
// of its own name, and joins a job, the cluster, the mathematics and the
// results folder in a few stages. Start with [Execute] and [Calibrate].
package run
