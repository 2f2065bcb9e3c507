package job

// Limits are the sizes from which the diagnostics flag an item.
type Limits struct {
	// `too-hard` below this mean score, as a share of the highest.
	Hard float64 `key:"too_hard" default:"0.2" range:"[0,1]"`
	// `too-easy` above this mean score, as a share of the highest.
	Easy float64 `key:"too_easy" default:"0.95" range:"[0,1]"`
	// `weak` below this item-rest correlation.
	ItemRest float64 `key:"item_rest" default:"0.2" range:"[-1,1]"`
	// `misfit` below this infit.
	InfitLow float64 `key:"infit_low" default:"0.5" range:"[0,1]"`
	// `misfit` above this infit.
	InfitHigh float64 `key:"infit_high" default:"1.5" range:"[1,)"`
	// `misfit` above this RMSD.
	RMSD float64 `key:"rmsd" default:"0.1" range:"[0,1]"`
	// `dependent` above this residual correlation with another item.
	Q3 float64 `key:"q3" default:"0.2" range:"[0,1]"`
	// More than one ability above this eigenvalue of the residual correlations, less its noise.
	Eigenvalue float64 `key:"eigenvalue" default:"2" range:"[1,)"`
	// DIF class B from this size of the Mantel-Haenszel delta.
	DeltaB float64 `key:"delta_b" default:"1" range:"[0,)"`
	// DIF class C, and `dif`, from this size of the delta.
	DeltaC float64 `key:"delta_c" default:"1.5" range:"[0,)"`
	// For polytomous items, class B from this size of the standardised mean difference.
	SMDB float64 `key:"smd_b" default:"0.17" range:"[0,)"`
	// And class C from this size.
	SMDC float64 `key:"smd_c" default:"0.25" range:"[0,)"`
	// `drift` above this size of an anchor's displacement.
	Displacement float64 `key:"displacement" default:"0.5" range:"[0,)"`
	// Or above this size, if the anchor stands out from the others.
	OutlyingDisplacement float64 `key:"outlying_displacement" default:"0.3" range:"[0,)"`
	// The robust z from which it stands out.
	RobustZ float64 `key:"robust_z" default:"1.645" range:"[0,)"`
	// `informative` distractors above this sd of their choosers' mean abilities, in sds of the population.
	Distractors float64 `key:"distractors" default:"0.1" range:"[0,)"`
	// The chance that noise alone passes an item's test for `misfit`, `dependent`, `dif` or `drift`.
	Significance float64 `key:"significance" default:"0.002" range:"(0,1]"`
}

func (l *loader) checkLimits(limits Limits) {
	ordered := func(low, high float64, lowKey, highKey string) {
		const section = "diagnostics.limits."
		blamed := section + lowKey
		if _, given := l.given(blamed); !given {
			blamed = section + highKey
		}
		l.refuseIf(low > high, blamed, section+lowKey+" is above "+section+highKey, "set both, the first no higher than the second")
	}
	ordered(limits.Hard, limits.Easy, "too_hard", "too_easy")
	ordered(limits.DeltaB, limits.DeltaC, "delta_b", "delta_c")
	ordered(limits.SMDB, limits.SMDC, "smd_b", "smd_c")
}
