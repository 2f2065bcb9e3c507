package diagnose

import (
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
)

// A Test is a calibration, in the order in which the shards number items, options
// and groups.
type Test struct {
	Items       []Item
	Populations []grid.Normal // by group
	Pooled      grid.Normal
	GroupPriors bool // scores take the examinee's own population as prior, not the pooled one
	Guessing    grid.Guessing
	Mass        float64 // Σ frequency × weight
	MostAnswers int     // the most items that one examinee answered; 0: all
	Comparisons []Comparison
}

// An Item is a calibrated item.
type Item struct {
	Name    string
	Curves  item.Item
	Anchor  bool // its parameters were held: a core item
	Pretest bool // it is in nobody's score
	Options []Option
}

// An Option is one of the different answers that an item was given.
type Option struct {
	Code     string
	Category int
	Key      bool
	Omitted  bool
	Count    float64 // its choosers, without weights
}

// A Comparison is a column whose groups are examined for DIF.
type Comparison struct {
	By        string
	Groups    []string
	Reference int // the index of the group that the others are compared with
}

// Limits are the sizes from which a finding matters.
type Limits struct {
	Hard, Easy           float64 // of the mean score, as a share of the highest
	ItemRest             float64
	InfitLow, InfitHigh  float64
	RMSD                 float64
	Q3                   float64
	Eigenvalue           float64
	DeltaB, DeltaC       float64 // of the Mantel-Haenszel delta
	SMDB, SMDC           float64 // of the standardised mean difference, in the item's sds
	Displacement         float64
	OutlyingDisplacement float64 // enough, if the robust z is past RobustZ too
	RobustZ              float64
	Distractors          float64 // the sd of the distractors' mean abilities, in the population's sds
	// Significance is the chance that noise alone passes one test of an item, over
	// all its pairs or groups together.
	Significance float64
}

// UsualLimits returns the limits that testing programmes commonly use.
func UsualLimits() Limits {
	return Limits{Hard: 0.2, Easy: 0.95, ItemRest: 0.2, InfitLow: 0.5, InfitHigh: 1.5, RMSD: 0.1, Q3: 0.2, Eigenvalue: 2,
		DeltaB: 1, DeltaC: 1.5, SMDB: 0.17, SMDC: 0.25, Displacement: 0.5, OutlyingDisplacement: 0.3, RobustZ: 1.645,
		Distractors: 0.1, Significance: 0.002}
}
