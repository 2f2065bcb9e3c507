package covariance

import (
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/simd"
)

// probes are a few sums of all the scores, with mixed signs. They spread their
// variance over a basis about as all the scores do, and are far quicker to project.
type probes struct {
	sums  simd.Table // by node
	added uint
}

// probeCount is a prime, so that each probe gets every kind of score.
const probeCount = 13

func newProbes(nodes int) probes { return probes{sums: simd.NewTable(probeCount, nodes)} }

func (p *probes) add(score []float64) {
	sign := float64(1 - 2*(bits.OnesCount(p.added/probeCount)%2))
	floats.AddScaled(p.sums.Row(int(p.added % probeCount))[:len(score)], sign, score)
	p.added++
}

// trimmed leaves out the last polynomials where they hold next to nothing, as over
// the narrow posterior of a long test.
func (p *projector) trimmed(of simd.Span) simd.Span {
	const nothing = 2e-5 // of the variance
	width := p.basis.weights.Len()
	p.probed = slices.Grow(p.probed[:0], probeCount*width)[:probeCount*width]
	simd.AllDots(p.probed, p.scores.probes.sums, p.basis.weights, p.nodes...)
	variance := func(from int) (sum float64) {
		for own := range slices.Chunk(p.probed, width) {
			sum += dot(own[from:], own[from:])
		}
		return sum
	}
	for least := nothing * variance(of.Low); of.Len() > 1 && variance(of.High-1) < least; {
		of.High--
	}
	return of
}
