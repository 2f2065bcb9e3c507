package mstep

import (
	"math"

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
		simd.Product(s.weights, s.seen, p)
		addScoreProducts(upper, s.weights, s.curves.Scores[category], s.rule.Free, s.scratch)
	}
}

func (s *itemSurface) mass() float64 { return s.total }
