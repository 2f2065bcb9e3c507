package knots

import (
	"math"

	"github.com/thetagrid/thetagrid/pkg/grid"
)

const (
	// sampleSpacing is the most that a sample's nodes lie apart, in sds of the narrowest posterior.
	sampleSpacing = 6
	// bulge is how far such a posterior's log lies above its chords: s²/8 on each axis.
	bulge = 2 * sampleSpacing * sampleSpacing / 8
)

// sample picks the nodes at which to look for posteriors.
func sample(g grid.Grid, answers int) grid.Subset {
	// On the scale of arcsin √ϑ, no answer holds more information than 4.
	widest := 0.0
	for node := 1; node < len(g.Guessing); node++ {
		widest = max(widest, math.Asin(math.Sqrt(g.Guessing[node]))-math.Asin(math.Sqrt(g.Guessing[node-1])))
	}
	return grid.Subset{
		Abilities: every(sampleSpacing/grid.Calibration.Spacing(), len(g.Abilities)),
		Levels:    every(sampleSpacing/(widest*math.Sqrt(4*float64(answers))), g.Levels),
	}
}

// every returns the first node and the last, and as few between as keep them within a step.
func every(step float64, nodes int) (some []int) {
	for n := 0; n < nodes-1; n += max(int(min(step, float64(nodes))), 1) {
		some = append(some, n)
	}
	return append(some, nodes-1)
}
