package estep

import (
	"math"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/fixed"
)

// Counts are the sums of an E-step. The zero Counts are those of no examinee.
type Counts struct {
	Cells fixed.Sums // for each cell and node, the expected number of examinees
	Fit   fixed.Sums // one total: the marginal log-likelihood
	Forms Forms      // if the request asks for a sample
}

// Merge adds the counts of other shards. Their order does not change one bit.
func (c *Counts) Merge(other Counts) {
	c.Cells.Merge(other.Cells)
	c.Fit.Merge(other.Fit)
	c.Forms.merge(other.Forms)
}

// Bulk lists the totals that can be long.
func (c *Counts) Bulk() []*fixed.Sums { return []*fixed.Sums{&c.Cells} }

// LogLikelihood returns eq. 6 of Christov and Tsvetkov.
func (c Counts) LogLikelihood() float64 { return c.Fit.At(0) }

// Split returns the counts by node: for each group, and for each category of each
// item. For a binary item, r_ikl is items[i][1] and f_ikl is that plus items[i][0].
func (c Counts) Split(request Request) (groups [][]float64, items [][][]float64) {
	layout, values, counted := request.Layout(), c.Cells.Floats(), request.counted()
	table := simd.Table{Values: values, Stride: len(values) / layout.Cells()}
	if request.countsTerms() {
		table = request.Basis.ToKnots(table)
	}
	cells, nodes := make([][]float64, layout.Cells()), counted.Of(request.Grid).Size()
	for cell := range cells {
		cells[cell] = table.Row(cell)[:nodes]
	}
	for g := range layout.Groups() {
		cells[g] = counted.Place(request.Grid, cells[g])
	}
	items = make([][][]float64, len(request.Items))
	for i, it := range request.Items {
		items[i] = cells[layout.Cell(i, 0):][:it.Categories]
	}
	return cells[:layout.Groups()], items
}

// Count returns the expected counts of one shard.
func (t *Tables) Count(patterns *Patterns) (counts Counts) {
	t.Add(&counts, patterns)
	return counts
}

// Add adds the expected counts of one shard to those of others.
func (t *Tables) Add(total *Counts, patterns *Patterns) { t.AddAndWalk(total, patterns, nil) }

// AddAndWalk is Add, with a visit to every posterior on the way, unless that is nil.
func (t *Tables) AddAndWalk(total *Counts, patterns *Patterns, visit func(*Batch)) {
	if total.Fit.Len() == 0 {
		// No answer's log-probability is below that of 1e-300.
		worstFit := t.request.Mass * float64(len(t.request.Items)+1) * -math.Log(1e-300)
		*total = Counts{Cells: fixed.New(t.layout.Cells()*t.width, t.request.Mass), Fit: fixed.New(1, worstFit)}
	}
	logs, logLikelihood := make([]float64, batchSize), 0.0
	t.walk(patterns, &total.Cells, visit != nil, func(b *Batch) {
		simd.Log(logs, b.sums[:b.Count])
		subtotal := 0.0
		for n, mass := range patterns.mass[b.First:][:b.Count] {
			b.scales[n] = mass / b.sums[n]
			subtotal += mass * (b.tops[n] + logs[n])
		}
		if logLikelihood += subtotal; visit != nil {
			visit(b)
		}
	})
	total.Fit.Add(0, logLikelihood)
	if t.request.Sampling != nil && patterns.Len() > 0 {
		total.Forms.merge(patterns.sample(t.request.Sampling))
	}
}
