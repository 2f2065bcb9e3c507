package mstep

import (
	"math"

	"github.com/thetagrid/thetagrid/pkg/item"
)

// Priors are optional priors on reported parameters. With any of them an estimate
// is a posterior mode, on the scale of a, b and c. Nominal items take none.
type Priors struct {
	A, B Density // B holds for every threshold too
	C    Density // the 3PL's lower asymptote
}

// A Family is a kind of density.
type Family uint8

// The families, and what First and Second are in each.
const (
	Flat      Family = iota
	Normal           // mean, sd
	LogNormal        // mean and sd of the log
	Beta             // the two shapes
	barrier          // x to the power First, which keeps x above 0
)

// A Density is a prior on one parameter. The zero Density is flat.
type Density struct {
	Family        Family
	First, Second float64
}

// at returns the log density up to a constant, its derivative, and a curvature
// that is never negative.
func (d Density) at(x float64) (log, slope, curvature float64) {
	switch d.Family {
	case Normal:
		z := (x - d.First) / d.Second
		return -z * z / 2, -z / d.Second, 1 / (d.Second * d.Second)
	case LogNormal:
		if x <= 0 {
			return math.Inf(-1), 0, 0
		}
		z := (math.Log(x) - d.First) / d.Second
		return -z*z/2 - math.Log(x), -(z/d.Second + 1) / x, 1 / (d.Second * d.Second * x * x)
	case Beta:
		p, q := d.First-1, d.Second-1
		return p*math.Log(x) + q*math.Log1p(-x), p/x - q/(1-x), max(p+q, 0) / (x * (1 - x))
	case barrier:
		return d.First * math.Log(x), d.First / x, d.First / (x * x)
	default:
		return 0, 0, 0
	}
}

// A priorTerm is a density on one function of an item's free coefficients.
type priorTerm struct {
	log, slope, curvature float64
	derivatives           []float64
}

// priorTerms appends the terms of an item's log prior.
func (r ItemRule) priorTerms(terms []priorTerm, it item.Item) []priorTerm {
	add := func(density Density, value float64, derivatives []float64) {
		term := priorTerm{derivatives: r.Project(it, derivatives)}
		term.log, term.slope, term.curvature = density.at(value)
		terms = append(terms, term)
	}
	if r.Priors != (Priors{}) && !it.Model.Traits().Nominal {
		parameters, jacobian := it.Parameters(), it.Jacobian()
		for _, c := range r.Free {
			if density := r.Priors.of(parameters[c].Name); density.Family != Flat {
				add(density, parameters[c].Value, jacobian[c])
			}
		}
	}
	if r.Stabiliser.Weight > 0 {
		r.Stabiliser.densities(it, r.Free, add)
	}
	return terms
}

func (p Priors) of(parameter string) Density {
	switch parameter[0] {
	case 'a':
		return p.A
	case 'b':
		return p.B
	case 'c':
		return p.C
	default:
		return Density{}
	}
}
