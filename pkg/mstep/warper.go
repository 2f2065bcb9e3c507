package mstep

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/grid"
)

// A warper adds up the expected information about the [Warps], block by block.
type warper struct {
	count             int
	follow            [][]float64 // Vᵀ
	whole, unfollowed *mat.SymDense

	atItems, atItemLevels, atGroups field

	// Of the block in hand. Its scores are those of the warps, and then of its own coordinates.
	scores, weighted simd.Table
	products, sums   []float64 // by score and warp: of one outcome, and of all
	basic            []float64 // an outcome's score for θ, or for the logit of ϑ
	weights          []float64 // its expected count
}

func newWarper(o *Objective, typical grid.Normal, size int) *warper {
	count, items := warpsPerAxis*min(o.Grid.Levels, 2), o.ItemGrid()
	w := &warper{
		count: count, whole: mat.NewSymDense(count, nil), unfollowed: mat.NewSymDense(count, nil),
		atItems: newField(items.Abilities, 1, typical), atItemLevels: newField(items.Abilities, items.Levels, typical),
		atGroups: newField(o.Grid.Abilities, 1, typical),
	}
	for range count {
		w.follow = append(w.follow, make([]float64, size))
	}
	return w
}

// A field holds the speed of each warp of an axis at some nodes, and its derivative in θ.
type field [warpsPerAxis]struct{ speeds, slopes []float64 }

// newField takes powers of an ability that levels off where the examinees run out.
func newField(abilities []float64, levels int, typical grid.Normal) (f field) {
	for _, theta := range abilities {
		width := 3 * typical.SD
		x := math.Tanh((theta - typical.Mean) / width)
		dx := (1 - x*x) / width
		speeds, slopes := [...]float64{1, theta - typical.Mean, x * x, x * x * x}, [...]float64{0, 1, 2 * x * dx, 3 * x * x * dx}
		for k := range f {
			for range levels {
				f[k].speeds, f[k].slopes = append(f[k].speeds, speeds[k]), append(f[k].slopes, slopes[k])
			}
		}
	}
	return f
}

// addItem takes an item's score for a warp to be that for θ, or for the logit of ϑ, times the speed.
func (w *warper) addItem(s *itemSurface, x []float64, offset int) {
	w.begin(s, x, len(s.seen))
	speeds, guesses := &w.atItems, s.curves.Levels() > 1
	if guesses {
		speeds = &w.atItemLevels
	}
	setScores := func(first int) {
		for k, warp := range speeds {
			simd.Product(w.scores.Row(first + k)[:len(w.basic)], warp.speeds, w.basic)
		}
	}
	for category, p := range s.curves.P {
		w.basic = s.trial.BasicFunction(w.basic, s.curves, category)
		setScores(0)
		if guesses {
			for node, level := range s.grid.Guessing {
				w.basic[node] = level * (1 - level) * s.curves.GuessingScore(category, node)
			}
			setScores(warpsPerAxis)
		}
		simd.Product(w.weights, s.seen, p)
		w.addProducts(s.curves.Scores[category], s.rule.Free)
	}
	w.end(s, len(x), offset)
}

// addGroup takes the score of a density p for a warp of speed u, which is (u·p)′/p. Along ϑ
// that is u·κ(μ − ϑ). It is uncorrelated with the others, so its sd can stand for it.
func (w *warper) addGroup(s *groupSurface, guessing grid.Guessing, x []float64, offset int) {
	w.begin(s, x, len(s.counts))
	floats.ScaleTo(w.weights, floats.Sum(s.counts), s.weights)
	for k, warp := range w.atGroups {
		for node, theta := range s.grid.Abilities {
			w.scores.Row(k)[node] = warp.slopes[node] - warp.speeds[node]*(theta-s.from.Mean)/(s.from.SD*s.from.SD)
		}
	}
	w.addProducts(s.scores, s.rule.Free)
	clear(w.scores.Values)
	for k, warp := range w.atGroups[:w.count-warpsPerAxis] {
		for node, theta := range s.grid.Abilities {
			mean, kappa := guessing.MeanAt(theta), guessing.Concentration
			w.scores.Row(warpsPerAxis + k)[node] = warp.speeds[node] * kappa * math.Sqrt(mean*(1-mean)/(kappa+1))
		}
	}
	w.addProducts(nil, nil)
	w.end(s, len(x), offset)
}

func (w *warper) begin(s surface, x []float64, nodes int) {
	s.evaluate(x, make([]float64, len(x)))
	rows := w.count + len(x)
	w.scores.Reshape(rows, nodes)
	w.weighted.Reshape(w.count, nodes)
	clear(w.scores.Values)
	clear(w.weighted.Values)
	w.weights, w.products, w.sums = slices.Grow(w.weights[:0], nodes)[:nodes], make([]float64, rows*w.count), make([]float64, rows*w.count)
}

// addProducts takes in one outcome, with the weights and the warps' scores that are set.
func (w *warper) addProducts(own [][]float64, free []int) {
	for n, coordinate := range free {
		copy(w.scores.Row(w.count+n), own[coordinate])
	}
	for k := range w.count {
		simd.Product(w.weighted.Row(k)[:len(w.weights)], w.weights, w.scores.Row(k))
	}
	simd.AllDots(w.products, w.scores, w.weighted, w.scores.Whole())
	floats.Add(w.sums, w.products)
}

// end regresses the warps' scores on the block's own, whose information has the prior's in it.
func (w *warper) end(s surface, size, offset int) {
	whole := mat.NewSymDense(w.count, w.sums[:w.count*w.count])
	w.whole.AddSym(w.whole, whole)
	w.unfollowed.AddSym(w.unfollowed, whole)
	if size == 0 {
		return
	}
	root, crossed := whitener(s, size), w.sums[w.count*w.count:]
	for k, follow := range w.follow {
		moves := follow[offset:][:size]
		for n := range moves {
			moves[n] = crossed[n*w.count+k] / s.mass()
		}
		timesWhitener(root, blas.Trans, moves)
		timesWhitener(root, blas.NoTrans, moves)
		for l := range k + 1 {
			followed := 0.0
			for n, move := range moves {
				followed += move * crossed[n*w.count+l]
			}
			w.unfollowed.SetSym(l, k, w.unfollowed.At(l, k)-followed)
		}
	}
}
