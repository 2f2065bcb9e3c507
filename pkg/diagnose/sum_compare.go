package diagnose

import (
	"slices"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/estep"
	"github.com/thetagrid/thetagrid/pkg/fixed"
	"github.com/thetagrid/thetagrid/pkg/grid"
)

// A compareRequest asks for the sums of some groups of one comparison.
type compareRequest struct {
	Comparison  int
	Groups      []int
	Populations []grid.Normal // of those groups
	Heaviest    float64
	FixedForm   bool
}

// Examinees are matched on their total score, of which only very long tests join
// neighbours; or on their ability from the other items, in fifths of an sd.
const mostScoreStrata = 256

func (m *model) strata(fixedForm bool) int {
	if fixedForm {
		return min(int(m.topTotal)+1, mostScoreStrata)
	}
	return abilityBins
}

// The sums over a group's answers to one item in one stratum, each times the mass.
const (
	stratumMass    = iota
	stratumSum     // the score, as a share of the highest
	stratumSquares // its square
	stratumSums
)

// The sums over all a group's answers to one item.
const (
	sizeCount  = iota // the frequency
	sizeMass          // times the weight
	sizeWeight        // times its square
	sizeSums
)

type groupSums struct {
	Counts estep.Counts
	Strata fixed.Sums // stratumSums, by item and stratum
	Sizes  fixed.Sums // sizeSums, by item
}

func (s *groupSums) merge(other groupSums) {
	s.Counts.Merge(other.Counts)
	s.Strata.Merge(other.Strata)
	s.Sizes.Merge(other.Sizes)
}

type comparer struct {
	*lens
	*compareRequest
	layout estep.Layout
}

func newComparer(m *model, request *compareRequest) *comparer {
	return &comparer{m.newLens(request.Populations, nil), request, estep.LayoutOf(len(request.Groups), m.curves(nil))}
}

func (c *comparer) add(total *Sums, shard Shard) {
	if total.Groups == nil {
		total.Groups = make([]groupSums, len(c.Groups))
	}
	t := &tabulator{model: c.model, strata: c.strata(c.FixedForm)}
	t.sums = make([]float64, len(c.Items)*t.strata*stratumSums)
	for g, part := range split(shard.Options, shard.Labels[c.Comparison], c.Groups) {
		if len(part.Columns) > 0 {
			c.addGroup(&total.Groups[g], &part, t)
		}
	}
}

func (c *comparer) addGroup(total *groupSums, options *answer.Shard, t *tabulator) {
	answers := c.categorised(options)
	patterns := estep.Pack(answers, c.layout)
	clear(t.sums)
	if c.FixedForm {
		t.matchOnScores(answers)
	} else {
		w := c.newWalk(options, patterns)
		w.through(c.lens, t)
		w.release()
	}
	c.tables.Add(&total.Counts, patterns)
	addFloats(&total.Strata, t.sums, c.Mass)
	total.Sizes.Merge(c.sumSizes(answers))
}

func (c *comparer) sumSizes(answers *answer.Shard) fixed.Sums {
	sizes := make([]float64, len(c.Items)*sizeSums)
	unweighted := answer.Shard{Frequency: answers.Frequency}
	for _, column := range answers.Columns {
		var count, mass, weight float64
		for n := range column.Categories {
			j := column.Row(n)
			count, mass, weight = count+unweighted.Mass(j), mass+answers.Mass(j), weight+answers.Mass(j)*weightOf(answers, j)
		}
		own := sizes[column.Item*sizeSums:]
		own[sizeCount], own[sizeMass], own[sizeWeight] = count, mass, weight
	}
	return toFixed(sizes, c.Mass*max(c.Heaviest, 1))
}

// A tabulator sorts one group's answers into strata.
type tabulator struct {
	*model
	strata int
	sums   []float64
}

func (t *tabulator) add(i, stratum int, mass, share float64) {
	sums := (*[stratumSums]float64)(t.sums[(i*t.strata+stratum)*stratumSums:])
	sums[stratumMass] += mass
	sums[stratumSum] += mass * share
	sums[stratumSquares] += mass * share * share
}

func (t *tabulator) matchOnScores(answers *answer.Shard) {
	strata := make([]int, answers.Examinees)
	for j, total := range t.sumByExaminee(answers, t.score) {
		strata[j] = int(total) * t.strata / (int(t.topTotal) + 1)
	}
	for _, column := range answers.Columns {
		scores, perTop := t.scores[t.cells.Cell(column.Item, 0):], 1/t.top(column.Item)
		for n, x := range column.Categories {
			j := column.Row(n)
			t.add(column.Item, strata[j], answers.Mass(j), scores[x]*perTop)
		}
	}
}

func (t *tabulator) begin(*chunk) {}

func (t *tabulator) end(*chunk) {}

func (t *tabulator) visit(c *chunk, b *batch) {
	share := t.score(b.item, t.Items[b.item].Options[b.option].Category) / t.top(b.item)
	for n, seat := range b.seats {
		dots := b.dots[n*products:]
		t.add(b.item, abilityBin(dots[restAbility]/dots[restTotal]), c.people[seat].mass, share)
	}
}

// split returns a shard for each of some labels, whose place among them is its examinees' group.
func split(shard *answer.Shard, labels []uint16, wanted []int) []answer.Shard {
	parts, placeOf := make([]answer.Shard, len(wanted)), make([]int32, slices.Max(wanted)+1)
	for g, label := range wanted {
		placeOf[label] = int32(g) + 1
	}
	type home struct{ part, row int32 } // part counts from 1
	homes := make([]home, shard.Examinees)
	for j, label := range labels {
		if int(label) >= len(placeOf) || placeOf[label] == 0 {
			continue
		}
		part := &parts[placeOf[label]-1]
		homes[j] = home{placeOf[label], int32(part.Examinees)}
		part.Examinees++
		part.Group = append(part.Group, uint16(placeOf[label]-1))
		if shard.Frequency != nil {
			part.Frequency = append(part.Frequency, shard.Frequency[j])
		}
		if shard.Weight != nil {
			part.Weight = append(part.Weight, shard.Weight[j])
		}
	}
	columns := make([]answer.Column, len(parts)+1) // the first takes the answers of no part
	for _, column := range shard.Columns {
		for n, category := range column.Categories {
			h := homes[column.Row(n)]
			own := &columns[h.part]
			own.Rows, own.Categories = append(own.Rows, h.row), append(own.Categories, category)
		}
		for g := range columns {
			own := &columns[g]
			if g > 0 && len(own.Rows) > 0 {
				kept := answer.Column{Item: column.Item, Categories: slices.Clone(own.Categories)}
				if len(own.Rows) < parts[g-1].Examinees {
					kept.Rows = slices.Clone(own.Rows)
				}
				parts[g-1].Columns = append(parts[g-1].Columns, kept)
			}
			own.Rows, own.Categories = own.Rows[:0], own.Categories[:0]
		}
	}
	return parts
}
