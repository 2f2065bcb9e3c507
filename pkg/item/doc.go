// Package item holds the item response models behind one interface. Calibration,
// scoring, simulation and diagnostics are written against [Item], and never ask
// which model it follows. A new model is one type and one row in models.go.
//
// Inside, an item is slopes and intercepts, z = slope·θ + intercept, which stay
// finite where a difficulty does not. [New] and [Item.Parameters] translate from
// and to the parameters that people report.
package item
