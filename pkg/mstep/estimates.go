package mstep

import (
	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
)

// Estimates are values for everything that a calibration describes.
type Estimates struct {
	Items       []item.Item
	Populations []grid.Normal // by group
	Guessing    grid.Guessing
}

// Rescaled returns the same curves and populations on the scale θ′ = slope·θ + intercept.
func (e Estimates) Rescaled(slope, intercept float64) Estimates {
	moved := Estimates{make([]item.Item, len(e.Items)), make([]grid.Normal, len(e.Populations)), e.Guessing.Rescaled(slope, intercept)}
	for i, it := range e.Items {
		moved.Items[i] = it.Rescaled(slope, intercept)
	}
	for g, population := range e.Populations {
		moved.Populations[g] = population.Rescaled(slope, intercept)
	}
	return moved
}

// Typical returns the groups' average mean and average sd, each counted by its mass.
func (e Estimates) Typical(masses []float64) grid.Normal {
	var typical grid.Normal
	total := floats.Sum(masses)
	for g, population := range e.Populations {
		typical.Mean, typical.SD = typical.Mean+masses[g]/total*population.Mean, typical.SD+masses[g]/total*population.SD
	}
	return typical
}
