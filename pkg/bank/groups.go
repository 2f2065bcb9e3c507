package bank

import (
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/problem"
)

// Pooled names the row of a groups table that describes all groups together.
const Pooled = "all"

// Groups is a groups table: a population per group, and the pooled one.
type Groups struct {
	File string // where it was read from, for messages
	Rows []Group
}

// A Group is one population. Ability is normal in it; the guessing columns
// are all zero when no item has a personal guessing level.
type Group struct {
	Name                  string
	Examinees             float64 // 0 when unknown
	Mean, SD              Estimate
	GuessingMean          Estimate
	GuessingConcentration Estimate
	GuessingSlope         Estimate
}

// An Estimate is a value with its standard error, which is 0 when unknown.
type Estimate struct{ Value, SE float64 }

// Normal returns the group's distribution of ability.
func (g Group) Normal() grid.Normal { return grid.Normal{Mean: g.Mean.Value, SD: g.SD.Value} }

func (g Group) guessing() (grid.Guessing, bool) {
	return grid.Guessing{Mean: g.GuessingMean.Value, Concentration: g.GuessingConcentration.Value, Slope: g.GuessingSlope.Value},
		g.GuessingMean.Value > 0
}

// Rounded returns the group with the digits that estimates are reported with.
// Round a fresh estimate before scoring with it, and the scores will be those
// that its table gives later.
func (g Group) Rounded() Group {
	for _, e := range []*Estimate{&g.Mean, &g.SD, &g.GuessingMean, &g.GuessingConcentration, &g.GuessingSlope} {
		*e = Estimate{Value: rounded(e.Value, valueDigits), SE: roundedError(e.SE)}
	}
	return g
}

// Find returns the group of that name.
func (g *Groups) Find(name string) (Group, bool) {
	for _, group := range g.Rows {
		if group.Name == name {
			return group, true
		}
	}
	return Group{}, false
}

// Guessing returns the distribution of guessing levels, which all groups
// share, if the table has one.
func (g *Groups) Guessing() (grid.Guessing, bool) {
	for _, group := range g.Rows {
		if guessing, has := group.guessing(); has {
			return guessing, true
		}
	}
	return grid.Guessing{}, false
}

// PooledNormal returns the distribution of ability in all groups together:
// the row [Pooled], or else the groups mixed by their numbers of examinees.
func (g *Groups) PooledNormal() (grid.Normal, error) {
	if pooled, has := g.Find(Pooled); has {
		return pooled.Normal(), nil
	}
	if len(g.Rows) == 1 {
		return g.Rows[0].Normal(), nil
	}
	var normals []grid.Normal
	var masses []float64
	for _, group := range g.Rows {
		if group.Examinees == 0 {
			return grid.Normal{}, &problem.Problem{File: g.File, Cause: "there is no row " + quote(Pooled) + " for the pooled population",
				Remedy: "add it, or give every group's number of examinees"}
		}
		normals, masses = append(normals, group.Normal()), append(masses, group.Examinees)
	}
	return grid.Pool(normals, masses), nil
}
