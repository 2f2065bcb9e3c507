package bank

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

// Find returns the group of that name.
func (g *Groups) Find(name string) (Group, bool) {
	for _, group := range g.Rows {
		if group.Name == name {
			return group, true
		}
	}
	return Group{}, false
}
