package job

// Scores says which scores are written, and how.
type Scores struct {
	// The ability estimates to write; `[]` for none.
	Estimators []string `key:"estimators" default:"[eap]" oneof:"eap|map|mle|wle|mle-lord|mle-samejima|sum"`
	// The population that scores assume: the same for everyone, or the examinee's group.
	Prior string `key:"prior" default:"pooled" oneof:"pooled|group"`
	// How many plausible values to draw for each examinee.
	PlausibleValues int   `key:"plausible_values" default:"0" range:"[0,1000]"`
	Scale           Scale `key:"scale"`
	// The format of the scores file.
	Format string `key:"format" default:"csv" oneof:"csv|parquet"`
}

// Scale is a reporting scale. Its Slope is 0 when the job has none.
type Scale struct {
	// The scaled score at θ = 0.
	Intercept float64 `key:"intercept"`
	// Scaled points per unit of θ. Setting it adds `_scaled` columns.
	Slope float64 `key:"slope" range:"(0,)"`
	// The lowest scaled score.
	Min float64 `key:"min" default:"-Inf"`
	// The highest scaled score.
	Max float64 `key:"max" default:"+Inf"`
	// Scaled scores are rounded to a multiple of this.
	Round float64 `key:"round" range:"(0,)"`
}

// Diagnostics says what is examined after a calibration.
type Diagnostics struct {
	// Writes item statistics, option curves, DIF and the report.
	Enabled bool `key:"enabled" default:"true"`
	// The columns to examine for DIF, which changes no estimate. Unless set, `data.group`; `[]` for none.
	DIF    []DIF  `key:"dif"`
	Limits Limits `key:"limits"`
}

// DIF names a column whose groups are compared item by item.
type DIF struct {
	// The column.
	By string `key:"by" is:"required"`
	// The group that the others are compared with. Unless set, the first in sorted order.
	Reference string `key:"reference"`
}

// Information gives the abilities at which a test is described.
type Information struct {
	// The lowest ability in the table of information.
	From float64 `key:"from" default:"-4" range:"[-100,100]"`
	// The highest ability.
	To float64 `key:"to" default:"4" range:"[-100,100]"`
	// The distance between abilities.
	Step float64 `key:"step" default:"0.1" range:"[0.001,)"`
}

// Link says onto which scale the items table is put.
type Link struct {
	// The items table whose scale is the target.
	To string `key:"to" is:"path"`
	// The method whose transformation is applied.
	Method string `key:"method" default:"stocking-lord" oneof:"stocking-lord|haebara|mean-mean|mean-sigma"`
	// Common items that take no part in finding the transformation.
	Exclude []string `key:"exclude"`
}

// Simulate sizes a simulation.
type Simulate struct {
	// How many examinees to draw.
	Examinees int64 `key:"examinees" default:"1000" range:"[1,1e12]"`
}
