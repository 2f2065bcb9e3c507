package link

import (
	"math"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
)

// A criterion is a sum of squared gaps between the target's curves and the
// transformed source's, over the target's θ with standard normal weights.
type criterion struct {
	Common
	summed    bool // Stocking and Lord (1983); otherwise Haebara (1980)
	abilities []float64
	weights   []float64
	targets   [][]float64 // [ability][category of each pair in turn]
	jets      []item.Jet
}

func (c Common) newCriterion(summed bool) *criterion {
	nodes := grid.Even(-6, 6, 97)
	f := &criterion{Common: c, summed: summed, abilities: nodes.Abilities, weights: nodes.Weights(grid.Standard),
		targets: make([][]float64, len(nodes.Abilities)), jets: make([]item.Jet, answer.MaxCategories)}
	for k, theta := range f.abilities {
		for _, pair := range c.Pairs {
			pair.Target.LogCurves(theta, c.Guessing, f.jets)
			for _, jet := range f.jets[:pair.Target.Categories] {
				f.targets[k] = append(f.targets[k], math.Exp(jet.Log))
			}
		}
	}
	return f
}

// gaps visits, at ability k, each pair's categories: how far the transformed
// source's curve lies above the target's, and its derivative in the source's θ.
func (f *criterion) gaps(t Transformation, k int, visit func(pair, category int, gap, derivative float64)) {
	theta, targets := (f.abilities[k]-t.Intercept)/t.Slope, f.targets[k]
	for n, pair := range f.Pairs {
		pair.Source.LogCurves(theta, f.Guessing, f.jets)
		for x, jet := range f.jets[:pair.Source.Categories] {
			p := math.Exp(jet.Log)
			visit(n, x, p-targets[x], p*jet.D1)
		}
		targets = targets[pair.Source.Categories:]
	}
}

// A linearisation is the criterion with its Gauss-Newton equations in log
// slope (s) and intercept (i).
type linearisation struct{ value, s, i, ss, si, ii float64 }

func (f *criterion) at(t Transformation) (l linearisation) {
	for k, weight := range f.weights {
		bySlope, byIntercept := (t.Intercept-f.abilities[k])/t.Slope, -1/t.Slope // of the source's θ
		add := func(gap, derivative float64) {
			s, i := derivative*bySlope, derivative*byIntercept
			l = linearisation{l.value + weight*gap*gap, l.s + weight*gap*s, l.i + weight*gap*i,
				l.ss + weight*s*s, l.si + weight*s*i, l.ii + weight*i*i}
		}
		var totalGap, totalDerivative float64
		f.gaps(t, k, func(_, category int, gap, derivative float64) {
			if f.summed {
				totalGap, totalDerivative = totalGap+float64(category)*gap, totalDerivative+float64(category)*derivative
			} else {
				add(gap, derivative)
			}
		})
		add(totalGap, totalDerivative)
	}
	return l
}

// minimise takes Gauss-Newton steps, halved until they help. It returns the
// zero Transformation if they do not settle.
func (f *criterion) minimise(t Transformation, unitSlope bool) Transformation {
	const settled, evaluations = 1e-9, 500
	here, length := f.at(t), 1.0
	for range evaluations {
		determinant := here.ss*here.ii - here.si*here.si
		logSlope, intercept := (here.si*here.i-here.ii*here.s)/determinant, (here.si*here.s-here.ss*here.i)/determinant
		if unitSlope {
			logSlope, intercept = 0, -here.i/here.ii
		}
		size := math.Hypot(logSlope, intercept)
		if length*size < settled {
			return t
		}
		if math.IsNaN(size) {
			break
		}
		step := length / max(1, size)
		next := Transformation{t.Slope * math.Exp(step*logSlope), t.Intercept + step*intercept}
		if there := f.at(next); there.value < here.value {
			t, here, length = next, there, 1
		} else {
			length /= 4
		}
	}
	return Transformation{}
}

// A Residual is what still separates an item's two versions after linking, in
// its expected score as a share of the maximum, over the target's θ.
type Residual struct {
	Mean float64 // positive: the item is easier in the source
	RMS  float64
}

// NotableResidual is the RMS above which an item is taken to have changed. It
// is about what a shift of 0.3 logits gives a 2PL item of middle difficulty.
const NotableResidual = 0.05

// Notable reports whether the item is taken to have changed.
func (r Residual) Notable() bool { return r.RMS > NotableResidual }

// Residuals returns the residual of each pair under a transformation.
func (c Common) Residuals(t Transformation) []Residual {
	f := c.newCriterion(true)
	residuals, scores := make([]Residual, len(c.Pairs)), make([]float64, len(c.Pairs))
	for k, weight := range f.weights {
		clear(scores)
		f.gaps(t, k, func(n, category int, gap, _ float64) {
			scores[n] += gap * float64(category) / float64(c.Pairs[n].Source.Categories-1)
		})
		for n, gap := range scores {
			residuals[n].Mean += weight * gap
			residuals[n].RMS += weight * gap * gap
		}
	}
	for n := range residuals {
		residuals[n].RMS = math.Sqrt(residuals[n].RMS)
	}
	return residuals
}
