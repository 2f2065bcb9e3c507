package score_test

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
)

// fine is the oracle's abilities: steps of 0.005 near 0, and of 0.1 at ±50.
var fine = func() []float64 {
	abilities := floats.Span(make([]float64, 3001), -3.7, 3.7)
	for k, t := range abilities {
		abilities[k] = 2.5 * math.Sinh(t)
	}
	return abilities
}()

// An oracle holds one examinee's functions at every fine ability, straight from their definitions.
type oracle struct{ basic, information, bias []float64 }

// jetsOnFine tabulates items, by item, ability and category.
func jetsOnFine(items []item.Item, guessing float64) [][][]item.Jet {
	jets := make([][][]item.Jet, len(items))
	for i, it := range items {
		jets[i] = slices.Collect(slices.Chunk(make([]item.Jet, len(fine)*it.Categories), it.Categories))
		for k, theta := range fine {
			it.LogCurves(theta, guessing, jets[i][k])
		}
	}
	return jets
}

func newOracle(jets [][][]item.Jet, answers []answer.Answer) oracle {
	n := len(fine)
	o := oracle{make([]float64, n), make([]float64, n), make([]float64, n)}
	for k := range fine {
		for _, given := range answers {
			own := jets[given.Item][k]
			o.basic[k] += own[given.Category].D1
			for _, jet := range own {
				p := math.Exp(jet.Log)
				o.information[k] += p * jet.D1 * jet.D1
				o.bias[k] += p * jet.D1 * (jet.D2 + jet.D1*jet.D1)
			}
		}
		o.bias[k] /= -2 * o.information[k] * o.information[k]
	}
	return o
}

// crossing returns where the parabola through the values at k−1, k and k+1 meets zero, past k.
func crossing(values []float64, k int) float64 {
	first := (values[k+1] - values[k]) / (fine[k+1] - fine[k])
	second := (first - (values[k]-values[k-1])/(fine[k]-fine[k-1])) / (fine[k+1] - fine[k-1])
	theta := fine[k] - values[k]/first
	return theta - second*(theta-fine[k])*(theta-fine[k+1])/first
}

// A peak is a local maximum.
type peak struct{ theta, height float64 }

// peaks lists the maxima of the function with this slope, within ±reach, the highest first.
func peaks(slope []float64, reach float64, withEnds bool) []peak {
	from, _ := slices.BinarySearch(fine, -reach)
	from, height := max(from, 1), 0.0
	var found []peak
	if withEnds && slope[from] <= 0 {
		found = append(found, peak{math.Inf(-1), 0})
	}
	k := from
	for ; k < len(fine)-1 && fine[k] < reach; k++ {
		if slope[k] > 0 && slope[k+1] < 0 {
			found = append(found, peak{crossing(slope, k), height})
		}
		height += (slope[k] + slope[k+1]) / 2 * (fine[k+1] - fine[k])
	}
	if withEnds && slope[k] >= 0 {
		found = append(found, peak{math.Inf(1), height})
	}
	slices.SortFunc(found, func(a, b peak) int { return int(math.Copysign(1, b.height-a.height)) })
	return found
}

func (o oracle) slope(ofPrior func(k int) float64) []float64 {
	slope := slices.Clone(o.basic)
	for k := range slope {
		slope[k] += ofPrior(k)
	}
	return slope
}

// samejima walks from the MLE against the bias until θ + B(θ) passes it.
func (o oracle) samejima(mle, bias float64) float64 {
	excess := make([]float64, len(fine))
	for k, theta := range fine {
		excess[k] = theta + o.bias[k] - mle
	}
	k, _ := slices.BinarySearch(fine, mle)
	direction := -int(math.Copysign(1, bias))
	for k -= 1 + direction; k > 0 && k < len(fine)-1 && math.Abs(fine[k]) < 12; k += direction {
		if excess[k]*excess[k+1] < 0 && (crossing(excess, k)-mle)*bias < 0 {
			return crossing(excess, k)
		}
	}
	return math.NaN()
}

// posteriorMoments integrates over a plain lattice of θ and ϑ.
func posteriorMoments(items []item.Item, answers []answer.Answer, prior grid.Normal, guessing *grid.Guessing, from, to float64) (theta, sd, level, levelSD float64) {
	levels := []float64{0}
	if guessing != nil {
		levels = floats.Span(make([]float64, 80), -7, 4) // logits
	}
	var abilities, chances, logs []float64
	jets := make([]item.Jet, answer.MaxCategories)
	for _, ability := range floats.Span(make([]float64, 181), from, to) {
		for _, logit := range levels {
			chance := 1 / (1 + math.Exp(-logit))
			log := distuv.Normal{Mu: prior.Mean, Sigma: prior.SD}.LogProb(ability)
			if guessing != nil {
				mean := guessing.MeanAt(ability)
				log += distuv.Beta{Alpha: mean * guessing.Concentration, Beta: (1 - mean) * guessing.Concentration}.LogProb(chance) + math.Log(chance*(1-chance))
			}
			for _, given := range answers {
				items[given.Item].LogCurves(ability, chance, jets)
				log += jets[given.Category].Log
			}
			abilities, chances, logs = append(abilities, ability), append(chances, chance), append(logs, log)
		}
	}
	top := floats.Max(logs)
	for n := range logs {
		logs[n] = math.Exp(logs[n] - top)
	}
	theta, sd = stat.PopMeanStdDev(abilities, logs)
	level, levelSD = stat.PopMeanStdDev(chances, logs)
	return theta, sd, level, levelSD
}
