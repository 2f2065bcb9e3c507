package score

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
)

// An Estimator is a way to turn answers into an ability.
type Estimator string

// The estimators. Under personal guessing, all but EAP and Sum take the
// examinee's EAP guessing level as known.
const (
	EAP         Estimator = "eap"          // the posterior mean (Christov and Tsvetkov, eq. 14)
	MAP         Estimator = "map"          // the global maximum of likelihood × prior
	MLE         Estimator = "mle"          // the global maximum of the likelihood, ±∞ included
	WLE         Estimator = "wle"          // the best root of Samejima's eq. 21
	MLELord     Estimator = "mle-lord"     // MLE − B(MLE)
	MLESamejima Estimator = "mle-samejima" // the first θ, against the bias, at which θ + B(θ) = MLE
	Sum         Estimator = "sum"          // the posterior mean given the raw score alone
)

// A Request says what to score with, and what is wanted of a shard.
type Request struct {
	Items       []item.Item
	Prior       grid.Normal   // the pooled population; zero: N(0, 1)
	Groups      []grid.Normal // each group's own, for plausible values; nil: Prior
	GroupPriors bool          // scores too assume the group's own
	Guessing    grid.Guessing // needed if an item has personal guessing
	Grid        grid.Settings // for EAP and Sum

	Estimators      []Estimator
	Scale           Scale
	PlausibleValues int
	Seed            uint64
}

// Wants reports whether any of the estimators is asked for.
func (r *Request) Wants(estimators ...Estimator) bool {
	return slices.ContainsFunc(estimators, func(e Estimator) bool { return slices.Contains(r.Estimators, e) })
}

// HasGuessing reports whether any of the items depends on the guessing level.
func HasGuessing(items []item.Item) bool {
	return slices.ContainsFunc(items, func(it item.Item) bool { return it.Model.Traits().PersonalGuessing })
}

// A Scale is a reporting scale. The zero Scale is none.
type Scale struct {
	Intercept, Slope float64
	Min, Max         float64 // ±Inf for no limit
	Round            float64 // scores are multiples of this; 0: not rounded
}

// Apply returns an ability on the scale: rounded, a half upwards, and then held
// between floor and ceiling. NaN stays NaN.
func (s Scale) Apply(theta float64) float64 {
	scaled := s.Intercept + s.Slope*theta
	if s.Round > 0 {
		scaled = math.Floor(scaled/s.Round+0.5) * s.Round
	}
	return min(max(scaled, s.Min), s.Max)
}

// An Estimate is one examinee's ability. What does not exist is NaN.
type Estimate struct {
	Ability float64
	// SE is the posterior sd for EAP and Sum, 1/√(I + 1/σ²) for MAP, and else 1/√I.
	SE float64
	// Guessing is the EAP guessing level, and 0 in a test without personal guessing.
	Guessing, GuessingSE float64
	// Modes counts the likelihood's maxima, for MLE and its corrections.
	Modes int
}

var noEstimate = Estimate{Ability: math.NaN(), SE: math.NaN(), Guessing: math.NaN(), GuessingSE: math.NaN()}

// decimals returns how many places scaled scores have.
func (s Scale) decimals() int {
	if s.Round == 0 {
		return max(Decimals-int(math.Ceil(math.Log10(s.Slope))), 0)
	}
	places := 0
	for _, value := range [...]float64{s.Round, s.Min, s.Max} {
		_, fraction, _ := strings.Cut(strconv.FormatFloat(value, 'f', -1, 64), ".")
		places = max(places, len(fraction))
	}
	return min(places, 2*Decimals)
}
