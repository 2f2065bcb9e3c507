package estep

import (
	"math"
	"slices"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/grid"
)

// A screen tells from a sample of the abilities where a posterior can matter, however
// many peaks it has. Between two of them a cell's log is its chord plus a bulge, so a
// log posterior is at most its own chord plus the highest bulges that answers could add.
type screen struct {
	logs   simd.Table   // the sampled nodes of [Tables].logs
	chords []simd.Chord // by node
	bulges []bulge      // likewise
}

// A bulge is how far logs lie above their chords: those of all items together, and of the strongest.
type bulge struct{ all, strongest float64 }

func (b *bulge) add(other bulge) {
	b.all, b.strongest = b.all+other.all, max(b.strongest, other.strongest)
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

func chordsOf(g grid.Grid, sample []int) (chords []simd.Chord) {
	for k := range g.Abilities {
		c, levels := simd.ChordAt(sample, k, func(k int) float64 { return g.Abilities[k] }), int32(g.Levels)
		for l := range levels {
			chords = append(chords, simd.Chord{Left: c.Left*levels + l, Right: c.Right*levels + l, Share: c.Share})
		}
	}
	return chords
}

func (t *Tables) newScreen() *screen {
	g := t.request.Grid
	sample := sampleAbilities(len(g.Abilities), g.Levels)
	s := &screen{logs: simd.NewTable(t.layout.Cells(), len(sample)*g.Levels), chords: chordsOf(g, sample), bulges: make([]bulge, g.Size())}
	for group := range t.layout.Groups() {
		fill(s.logs.Row(group)[len(sample)*g.Levels:], never)
	}
	choices := append([]int{0}, t.layout.first...) // one has one of the groups, as of an item's categories
	var byLot [lots][]bulge
	t.inLots(len(choices)-1, func(lot, from, to int) {
		byLot[lot] = s.sample(t.logs, choices[from:to+1], sample, g.Levels)
	})
	for _, bulges := range byLot {
		for node, b := range bulges {
			s.bulges[node].add(b)
		}
	}
	return s
}

// sample fills in the logs of some choices, each of which is the cells from its first up
// to the next one's. It returns their bulges.
func (s *screen) sample(logs simd.Table, firstCells, abilities []int, levels int) []bulge {
	bulges, highest := make([]bulge, len(s.chords)), make([]float64, len(s.chords))
	for choice, end := range firstCells[1:] {
		clear(highest)
		for cell := firstCells[choice]; cell < end; cell++ {
			row, sampled := logs.Row(cell), s.logs.Row(cell)
			for n, k := range abilities {
				copy(sampled[n*levels:], row[k*levels:][:levels])
			}
			for node, c := range s.chords {
				highest[node] = max(highest[node], row[node]-c.At(sampled))
			}
		}
		for node, height := range highest {
			bulges[node].add(bulge{height, height})
		}
	}
	return bulges
}

// possible returns the nodes outside which posteriors are negligible, given their
// envelope on the sample and the most answers in any of them. It works in bounds.
func (s *screen) possible(envelope []float64, answers int, bounds []float64) simd.Runs {
	for node, c := range s.chords {
		bounds[node] = c.At(envelope) + min(s.bulges[node].all, float64(answers+1)*s.bulges[node].strongest)
	}
	return simd.AppendRuns(nil, bounds, 0, negligible)
}
