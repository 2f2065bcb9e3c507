// Package diagnose examines a finished calibration: classical statistics, item
// fit, the options' curves, local dependence, dimensionality, differential item
// functioning and the drift of anchors. It does no I/O.
package diagnose
