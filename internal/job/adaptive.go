package job

// Adaptive describes a comparison of adaptive tests on the items table.
type Adaptive struct {
	// An items table whose curves the simulated answers follow, while the test believes `items`.
	Truth string `key:"truth" is:"path"`
	// The true abilities at which each design is tried.
	Abilities []float64 `key:"abilities" default:"[-3, -2, -1, 0, 1, 2, 3]" range:"[-100,100]"`
	// The number of tests per design and ability.
	Replications int `key:"replications" default:"1000" range:"[1,1e8]"`
	// The designs to compare.
	Designs []Design `key:"designs"`
	// How many `use: pretest` items each test also presents, at random.
	Pretest int `key:"pretest" default:"0" range:"[0,)"`
	// Writes the simulated answers of each design as a long file.
	WriteResponses bool `key:"write_responses" default:"false"`
}

// A Design is one way to run an adaptive test.
type Design struct {
	// Its name in the results.
	Name string `key:"name" is:"required"`
	// The items table that this design believes, in place of the job's.
	Items string `key:"items" is:"path"`
	Start struct {
		// Opens the test with this many graded items.
		Graded int `key:"graded" range:"[0,)"`
		// Opens the test with this many items of low discrimination.
		LowDiscrimination int `key:"low_discrimination" range:"[0,)"`
	} `key:"start"`
	// The ability estimate that steers the test and is reported.
	Estimator string `key:"estimator" default:"wle" oneof:"eap|map|mle|wle|mle-lord|mle-samejima"`
	Select    struct {
		// Picks at random among this many of the most informative items.
		Randomesque int `key:"randomesque" default:"1" range:"[1,)"`
		// Offers no 3PL item below its critical ability θ_g.
		UniqueMaximum bool `key:"unique_maximum" default:"false"`
		// After a graded start, offers only items of these models. Unless set, all.
		Models []string `key:"models" is:"model"`
	} `key:"select"`
	Stop struct {
		// Stops once 1/√I, 1/√Υ or 1/√Ξ reaches `se`, or at a fixed length.
		Rule string `key:"rule" default:"information" oneof:"information|upsilon|xi|length"`
		// The error to reach, for a rule other than `length`.
		SE float64 `key:"se" range:"(0,)"`
		// The shortest test.
		MinItems int `key:"min_items" default:"1" range:"[1,)"`
		// The longest test. Unless set, the whole pool.
		MaxItems int `key:"max_items" range:"[1,)"`
	} `key:"stop"`
}
