package score

import (
	"math"
	"strconv"
	"strings"

	"github.com/thetagrid/thetagrid/pkg/answer"
)

// Decimals is how many places of an ability are written.
const Decimals = 6

// A Column is one kind of score. Values are rounded, and NaN where none exists.
type Column struct {
	Name     string
	Values   []float64
	Decimals int
}

// Scores are those of a shard's examinees.
type Scores struct {
	Answered []int32
	Columns  []Column // which these are, and their order, follows from the request alone
}

// Score returns what the request asks for. The shard numbers items and groups as
// the request does. Only plausible values call id, for an examinee's identity.
func (s *Scorer) Score(shard *answer.Shard, id func(j int) []byte) Scores {
	grouped := sitting{shard, shard.Answered()}
	sat, wants := grouped, s.request.Wants
	if !s.request.GroupPriors || s.request.Groups == nil {
		sat = sat.pooled()
	}
	var columns []Column
	var means []Estimate
	modal := wants(MAP, MLE, WLE, MLELord, MLESamejima)
	if wants(EAP) || modal && s.guesses {
		means = s.means(sat)
	}
	if wants(EAP) {
		columns = abilityColumns(EAP, means)
	}
	if means != nil && s.guesses {
		columns = append(columns, columnOf("guessing", means, func(e *Estimate) float64 { return e.Guessing }),
			columnOf("guessing_se", means, func(e *Estimate) float64 { return e.GuessingSE }))
	}
	if modal {
		columns = append(columns, s.modal(sat, means)...)
	}
	if wants(Sum) {
		raws, estimates := s.summed(sat)
		columns = append(append(columns, Column{Name: "raw", Values: raws}), abilityColumns(Sum, estimates)...)
	}
	var scaled []Column
	for _, column := range columns {
		if wants(Estimator(strings.ReplaceAll(column.Name, "_", "-"))) {
			scaled = append(scaled, s.scaled(column)...)
		}
	}
	if s.request.PlausibleValues > 0 {
		for n, values := range s.plausibleValues(grouped, id) {
			column := Column{"pv" + strconv.Itoa(n+1), values, Decimals}
			columns, scaled = append(columns, column), append(scaled, s.scaled(column)...)
		}
	}
	return Scores{Answered: sat.answered, Columns: rounded(append(columns, scaled...))}
}

// rounded drops the digits that depend on the order of a sum, and so on the shard.
func rounded(columns []Column) []Column {
	for _, column := range columns {
		unit := math.Pow10(column.Decimals)
		for j, value := range column.Values {
			column.Values[j] = math.RoundToEven(value*unit)/unit + 0 // −0 + 0 is 0
		}
	}
	return columns
}

func abilityColumns(estimator Estimator, estimates []Estimate) []Column {
	return []Column{
		columnOf(string(estimator), estimates, func(e *Estimate) float64 { return e.Ability }),
		columnOf(string(estimator)+"_se", estimates, func(e *Estimate) float64 { return e.SE }),
	}
}

func columnOf(name string, estimates []Estimate, field func(*Estimate) float64) Column {
	values := make([]float64, len(estimates))
	for j := range estimates {
		values[j] = field(&estimates[j])
	}
	return Column{name, values, Decimals}
}

// scaled returns a column of abilities on the reporting scale, if there is one.
func (s *Scorer) scaled(abilities Column) []Column {
	scale := s.request.Scale
	if scale.Slope == 0 {
		return nil
	}
	values := make([]float64, len(abilities.Values))
	for j, theta := range abilities.Values {
		values[j] = scale.Apply(theta)
	}
	return []Column{{abilities.Name + "_scaled", values, scale.decimals()}}
}
