package bank

import "slices"

// A Row says what is known of one item. What the table leaves out stays zero.
// Keys and codes are trimmed, and keep the letter case they were given in.
type Row struct {
	Name          string
	Line          int64 // its row in the table's file; 0 for a new item
	Model         string
	D             float64    // the scale constant of a logistic model
	Key           []string   // the right options
	Codes         [][]string // the codes of each category, from lowest to highest
	DeclaredCodes [][]string // what Codes were before a run joined categories that nobody chose; else nil
	Omitted       []string   // nil: the job's; the code "" is a blank
	NotPresented  []string   // nil: the job's
	Alternatives  int
	Forms         []Placement
	Use           Use
	Fixed         bool     // an anchor: every parameter is held
	Held          []string // or only these are
	Parameters    []Parameter
	Answered      float64  // how many answers the parameters rest on
	Flags         []string // written, never read
	UserCells     []string // under Table.UserColumns; nil for a new item
}

// A Parameter is one of an item's parameters, named as its column is.
type Parameter struct {
	Name  string
	Value float64
	SE    float64 // its standard error; 0 when unknown
}

// A Placement is where a form presents an item.
type Placement struct {
	Form  string
	Place int // counted from 1; 0 when the table does not say
}

// Use says what an item is for.
type Use uint8

// The uses of an item.
const (
	Score   Use = iota // calibrated and scored
	Pretest            // calibrated, but in nobody's score
	Drop               // ignored
)

var useNames = []string{Score: "score", Pretest: "pretest", Drop: "drop"}

func (u Use) String() string { return useNames[u] }

// Parameter returns the parameter of that name, if the row gives it.
func (r *Row) Parameter(name string) (Parameter, bool) {
	at := slices.IndexFunc(r.Parameters, func(p Parameter) bool { return p.Name == name })
	if at < 0 {
		return Parameter{}, false
	}
	return r.Parameters[at], true
}

// Holds reports whether the table holds the named parameter at its given value.
func (r *Row) Holds(name string) bool { return r.Fixed || slices.Contains(r.Held, name) }

// Flag adds a flag to the row, once.
func (r *Row) Flag(flag string) {
	if !slices.Contains(r.Flags, flag) {
		r.Flags = append(r.Flags, flag)
	}
}
