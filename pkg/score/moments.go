package score

import (
	"math"

	"github.com/thetagrid/thetagrid/pkg/item"
)

// vanishing is the size below which a sum has too few digits left to count.
const vanishing = 1e-280

// sums are what the estimating equations need of an examinee's items at one ability.
type sums struct {
	basic       float64 // ΣA over the answers: ∂ log L/∂θ
	information float64 // I = Σ P′²/P over items and categories
	skew        float64 // J = Σ P′P″/P
}

// bias is eq. 20 of Samejima (1998).
func (s sums) bias() float64 {
	if s.information < vanishing {
		return math.NaN()
	}
	return -s.skew / s.information / (2 * s.information)
}

// weight is ∂ log w/∂θ = −B·I of Warm's weight function (eq. 21).
func (s sums) weight() float64 {
	if s.information < vanishing {
		return math.NaN()
	}
	return s.skew / (2 * s.information)
}

// moments are I and J with their derivatives in θ.
type moments struct {
	sums
	informationSlope, skewSlope float64
}

// add adds an item, given the jets of its categories.
func (m *moments) add(jets []item.Jet) {
	for _, jet := range jets {
		p, square := math.Exp(jet.Log), jet.D1*jet.D1
		m.information += p * square
		m.skew += p * jet.D1 * (jet.D2 + square)
		m.informationSlope += p * jet.D1 * (square + 2*jet.D2)
		m.skewSlope += p * (square*(square+4*jet.D2) + jet.D2*jet.D2 + jet.D1*jet.D3)
	}
}
