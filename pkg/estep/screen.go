package estep

import (
	"math"
	"slices"

	"github.com/thetagrid/thetagrid/internal/simd"
)

// A screen tells from a sample of the abilities where a posterior can matter, however
// many peaks it has. Between two of them a cell's log is its chord plus a bulge, so a
// log posterior is at most its own chord plus the highest bulges that answers could add.
type screen struct {
	logs           simd.Table // the sampled nodes of [Tables].logs
	chords         []chord    // by node
	all, strongest []float64  // by node: the bulges of all items together, and the highest of one
}

// A chord places a node between two of a screen's.
type chord struct {
	left, right int32
	share       float64 // of the way to the right
}

func (c chord) at(logs []float64) float64 {
	return logs[c.left] + c.share*(logs[c.right]-logs[c.left])
}

// sampleAbilities balances the cost of the sample against that of the wider spans
// that a sparser one gives. It lies closer in the middle, where most examinees are.
func sampleAbilities(abilities, levels int) []int {
	count := int(math.Sqrt(1.5*float64(abilities))) + 1
	count = max(simd.Pad(count*levels)/levels, 2)
	sample := make([]int, count)
	for n := range sample {
		u := 2*float64(n)/float64(count-1) - 1
		sample[n] = int(math.Round((1 + u*(0.6+0.4*u*u)) / 2 * float64(abilities-1)))
	}
	return slices.Compact(sample)
}

func (t *Tables) newScreen() *screen {
	g := t.request.Grid
	sample := sampleAbilities(len(g.Abilities), g.Levels)
	s := &screen{logs: simd.NewTable(t.layout.Cells(), len(sample)*g.Levels), all: make([]float64, g.Size()), strongest: make([]float64, g.Size())}
	for k := range g.Abilities {
		right, sampled := slices.BinarySearch(sample, k)
		left, share := right, 0.0
		if !sampled {
			left--
			share = (g.Abilities[k] - g.Abilities[sample[left]]) / (g.Abilities[sample[right]] - g.Abilities[sample[left]])
		}
		for l := range g.Levels {
			s.chords = append(s.chords, chord{int32(left*g.Levels + l), int32(right*g.Levels + l), share})
		}
	}
	bulges, first := make([]float64, g.Size()), 0
	for _, end := range t.layout.first { // an examinee has one of the groups, as of an item's categories
		clear(bulges)
		for cell := first; cell < end; cell++ {
			logs, sampled := t.logs.Row(cell), s.logs.Row(cell)
			for n, k := range sample {
				copy(sampled[n*g.Levels:], logs[k*g.Levels:][:g.Levels])
			}
			for n := len(sample) * g.Levels; n < len(sampled) && first == 0; n++ {
				sampled[n] = never
			}
			for node, c := range s.chords {
				bulges[node] = max(bulges[node], logs[node]-c.at(sampled))
			}
		}
		for node, bulge := range bulges {
			s.all[node], s.strongest[node] = s.all[node]+bulge, max(s.strongest[node], bulge)
		}
		first = end
	}
	return s
}

// possible returns the nodes outside which posteriors are negligible, given their
// envelope on the sample and the most answers in any of them.
func (s *screen) possible(envelope []float64, answers int) simd.Span {
	return inUnits(trimmed(simd.Span{High: len(s.chords)}, func(node int) float64 {
		return s.chords[node].at(envelope) + min(s.all[node], float64(answers+1)*s.strongest[node])
	}))
}
