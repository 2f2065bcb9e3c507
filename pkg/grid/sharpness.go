package grid

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/pkg/item"
)

// peakInformation bounds the information about θ in any one examinee's answers:
// at each of some probes, that of the most informative items.
func (t Test) peakInformation(from, to float64) float64 {
	const probes = 33
	nodes := item.Nodes{Abilities: floats.Span(make([]float64, probes), from, to), Guessing: make([]float64, probes)}
	for k, theta := range nodes.Abilities {
		nodes.Guessing[k] = t.Guessing.MeanAt(theta) / 2
	}
	information := make([]float64, probes*len(t.Items))
	var room item.Room
	var basic []float64
	for i, it := range t.Items {
		curves := room.Curves(it, nodes)
		for x, chances := range curves.P {
			basic = it.BasicFunction(basic, curves, x)
			for k, p := range chances {
				information[k*len(t.Items)+i] += p * basic[k] * basic[k]
			}
		}
	}
	peak := 0.0
	for k := range probes {
		peak = max(peak, t.sumOfLargest(information[k*len(t.Items):][:len(t.Items)]))
	}
	return peak
}

// guessingAnswers bounds how many pure guesses an examinee's answers at theta are
// worth, as evidence about ϑ.
func (t Test) guessingAnswers(theta float64) float64 {
	level := t.Guessing.MeanAt(theta)
	worth := make([]float64, len(t.Items))
	for i, it := range t.Items {
		if it.Model.Traits().PersonalGuessing {
			p := it.Probabilities(theta, level)
			worth[i] = p[0] / p[1] * level / (1 - level)
		}
	}
	return t.sumOfLargest(worth)
}

// sumOfLargest sums as many values as one examinee has answers. It spoils them.
func (t Test) sumOfLargest(values []float64) float64 {
	if t.MostAnswers == 0 || t.MostAnswers >= len(values) {
		return floats.Sum(values)
	}
	largest := values[:t.MostAnswers]
	slices.Sort(largest)
	for _, value := range values[t.MostAnswers:] {
		if value > largest[0] {
			at, _ := slices.BinarySearch(largest, value)
			copy(largest, largest[1:at])
			largest[at-1] = value
		}
	}
	return floats.Sum(largest)
}

// steepest returns the largest slope, in logits.
func (t Test) steepest() float64 {
	steepest := 0.0
	for _, it := range t.Items {
		steepest = max(steepest, math.Abs(it.Slope())*it.Model.Traits().LogitsPerUnit())
	}
	return steepest
}
