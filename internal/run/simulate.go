package run

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/thetagrid/thetagrid/internal/report"
	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/simulate"
)

// Simulate draws answers from an items table.
var Simulate = Command{
	Name:      "simulate",
	Shortcuts: []Shortcut{itemsShortcut, {"examinees", "simulate.examinees", "the `number` of examinees to draw"}},
	Short:     "Draw answers from an items table, at any size",
	Long: `Draws examinees, and their answers to the items that have parameters. The answers
go to responses/ as Parquet parts, in the items' own codes or keys, and the true
abilities to truth/. The same seed gives the same files.`,
	Example: "  coordinator simulate --items items.csv --examinees 1000000 --output simulated",
	do:      runSimulate,
}

// A simulation is a design with the names that its files need.
type simulation struct {
	simulate.Design
	calibrated
	spellings                         []simulate.Spelling
	groups, forms                     []string // of the design's populations and booklets, if it has any
	idColumn, groupColumn, formColumn string
}

func runSimulate(ctx context.Context, r *run) error {
	s, err := r.planSimulation(ctx)
	if err != nil {
		return err
	}
	if err := r.openOutput(ctx, "responses", "truth"); err != nil {
		return err
	}
	r.stage("drawing")
	examinees, size := r.job.Simulate.Examinees, int64(s.partSize())
	parts := int((examinees + size - 1) / size)
	var done atomic.Int64
	workers, drawing := errgroup.WithContext(ctx)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for part := 0; part < parts && drawing.Err() == nil; part++ {
		workers.Go(func() error {
			first := int64(part) * size
			err := s.writePart(drawing, r, part, first, int(min(size, examinees-first)))
			r.progress.Shards(int(done.Add(1)), parts)
			return err
		})
	}
	if err := cmp.Or(workers.Wait(), ctx.Err()); err != nil {
		return err
	}
	r.record.Examinees = examinees
	r.summary.Verdict = fmt.Sprintf("Drew the answers of %s to %s, with seed %d.",
		report.Count(examinees, "examinee"), report.Count(len(s.Items), "item"), s.Seed)
	return r.publish(ctx)
}

func (r *run) planSimulation(ctx context.Context) (*simulation, error) {
	data := r.job.Data
	s := &simulation{idColumn: "id", groupColumn: cmp.Or(data.Group, "group"), formColumn: data.Form}
	if len(data.ID) == 1 {
		s.idColumn = data.ID[0]
	}
	var err error
	if s.calibrated, err = r.readCalibrated(ctx, "items", r.job.Items, bank.Score, bank.Pretest); err != nil {
		return nil, err
	}
	s.Items, s.Seed = s.items, r.job.Seed
	if err := s.planPopulations(ctx, r); err != nil {
		return nil, err
	}
	if err := s.planForms(); err != nil {
		return nil, err
	}
	var uncoded []string
	for i, row := range s.rows {
		if strings.EqualFold(row.Name, s.idColumn) || strings.EqualFold(row.Name, s.formColumn) ||
			s.groups != nil && strings.EqualFold(row.Name, s.groupColumn) {
			return nil, &problem.Problem{File: s.table.File, Row: row.Line, Value: row.Name,
				Cause: fmt.Sprintf("the item %q has the name of another column", row.Name), Remedy: "rename it, or set data.id, data.group or data.form"}
		}
		if s.items[i].Model.Traits().Polytomous && row.Codes == nil {
			uncoded = append(uncoded, row.Name)
		}
		s.spellings = append(s.spellings, simulate.NewSpelling(row, s.items[i].Categories, r.job.Model.Alternatives, slices.Concat(data.Omitted, data.NotPresented)))
	}
	if uncoded != nil {
		r.warn("the answers to %s count from 0; to read them with this table, give it codes such as 0|1|2", report.Names(uncoded))
	}
	return s, nil
}

// planPopulations draws from each group if the job asks for groups, and
// otherwise from the pooled population.
func (s *simulation) planPopulations(ctx context.Context, r *run) error {
	groups, err := r.readGroups(ctx)
	if err != nil {
		return err
	}
	if s.Guessing, err = r.guessingFor(s.items, groups); err != nil {
		return err
	}
	named := slices.DeleteFunc(slices.Clone(groups.Rows), func(g bank.Group) bool { return g.Name == bank.Pooled })
	if r.job.Data.Group == "" && (r.job.Groups == "" || len(named) < 2) {
		pooled, err := groups.PooledNormal()
		s.Populations = []grid.Normal{pooled}
		r.summary.Fact("Population", "mean %.3f, sd %.3f, %s", pooled.Mean, pooled.SD, groupsSource(groups))
		return err
	}
	if len(named) == 0 {
		return problem.New("data.group is set, but there are no groups to draw from", "set groups to a table with a row for each")
	}
	for _, group := range named {
		s.groups, s.Populations, s.Shares = append(s.groups, group.Name), append(s.Populations, group.Normal()), append(s.Shares, group.Examinees)
	}
	if slices.Contains(s.Shares, 0) {
		s.Shares = nil
	}
	r.summary.Fact("Groups", "%s, %s", report.Names(s.groups), groupsSource(groups))
	return nil
}

// planForms hands out the table's forms in turn, if the job has a column for them.
func (s *simulation) planForms() error {
	if s.formColumn == "" {
		return nil
	}
	booklets := map[string]int{}
	for i, row := range s.rows {
		for _, placement := range row.Forms {
			if _, known := booklets[placement.Form]; !known {
				booklets[placement.Form] = len(s.forms)
				s.forms, s.Booklets = append(s.forms, placement.Form), append(s.Booklets, nil)
			}
			s.Booklets[booklets[placement.Form]] = append(s.Booklets[booklets[placement.Form]], i)
		}
	}
	if s.forms == nil {
		return &problem.Problem{File: s.table.File, Cause: "data.form is set, but no item is on a form", Remedy: "fill in the column forms"}
	}
	return nil
}

// partSize keeps a part near 8 million cells, in whole rounds of the forms.
func (s *simulation) partSize() int {
	rows, forms := min(max(1<<23/len(s.Items), 1<<10), 1<<17), max(1, len(s.forms))
	return (rows + forms - 1) / forms * forms
}

// writePart draws and writes one part, which has first examinees before it.
func (s *simulation) writePart(ctx context.Context, r *run, part int, first int64, rows int) error {
	sample := s.DrawPart(part, rows)
	s.Spell(part, sample.Shard.Columns, s.spellings)
	ids := make([]int64, rows)
	for j := range ids {
		ids[j] = first + int64(j) + 1
	}
	who := []arrowio.Column{arrowio.IntColumn(s.idColumn, ids)}
	label := func(column string, names []string, of func(j int) int) {
		if names == nil {
			return
		}
		labels := make([]string, rows)
		for j := range labels {
			labels[j] = names[of(j)]
		}
		who = append(who, arrowio.StringColumn(column, labels))
	}
	label(s.groupColumn, s.groups, sample.Shard.GroupOf)
	label(s.formColumn, s.forms, func(j int) int { return j % len(s.forms) })

	truth := append(slices.Clone(who), arrowio.FloatColumn("theta", sample.Abilities, arrowio.Exact))
	if sample.Guessing != nil {
		truth = append(truth, arrowio.FloatColumn("guessing", sample.Guessing, arrowio.Exact))
	}
	write := func(folder string, columns []arrowio.Column) error {
		content, err := arrowio.Encode(arrowio.Parquet, columns)
		if err != nil {
			return err
		}
		return r.write(ctx, fmt.Sprintf("%s/part-%07d.parquet", folder, part), func(w io.Writer) error {
			_, err := w.Write(content)
			return err
		})
	}
	return cmp.Or(write("truth", truth), write("responses", append(who, s.answerColumns(sample)...)))
}

// answerColumns has a column for every item, so that all parts have the same.
func (s *simulation) answerColumns(sample *simulate.Sample) []arrowio.Column {
	codes := make([]arrowio.Codes, len(s.Items))
	for _, column := range sample.Shard.Columns {
		codes[column.Item] = arrowio.Codes{Cells: column.Categories, Rows: column.Rows}
	}
	columns := make([]arrowio.Column, len(codes))
	for i := range codes {
		codes[i].Texts = s.spellings[i].Texts
		columns[i] = arrowio.CodeColumn(s.rows[i].Name, codes[i], sample.Shard.Examinees)
	}
	return columns
}
