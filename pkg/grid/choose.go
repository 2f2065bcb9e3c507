package grid

import (
	"cmp"
	"math"
	"slices"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/item"
)

// A Rule is a way to place the abilities.
type Rule string

// The rules. The zero Rule is Auto.
const (
	Auto         Rule = "auto"
	GaussHermite Rule = "gauss-hermite"
	EvenSpacing  Rule = "even"
)

// The most nodes on each axis.
const (
	MaxAbilities = 4000
	MaxLevels    = 64
)

// Settings are the user's wishes. A count of zero is chosen for accuracy.
type Settings struct {
	Rule      Rule
	Abilities int
	Levels    int
}

// Planned reports whether the settings leave the whole grid to the plan.
func (s Settings) Planned() bool { return s.Rule != GaussHermite && s.Abilities == 0 && s.Levels == 0 }

// A Purpose says how accurate a grid must be.
type Purpose struct {
	spacing     float64 // between abilities, in sds of the narrowest posterior
	reach       float64 // from each population's mean, in its sds
	lowGuesser  float64 // the ability, in sds below the mean, whose ϑ must be resolved
	levelsError float64 // the relative error allowed in that examinee's integral over ϑ
}

var (
	// Calibration sums over examinees, whose small errors have both signs.
	Calibration = Purpose{spacing: 1.2, reach: 6, lowGuesser: 1.5, levelsError: 2e-3}
	// Scoring must be right for every single examinee, a pure guesser included.
	Scoring = Purpose{spacing: 0.95, reach: 8, lowGuesser: 8, levelsError: 1e-6}
)

// Spacing returns how far apart the abilities lie, in sds of the narrowest posterior.
func (p Purpose) Spacing() float64 { return p.spacing }

// A Test is what the grid has to resolve.
type Test struct {
	Items       []item.Item
	MostAnswers int // the most items that one examinee answered; 0: all
	Populations []Normal
	Guessing    Guessing // read only if an item has personal guessing
}

// Answers returns the most items that one examinee answered.
func (t Test) Answers() int { return min(cmp.Or(t.MostAnswers, len(t.Items)), len(t.Items)) }

// A Plan is the extent and fineness that a test needs.
type Plan struct {
	From, To, Spacing float64
	Levels            int // 0 where no item needs ϑ
}

// Plan returns what the test needs. With even spacing h, a normal posterior is
// integrated to 2·exp(−2π²σ²/h²), and a logistic curve of slope a, whose poles lie
// π/a from the real line, to about exp(−2π²/(ah)).
func (p Purpose) Plan(test Test) Plan {
	plan := Plan{From: math.Inf(1), To: math.Inf(-1)}
	narrowest, lowest := math.Inf(1), math.Inf(1)
	for _, population := range test.Populations {
		plan.From = min(plan.From, population.Mean-p.reach*population.SD)
		plan.To = max(plan.To, population.Mean+p.reach*population.SD)
		narrowest, lowest = min(narrowest, population.SD), min(lowest, population.Mean-p.lowGuesser*population.SD)
	}
	precision := test.peakInformation(plan.From, plan.To) + 1/(narrowest*narrowest)
	plan.Spacing = p.spacing * min(1/math.Sqrt(precision), 1.2/test.steepest(), 0.4*narrowest)
	if slices.ContainsFunc(test.Items, func(it item.Item) bool { return it.Model.Traits().PersonalGuessing }) {
		// The error of a Gauss rule on a normal likelihood falls by r/(r + 2) a node,
		// where r is the likelihood's precision over the prior's.
		ratio := test.guessingAnswers(lowest) / (test.Guessing.Concentration + 1)
		levels := math.Ceil(math.Log(p.levelsError) / math.Log(ratio/(ratio+2)))
		plan.Levels = int(min(max(levels, 5), MaxLevels))
	}
	return plan
}

// Covers reports whether a grid made to this plan serves the other too. With a
// leniency of 1 it allows all that does no harm, and with 0 nothing.
func (p Plan) Covers(other Plan, leniency float64) bool {
	slack := leniency * (other.To - other.From) / 24
	return p.From <= other.From+slack && p.To >= other.To-slack && p.Spacing <= other.Spacing*(1+0.02*leniency) && p.Levels >= other.Levels
}

// Roomier returns the plan with abilities to spare, so that estimates can move
// before it must change. On one axis they fill the kernels' last vector, at no cost.
func (p Plan) Roomier() Plan {
	abilities := math.Ceil(1.03*(p.To-p.From)/p.Spacing) + 1
	if p.Levels == 0 {
		abilities = math.Ceil(abilities/simd.Unit) * simd.Unit
	}
	p.Spacing = (p.To - p.From) / (abilities - 1) * (1 + 1e-12)
	return p
}

// Nodes returns about how many nodes the plan's grid has.
func (p Plan) Nodes() float64 { return (p.To - p.From) / p.Spacing * float64(max(p.Levels, 1)) }

// Grid returns the plan's grid, with what the settings fix put in its place.
func (p Plan) Grid(settings Settings, guessing Guessing) Grid {
	abilities := settings.Abilities
	var g Grid
	if settings.Rule == GaussHermite {
		// The middle nodes of an n-point rule lie π/√n sds apart.
		if abilities == 0 {
			abilities = int(min(math.Ceil(math.Pi*math.Pi/(p.Spacing*p.Spacing)), maxHermite))
		}
		g = Hermite(Standard, abilities)
	} else {
		if abilities == 0 {
			abilities = int(min(math.Ceil((p.To-p.From)/p.Spacing)+1, MaxAbilities))
		}
		g = Even(p.From, p.To, abilities)
	}
	if p.Levels == 0 {
		return g
	}
	if settings.Levels > 0 {
		return g.WithGuessing(guessing, settings.Levels)
	}
	return g.WithGuessing(guessing, p.Levels)
}

// maxHermite keeps the outer weights of a Gauss-Hermite rule from underflowing.
const maxHermite = 200
