package job

import "time"

// A Job holds every setting of a run. A key without a default is zero unless
// it was set. Paths are absolute or s3:// addresses.
type Job struct {
	Data Data `key:"data"`
	// The items table: keys, codes, models, anchors, parameters.
	Items string `key:"items" is:"path"`
	// The groups table of a calibration: the populations to score with, link or draw from.
	Groups      string      `key:"groups" is:"path"`
	Model       Model       `key:"model"`
	Grid        Grid        `key:"grid"`
	Estimation  Estimation  `key:"estimation"`
	Scores      Scores      `key:"scores"`
	Diagnostics Diagnostics `key:"diagnostics"`
	Information Information `key:"information"`
	Link        Link        `key:"link"`
	Simulate    Simulate    `key:"simulate"`
	Adaptive    Adaptive    `key:"adaptive"`
	// Seeds every random draw. The same seed gives the same results.
	Seed uint64 `key:"seed" default:"1"`
	// The folder for the results.
	Output  string `key:"output" default:"results" is:"path"`
	NATS    NATS   `key:"nats"`
	Monitor struct {
		// The host and port on which to serve Prometheus metrics and health checks.
		Listen string `key:"listen"`
	} `key:"monitor"`
	Log struct {
		// The form of the messages on standard error.
		Format string `key:"format" default:"text" oneof:"text|json"`
	} `key:"log"`

	// File is the job file, or empty if there is none.
	File string
}

// Data says where the answers are and how they are laid out.
type Data struct {
	// Files, folders or patterns: Parquet, Arrow IPC, delimited text (also gzipped) or xlsx.
	Files []string `key:"files" is:"path"`
	// A column per item, a row per answer, or a character per item.
	Layout string `key:"layout" default:"wide" oneof:"wide|long|strings"`
	// The column, or columns, that identify an examinee. Without it, rows are numbered from 1.
	ID []string `key:"id"`
	// The column of groups. Each group gets its own ability distribution.
	Group string `key:"group"`
	// The column that names each examinee's form, as in the items table's `forms`.
	Form string `key:"form"`
	// The column of sampling weights, on any scale.
	Weight string `key:"weight"`
	// The column that says how many examinees a row stands for.
	Frequency string `key:"frequency"`
	// Columns of a wide file that are not items.
	Ignore []string `key:"ignore"`
	// The column of item names in a long file.
	Item string `key:"item"`
	// The column of answers in a long file, or of response strings.
	Response string `key:"response"`
	// Which answer counts when a long file has two different ones to one item.
	Repeats string `key:"repeats" default:"refuse" oneof:"refuse|first|last"`
	// Codes for an item seen and skipped, which earns the lowest category. `""` stands for a blank.
	Omitted []string `key:"omitted"`
	// Codes for an item that was not shown, which counts as missing.
	NotPresented []string `key:"not_presented"`
	// Treats the omissions that end an examinee's test as not presented.
	NotReached bool `key:"not_reached" default:"false"`
	// The encoding of text files that are not UTF-8 and have no byte order mark, such as `windows-1252`.
	Encoding string `key:"encoding"`
	// The sheet to read in a workbook that has several.
	Sheet string `key:"sheet"`
}

// Model says what is fitted.
type Model struct {
	// The model of items for which the items table names none.
	Default string `key:"default" is:"model"`
	// D of the logistic models: 1.702 for the normal metric. Unless set, new items take the items table's D, or 1.
	Scale float64 `key:"scale" range:"(0,100]"`
	// The number of options of a multiple-choice item, which centres the priors of guessing.
	Alternatives int `key:"alternatives" range:"[2,255]"`
	// The group held at mean 0 and sd 1. Unless set, the first in sorted order.
	ReferenceGroup string `key:"reference_group"`
	// Which rows of the items table are anchors: those marked `fixed`, or all that have parameters.
	Fix string `key:"fix" default:"marked" oneof:"marked|given"`
	// Frees drifted anchors and fits again. Their rows keep the bank's values.
	ReleaseDrifted bool     `key:"release_drifted" default:"false"`
	Priors         Priors   `key:"priors"`
	Guessing       Guessing `key:"guessing"`
}

// Priors are optional priors on item parameters.
type Priors struct {
	A struct {
		// A lognormal prior on slopes: the mean and sd of log a.
		Lognormal Pair `key:"lognormal"`
		// A normal prior on slopes: mean and sd.
		Normal Pair `key:"normal"`
	} `key:"a"`
	B struct {
		// A normal prior on difficulties and thresholds: mean and sd.
		Normal Pair `key:"normal"`
	} `key:"b"`
	C struct {
		// A beta prior on the 3PL's c: its two shapes. Unless set, it follows from `model.alternatives`.
		Beta Pair `key:"beta"`
	} `key:"c"`
}

// A Pair holds the two parameters of a distribution.
type Pair [2]float64

// IsSet reports whether the job gives the pair, whose second number is positive then.
func (p Pair) IsSet() bool { return p[1] > 0 }

// Guessing concerns the distribution of personal guessing levels.
type Guessing struct {
	// The parameters of the distribution of guessing levels to estimate.
	Estimate []string `key:"estimate" oneof:"mean|concentration|slope"`
}

// Grid sets the quadrature.
type Grid struct {
	Ability struct {
		// How the ability nodes are placed. `auto` fits them to the test and checks them at the solution.
		Rule string `key:"rule" default:"auto" oneof:"auto|gauss-hermite|even"`
		// The number of ability nodes, for a rule other than `auto`.
		Nodes int `key:"nodes" range:"[2,4000]"`
	} `key:"ability"`
	Guessing struct {
		// The number of guessing nodes. Unless set, it is fitted to the test.
		Nodes int `key:"nodes" range:"[1,64]"`
	} `key:"guessing"`
}

// Estimation says when to stop, and what to leave out.
type Estimation struct {
	// How close to the maximum the estimates must be.
	Tolerance float64 `key:"tolerance" default:"1e-5" range:"(0,1)"`
	// The run ends as not converged after this many iterations.
	MaxIterations int `key:"max_iterations" default:"500" range:"[1,)"`
	// An item with fewer answers is flagged `too-few` and not estimated.
	MinAnswers int `key:"min_answers" default:"20" range:"[0,)"`
	// Computes standard errors.
	StandardErrors bool `key:"standard_errors" default:"true"`
}

// NATS says where the workers are. With neither URL nor Listen they run in
// the coordinator's process.
type NATS struct {
	// The address of an existing NATS server with JetStream.
	URL string `key:"url" is:"url"`
	// The host and port on which the coordinator itself serves NATS.
	Listen string `key:"listen"`
	// How many workers to wait for before the first pass.
	Workers int `key:"workers" default:"1" range:"[1,)"`
	// How long to wait for the server, or for workers, before giving up.
	Wait time.Duration `key:"wait" default:"5m"`
	// How long a worker may be silent before its shards go to the others.
	Timeout time.Duration `key:"timeout" default:"10s"`
	// The token that the server asks for. Best given as `THETAGRID_NATS_TOKEN`.
	Token string `key:"token" is:"secret"`
	// The user name that the server asks for.
	User string `key:"user"`
	// That user's password. Best given as `THETAGRID_NATS_PASSWORD`.
	Password string `key:"password" is:"secret"`
	// A NATS credentials file.
	Credentials string `key:"credentials" is:"path"`
	// For TLS: the certificate of the authority that signed the other side's.
	CA string `key:"ca" is:"path"`
	// For TLS: this side's certificate.
	Cert string `key:"cert" is:"path"`
	// For TLS: the private key of that certificate.
	Key string `key:"key" is:"path"`
}
