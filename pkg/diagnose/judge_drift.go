package diagnose

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/thetagrid/thetagrid/pkg/item"
)

// A move is where an anchor's own answers put its difficulty, while the populations stay.
type move struct {
	item        int
	shift       float64
	information float64 // about that shift, in examinees of equal weight
	deviance    float64 // twice the gain in log-likelihood, likewise
}

// judgeDrift finds how far each anchor would move if it alone were freed.
func (j *judge) judgeDrift() {
	var moves []move
	var room item.Room
	total := 0.0
	for i, it := range j.Items {
		j.result.Items[i].Displacement, j.result.Items[i].RobustZ = math.NaN(), math.NaN()
		if it.Anchor {
			if m := j.bestMove(i, &room); m.information > 0 {
				moves, total = append(moves, m), total+m.information
			}
		}
	}
	if len(moves) < 2 {
		return // one anchor is the scale
	}
	// An anchor has pulled the populations its way, by its share of all anchors'
	// information. Freed, it lets them go.
	const leastOthers = 0.1
	shifts := make([]float64, len(moves))
	for n := range moves {
		others := max(1-moves[n].information/total, leastOthers)
		moves[n].shift /= others
		moves[n].deviance /= others
		shifts[n] = moves[n].shift
	}
	slices.Sort(shifts)
	quantile := func(p float64) float64 { return stat.Quantile(p, stat.Empirical, shifts, nil) }
	for _, m := range moves {
		result, size := &j.result.Items[m.item], math.Abs(m.shift)
		result.Displacement = m.shift
		result.RobustZ = orElse((m.shift-quantile(0.5))/(0.74*(quantile(0.75)-quantile(0.25))), math.NaN())
		large := size > j.limits.Displacement || size > j.limits.OutlyingDisplacement && math.Abs(result.RobustZ) > j.limits.RobustZ
		if large && chiSquareTail(m.deviance, 1) < j.limits.Significance {
			j.flag(m.item, Drift, "It is %s than the bank says: freed, its difficulty would move by %+.2f.", harderOrEasier(m.shift*j.Items[m.item].Curves.Slope() > 0), m.shift)
		}
	}
}

func harderOrEasier(harder bool) string {
	if harder {
		return "harder"
	}
	return "easier"
}

// bestMove maximises the expected log-likelihood over a shift of the curves, by
// Fisher scoring. That is one step of EM; the missing information says how far
// all further steps would go.
func (j *judge) bestMove(i int, room *item.Room) move {
	const mostSteps, closeEnough, leastObserved = 20, 1e-4, 0.2
	m, takers := move{item: i}, j.takers(i)
	start, slope, information := j.shifted(i, 0, room)
	best := start
	step := slope / information
	for n := 0; n < mostSteps && math.Abs(step) > closeEnough; n++ {
		step = min(max(step, -j.Pooled.SD), j.Pooled.SD)
		if fit, slope, curvature := j.shifted(i, m.shift+step, room); fit > best {
			m.shift, best, step = m.shift+step, fit, slope/curvature
		} else {
			step /= 2
		}
	}
	observed, perMass := max(1-takers[hiddenVariance]/takers[residualSquare], leastObserved), takers.size()/takers[optionMass]
	m.shift /= observed
	m.information, m.deviance = information*observed*perMass, 2*(best-start)/observed*perMass
	return m
}

// shifted returns the expected log-likelihood of item i's answers with its curves
// moved so far up the scale, the derivative of that, and the information.
func (j *judge) shifted(i int, shift float64, room *item.Room) (fit, slope, information float64) {
	it := j.Items[i].Curves.Rescaled(1, shift)
	curves, slopes, steps := room.Curves(it, j.grid.Nodes), it.Slopes(), len(it.Intercepts())
	mass, repeats := sumRows(j.counts[i], j.grid.Size()), j.grid.Levels/curves.Levels()
	for x, counts := range j.counts[i] {
		for n, count := range counts {
			if mass[n] == 0 {
				continue
			}
			p, score := curves.P[x][n/repeats], 0.0
			for v := range steps {
				score -= slopes[min(v, len(slopes)-1)] * curves.Scores[x][len(slopes)+v][n/repeats]
			}
			fit, slope, information = fit+count*math.Log(max(p, leastChance)), slope+count*score, information+mass[n]*p*score*score
		}
	}
	return fit, slope, information
}
