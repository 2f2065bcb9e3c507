package diagnose

import "slices"

// A Result is the diagnosis of a test. Wherever a figure does not apply, or the
// data cannot give it, it is NaN.
type Result struct {
	Items  []ItemResult // in the order of the test's
	Limits Limits
	// Abilities are the evenly spaced points of every curve in Items.
	Abilities []float64
	// FixedForm says that all examinees answered the same items. ItemRest and DIF
	// then rest on raw scores, and otherwise on the ability from the other items.
	FixedForm bool

	Alpha       float64 // Cronbach's; NaN where items were chosen by ability
	Reliability float64 // var(EAP) / (var(EAP) + mean posterior variance)

	Dimensions     *Dimensions // of all items; nil if too few pairs were answered together
	CoreDimensions *Dimensions // of the anchors on their own; nil likewise
	Pairs          []Pair      // the dependent ones, the strongest first
	Examinees      Histogram
}

// An ItemResult holds the statistics of one item.
type ItemResult struct {
	Name     string
	Answered float64
	Mean     float64 // the mean score of those who answered
	TopScore int
	ItemRest float64

	Infit, Outfit, RMSD float64

	ThetaG      float64 // a 3PL item's critical ability
	BelowThetaG float64 // the share of its examinees who lie below that

	Distractors  Verdict
	Displacement float64 // of an anchor's difficulty, were it freed; positive: harder now
	RobustZ      float64 // of that, among the anchors

	Mass     []float64   // by ability: the expected examinees who answered, f
	Observed [][]float64 // by category and ability: r/f; NaN where nearly nobody is
	Fitted   [][]float64 // the model's share, over the guessing levels of those examinees
	Options  []OptionResult
	DIF      []DIF
	Findings []Finding
}

// A Verdict says whether an item's wrong options tell abilities apart (Samejima
// 1998, II.2). It is empty for an item without a key and two distractors.
type Verdict string

// The verdicts.
const (
	Informative Verdict = "informative"
	Equivalent  Verdict = "equivalent"
)

// An OptionResult holds the statistics of one option.
type OptionResult struct {
	Option

	Share, ItemRest float64
	// Plausibility is its curve by the simple sum procedure (Samejima 1998, II.3),
	// by ability; NaN where nearly nobody is.
	Plausibility []float64
}

// DIF compares one group with the reference group, on one item.
type DIF struct {
	By, Group, Reference string

	Answered float64 // in the group, without weights
	Delta    float64 // Mantel-Haenszel, for a binary item; negative: harder for the group
	SMD      float64 // for other items: the matched difference in score, in the item's sds
	SE       float64 // of whichever it has
	Class    string  // A, B or C; empty where the groups cannot be matched
	RMSD     float64 // between the group's answers and the item's curves
}

// A Flag names a way in which an item needs a look.
type Flag string

// The flags, in the order in which an item lists them.
const (
	CheckKey  Flag = "check-key"
	TooEasy   Flag = "too-easy"
	TooHard   Flag = "too-hard"
	Weak      Flag = "weak"
	Misfit    Flag = "misfit"
	Dependent Flag = "dependent"
	HasDIF    Flag = "dif"
	Drift     Flag = "drift"
)

// A Finding is a flag, and why it was raised.
type Finding struct {
	Flag   Flag
	Reason string // a sentence with the figures; plain text, which may quote the data's names
}

// Has reports whether the item has a flag.
func (r *ItemResult) Has(flag Flag) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Flag == flag })
}

// Dimensions says whether some items measure one ability (Samejima 1998, I.3).
type Dimensions struct {
	Items          int
	Eigenvalue     float64 // the leading one of the residual correlations
	Noise          float64 // how much of it chance may have added
	Unidimensional bool    // Eigenvalue − Noise is within the limit
	// Loadings are the eigenvector, by item of the test. Items of opposite sign
	// lean towards different abilities.
	Loadings []float64
}

// A Pair is two items whose residuals go together.
type Pair struct {
	First, Second int // items
	Q3            float64
}

// A Histogram counts the examinees who have a score, weights included.
type Histogram struct {
	Abilities []float64 // the middles of equal bins; the outer ones take what lies beyond
	Mass      []float64 // by the bin of the EAP ability

	// Under personal guessing only:
	Guessing []float64   // the middles of equal bins
	Joint    [][]float64 // by the bins of the EAP ability and the EAP guessing level
}
