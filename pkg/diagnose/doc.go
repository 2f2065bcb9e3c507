// Package diagnose examines a finished calibration: classical statistics, item
// fit, the options' curves, local dependence, dimensionality, differential item
// functioning and the drift of anchors. It does no I/O.
//
// Start with [Run]. It asks for a few passes, each of which is [NewTables] once
// and [Tables.Sum] on every shard; [InMemory] does that in this process. Files
// named sum_… are the shards' side, and those named judge_… read the totals.
package diagnose
