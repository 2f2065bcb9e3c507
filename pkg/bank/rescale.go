package bank

import (
	"slices"
	"strconv"
)

// Rescale puts every row on the scale θ′ = slope·θ + intercept.
func (t *Table) Rescale(slope, intercept float64) {
	for i := range t.Rows {
		t.Rows[i].Rescale(slope, intercept)
	}
}

// Rescale puts every given parameter, and its error, on the scale
// θ′ = slope·θ + intercept. A nominal item's c loses its error where the
// scale shifts: that would need its covariance with a.
func (r *Row) Rescale(slope, intercept float64) {
	before := *r
	r.Parameters = slices.Clone(r.Parameters)
	for n := range r.Parameters {
		p := &r.Parameters[n]
		switch stem, number := splitNumber(p.Name); {
		case stem == "a" && slope != 1:
			p.Value, p.SE = p.Value/slope, p.SE/slope
		case stem == "b":
			p.Value, p.SE = slope*p.Value+intercept, slope*p.SE
		case stem == "c" && number > 0 && intercept != 0:
			a, _ := before.Parameter("a" + strconv.Itoa(number))
			p.Value, p.SE = p.Value-a.Value*intercept/slope, 0
		default:
			continue
		}
		p.Value, p.SE = rounded(p.Value, valueDigits), roundedError(p.SE)
	}
}

// Rescale puts the populations on the scale θ′ = slope·θ + intercept. The mean
// guessing level is that at θ = 0, so where it moves it loses its error.
func (g *Groups) Rescale(slope, intercept float64) {
	for n, group := range g.Rows {
		normal := group.Normal().Rescaled(slope, intercept)
		group.Mean, group.SD = Estimate{normal.Mean, slope * group.Mean.SE}, Estimate{normal.SD, slope * group.SD.SE}
		if guessing, has := group.guessing(); has && guessing.Slope != 0 {
			guessing = guessing.Rescaled(slope, intercept)
			group.GuessingSlope = Estimate{guessing.Slope, group.GuessingSlope.SE / slope}
			if intercept != 0 {
				group.GuessingMean = Estimate{Value: guessing.Mean}
			}
		}
		g.Rows[n] = group.Rounded()
	}
}
