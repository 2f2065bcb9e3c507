package mstep

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
)

// itemSurface is Σ r·log P over categories and nodes, whose gradient is eq. 10.
// One serves item after item.
type itemSurface struct {
	grid grid.Grid
	room item.Room

	rule        ItemRule
	from, trial item.Item
	counts      [][]float64 // r, by category, on the item's own nodes
	seen        []float64   // f
	total       float64

	curves           *item.Curves
	prior            []priorTerm
	weights, scratch []float64
}

func (s *itemSurface) reset(it item.Item, rule ItemRule, counts [][]float64) {
	s.rule, s.from, s.trial, s.counts = rule, it, it.Clone(), append(s.counts[:0], counts...)
	if !it.Model.Traits().PersonalGuessing {
		for x, row := range counts {
			s.counts[x] = s.grid.OverLevels(row)
		}
	}
	s.seen = append(s.seen[:0], s.counts[0]...)
	for _, row := range s.counts[1:] {
		floats.Add(s.seen, row)
	}
	s.total = max(floats.Sum(s.seen), 1e-9)
	s.weights, s.scratch = append(s.weights[:0], s.seen...), append(s.scratch[:0], s.seen...)
}

func (s *itemSurface) evaluate(x, gradient []float64) float64 {
	s.rule.place(s.trial, s.from, x)
	if !s.trial.Valid() {
		return math.Inf(-1)
	}
	s.curves = s.room.Curves(s.trial, s.grid.Nodes)
	s.rule.projectScores(s.trial, s.curves)
	s.prior = s.rule.priorTerms(s.prior[:0], s.trial)
	clear(gradient)
	value := s.logPrior()
	for _, term := range s.prior {
		floats.AddScaled(gradient, term.slope, term.derivatives)
	}
	for category, counts := range s.counts {
		simd.Log(s.scratch, s.curves.P[category])
		value += floats.Dot(counts, s.scratch)
		for n, c := range s.rule.Free {
			gradient[n] += floats.Dot(counts, s.curves.Scores[category][c])
		}
	}
	return value
}

func (s *itemSurface) logPrior() (log float64) {
	for _, term := range s.prior {
		log += term.log
	}
	return log
}

func (s *itemSurface) addInformation(upper blas64.Symmetric) {
	for _, term := range s.prior {
		addOuter(upper, term.curvature, term.derivatives)
	}
	for category, p := range s.curves.P {
		addScoreProducts(upper, floats.MulTo(s.weights, s.seen, p), s.curves.Scores[category], s.rule.Free, s.scratch)
	}
}

func (s *itemSurface) mass() float64 { return s.total }

// An item runs off if the data would leave it this uncertain even were every
// ability known, or if its curve is as good as a step. All are in logits, and
// slopes are per sd of ability.
const (
	vagueSlope = 2
	vagueLogit = 3
	stepSlope  = 10
)

// stabiliser returns the weak prior that the item needs, if the data do not
// determine it. w is its whitener, and unit the populations' sd.
func (s *itemSurface) stabiliser(w blas64.Triangular, unit float64) (Stabiliser, bool) {
	// The prior grows with the data, or a million examinees would carry a perfect
	// item to a slope that no grid resolves.
	weak := Stabiliser{Weight: max(1, s.total/500), Unit: unit}
	levels := s.curves.Levels()
	for n, seen := range s.seen {
		weak.Centre += seen / s.total * s.grid.Abilities[n/levels]
	}
	if s.from.Model == item.ThreePL {
		weak.Shape = math.Log(0.25) // c = 0.2
	}
	traits := s.from.Model.Traits()
	if slices.Contains(s.rule.Free, len(s.from.Slopes())-1) && math.Abs(s.from.Slope())*traits.LogitsPerUnit()*unit > stepSlope {
		return weak, true
	}
	for _, c := range s.rule.Free {
		row, sd := weak.standardise(s.from, c)
		free, variance := s.rule.Project(s.from, row), 0.0
		for column := range free {
			sum := 0.0
			for n, factor := range free[:column+1] {
				sum += factor * w.Data[n*w.Stride+column]
			}
			variance += sum * sum / s.total
		}
		if limit := float64(vagueLogit); variance > limit*limit || sd == stableSlope && variance > vagueSlope*vagueSlope {
			return weak, true
		}
	}
	return Stabiliser{}, false
}
