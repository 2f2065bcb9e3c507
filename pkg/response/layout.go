package response

import (
	"slices"
	"strings"

	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/problem"
)

// A Shape is the way in which a table holds answers.
type Shape string

// The shapes of a table.
const (
	Wide    Shape = "wide"    // a row per examinee, a column per item
	Long    Shape = "long"    // a row per answer
	Strings Shape = "strings" // a row per examinee, a character per item
)

// Repeats says what becomes of two different answers to one item in a long file.
type Repeats string

// The ways to treat repeated answers. First and last refer to the order of files and rows.
const (
	RefuseRepeats Repeats = "refuse"
	KeepFirst     Repeats = "first"
	KeepLast      Repeats = "last"
)

// A Layout says where the answers are and what the columns mean. Column names
// match in any letter case. Only Files is required; the Shape is Wide unless set.
type Layout struct {
	Files           []string // files, folders or patterns
	Encoding, Sheet string
	Shape           Shape

	ID                []string // none: rows are numbered from 1
	Group, Form       string
	Weight, Frequency string
	Labels            []string // further columns that describe examinees, for [Raw.Labels]
	Ignore            []string
	Item              string // Long
	Response          string // Long and Strings

	Repeats               Repeats
	Omitted, NotPresented []string
	NotReached            bool // the omissions that end a test were not presented
}

// check refuses a layout that contradicts itself.
func (l *Layout) check() error {
	var problems problem.List
	refuse := func(when bool, cause, remedy string) {
		if when {
			problems.Add(problem.Problem{Cause: cause, Remedy: remedy})
		}
	}
	refuse(len(l.Files) == 0, "the job names no data", "set data.files")
	refuse(l.Shape == Long && len(l.ID) == 0, "a long file needs data.id", "name the column that says whose answer a row is")
	refuse(l.Shape == Long && l.Item == "", "a long file needs data.item", "name the column of item names")
	refuse(l.Shape != Wide && l.Response == "", "the "+string(l.Shape)+" layout needs data.response", "name the column of answers")
	refuse(l.Shape != Long && l.Item != "", "data.item is for long files", "set data.layout to long, or remove data.item")
	refuse(l.Shape == Wide && l.Item == "" && l.Response != "", "data.response is for long files and response strings",
		"set data.layout to long or strings, or remove data.response")
	refuse(l.Shape != Long && l.Repeats != RefuseRepeats, "data.repeats is for long files", "set data.layout to long, or remove data.repeats")
	refuse(l.Weight != "" && strings.EqualFold(l.Weight, l.Frequency), "data.weight and data.frequency name one column",
		"keep data.weight for sampling weights, or data.frequency for counts")
	refuse(l.Item != "" && strings.EqualFold(l.Item, l.Response), "data.item and data.response name one column", "name a column for each")
	refuse(l.NotReached && l.Shape == Long && l.Form == "", "data.not_reached needs the order of the items, which a long file does not give",
		"name a column in data.form, and give each item's place under forms in the items table")
	return problems.Err()
}

// labelColumns returns the columns whose texts describe examinees, each once.
func (l *Layout) labelColumns() []string {
	var columns []string
	for _, column := range append([]string{l.Group, l.Form}, l.Labels...) {
		if column != "" && !slices.Contains(columns, column) {
			columns = append(columns, column)
		}
	}
	return columns
}

// A namedColumn is a column that the job names, and that every file must have.
type namedColumn struct {
	name string
	key  string // the setting that names it
	form arrowio.Form
}

// named lists the job's columns in the order in which [examineeCells] takes
// them from a batch: ids, labels, frequency, weight; then item and response.
func (l *Layout) named() []namedColumn {
	idForm, responseForm := arrowio.AsText, arrowio.AsVerbatim
	if l.Shape == Long {
		idForm, responseForm = arrowio.AsLabels, arrowio.AsLabels
	}
	var columns []namedColumn
	for _, name := range l.ID {
		columns = append(columns, namedColumn{name, "data.id", idForm})
	}
	for _, name := range l.labelColumns() {
		columns = append(columns, namedColumn{name, l.keyOf(name), arrowio.AsLabels})
	}
	columns = append(columns,
		namedColumn{l.Frequency, "data.frequency", arrowio.AsNumbers},
		namedColumn{l.Weight, "data.weight", arrowio.AsNumbers},
		namedColumn{l.Item, "data.item", arrowio.AsLabels},
		namedColumn{l.Response, "data.response", responseForm})
	return slices.DeleteFunc(columns, func(c namedColumn) bool { return c.name == "" })
}

// keyOf returns the setting that names a column of labels.
func (l *Layout) keyOf(labelColumn string) string {
	switch labelColumn {
	case l.Group:
		return "data.group"
	case l.Form:
		return "data.form"
	}
	return "diagnostics.dif"
}

// examineeCells are the columns of a batch that describe examinees.
type examineeCells struct {
	ids               []arrowio.Cells
	labels            []arrowio.Labels
	frequency, weight []float64
}

// split parts a batch's columns into those about examinees and those that hold answers.
func (l *Layout) split(cells []arrowio.Cells) (about examineeCells, answers []arrowio.Cells) {
	about.ids, cells = cells[:len(l.ID)], cells[len(l.ID):]
	for range l.labelColumns() {
		about.labels, cells = append(about.labels, cells[0].Labels), cells[1:]
	}
	if l.Frequency != "" {
		about.frequency, cells = cells[0].Numbers, cells[1:]
	}
	if l.Weight != "" {
		about.weight, cells = cells[0].Numbers, cells[1:]
	}
	return about, cells
}
