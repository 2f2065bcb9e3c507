package score

import (
	"github.com/thetagrid/thetagrid/pkg/item"
)

// Basic returns the basic function A = ∂ log P/∂θ of a category (Samejima 1998,
// eq. 2). Here and below, only personal guessing items read guessing.
func Basic(it item.Item, category int, theta, guessing float64) float64 {
	return jetOf(it, category, theta, guessing).D1
}

// ResponseInformation returns the item response information of a category,
// −∂² log P/∂θ² (eq. 3). It is negative where the unique maximum condition fails.
func ResponseInformation(it item.Item, category int, theta, guessing float64) float64 {
	return -jetOf(it, category, theta, guessing).D2
}

func jetOf(it item.Item, category int, theta, guessing float64) item.Jet {
	jets := make([]item.Jet, it.Categories)
	it.LogCurves(theta, guessing, jets)
	return jets[category]
}

// UniqueMaximum reports whether the models of all items meet the unique maximum
// condition (II.1), so that every likelihood has one maximum. For the ability
// above which a 3PL item meets it, see [item.Item.CriticalAbility].
func UniqueMaximum(items ...item.Item) bool {
	for _, it := range items {
		if it.Model.Traits().Multimodal {
			return false
		}
	}
	return true
}

// Precision says how well some items measure at one ability.
type Precision struct {
	Information float64 // I, eq. 4 and 8
	Bias        float64 // B, the bias of the MLE, eq. 20
	Upsilon     float64 // Υ = I/(1 + B′)²
	Xi          float64 // Ξ = I/((1 + B′)² + I·B²), eq. 22; 1/Ξ bounds the MLE's mean squared error
}

// PrecisionAt returns the precision of a test, or of one item. Where there is no
// information, Υ and Ξ are 0 and the bias is NaN.
func PrecisionAt(items []item.Item, theta, guessing float64) Precision {
	var total moments
	var curves curveRoom
	for _, it := range items {
		total.add(curves.at(it, theta, guessing))
	}
	b := total.bias()
	if total.information < vanishing {
		return Precision{Information: total.information, Bias: b}
	}
	// B = −J/(2I²), so B′ = −J′/(2I²) − 2B·I′/I.
	stretch := 1 - total.skewSlope/total.information/(2*total.information) - 2*b*(total.informationSlope/total.information)
	return Precision{
		Information: total.information,
		Bias:        b,
		Upsilon:     total.information / (stretch * stretch),
		Xi:          total.information / (stretch*stretch + total.information*b*b),
	}
}

// A curveRoom reuses memory while items are evaluated one after another.
type curveRoom struct{ jets []item.Jet }

func (r *curveRoom) at(it item.Item, theta, guessing float64) []item.Jet {
	if len(r.jets) < it.Categories {
		r.jets = make([]item.Jet, it.Categories)
	}
	it.LogCurves(theta, guessing, r.jets)
	return r.jets[:it.Categories]
}
