package response

import (
	"cmp"
	"context"
	"fmt"

	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// longChunkScale makes the chunks of a long file larger, as its rows are short.
const longChunkScale = 4

// A Plan is all that a worker needs in order to read any shard. It travels by
// gob, and the same job on the same files gives the same bytes.
type Plan struct {
	Layout   Layout
	Data     *arrowio.Dataset
	Sources  []source // one for each of Data.Files
	Items    []string // the items that have a column or a character, in order
	Rules    rules
	Warnings []string
}

// A source says what to read from one file.
type source struct {
	Wants []arrowio.Want // the columns that the job names, then those of Items
	Items []string
}

// NewPlan finds the files, cuts them into shards and matches their columns
// with the layout and with the items table, which may be nil.
func NewPlan(ctx context.Context, store storage.Store, layout Layout, table *bank.Table) (*Plan, error) {
	layout.Shape, layout.Repeats = cmp.Or(layout.Shape, Wide), cmp.Or(layout.Repeats, RefuseRepeats)
	table = cmp.Or(table, &bank.Table{})
	if err := layout.check(); err != nil {
		return nil, err
	}
	data, err := layout.Open(ctx, arrowio.NewReader(store))
	if err != nil {
		return nil, err
	}
	plan := &Plan{Layout: layout, Data: data}
	if plan.Rules, err = newRules(&layout, table); err != nil {
		return nil, err
	}
	if err := plan.matchColumns(); err != nil {
		return nil, err
	}
	if err := plan.arrangeForms(table); err != nil {
		return nil, err
	}
	return plan, nil
}

// Open finds the layout's files and their headers, and refuses data without a row.
func (l *Layout) Open(ctx context.Context, reader *arrowio.Reader) (*arrowio.Dataset, error) {
	// An empty row can be an examinee only where rows hold nothing but answers.
	onlyAnswers := len(l.ID)+len(l.labelColumns())+len(l.Ignore) == 0 && l.Weight+l.Frequency == ""
	options := arrowio.Options{Encoding: l.Encoding, Sheet: l.Sheet, Numbered: onlyAnswers}
	for _, column := range l.named() {
		options.Named = append(options.Named, column.name)
	}
	if l.Shape == Long {
		options.ChunkScale = longChunkScale
	}
	data, err := reader.Open(ctx, l.Files, options)
	if err == nil && data.Rows() == 0 {
		return nil, &problem.Problem{File: data.Files[0].Path, Cause: "there is no row of answers", Remedy: "check the export, or data.files"}
	}
	return data, err
}

// Shards returns the number of shards, which follows from the data alone.
func (p *Plan) Shards() int { return len(p.Data.Chunks) }

// Rows returns the number of rows in all files.
func (p *Plan) Rows() int64 { return p.Data.Rows() }

func (p *Plan) warn(format string, arguments ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, arguments...))
}

// A place is a row of a data file, numbered as its user sees it.
type place struct {
	File int
	Row  int64
}

func (p place) compare(q place) int {
	return cmp.Or(cmp.Compare(p.File, q.File), cmp.Compare(p.Row, q.Row))
}

// at returns a problem with its file and row filled in.
func (p *Plan) at(where place, fault problem.Problem) problem.Problem {
	fault.File, fault.Row = p.Data.Files[where.File].Path, where.Row
	return fault
}

// inItem returns a problem with one of an item's cells.
func (p *Plan) inItem(where place, name string, fault problem.Problem) problem.Problem {
	fault.Column = name
	if p.Layout.Shape != Wide {
		fault.Column, fault.Cause = p.Layout.Response, fmt.Sprintf("item %q: %s", name, fault.Cause)
	}
	return p.at(where, fault)
}

// refer names a place in a message that is about another.
func (p *Plan) refer(to, from place) string {
	if to.File == from.File {
		return fmt.Sprintf("row %d", to.Row)
	}
	return fmt.Sprintf("row %d of %s", to.Row, p.Data.Files[to.File].Path)
}
