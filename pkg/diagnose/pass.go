package diagnose

import (
	"context"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/fixed"
)

// A Pass makes [Tables.Add] add up every shard.
type Pass func(ctx context.Context, request *Request) (Sums, error)

// A Shard holds some examinees.
type Shard struct {
	// Options are their answers, with an index into the item's Options in place of the category.
	Options *answer.Shard
	// Labels gives each examinee's group in each comparison. An index past the last group is none.
	Labels [][]uint16
}

// A Request is all that a pass needs besides the shards. It travels by gob.
// With neither Examine nor Compare, it asks for the survey.
type Request struct {
	Test    *Test
	Rule    quadrature
	Examine *examineRequest
	Compare *compareRequest
}

// Sums are the totals of a pass. They travel by gob; the zero Sums are those of no shard.
type Sums struct {
	Survey      surveySums
	Examination examineSums
	Groups      []groupSums // as a compareRequest lists them
}

// Merge adds the sums of other shards. Their order does not change one bit.
func (s *Sums) Merge(other Sums) {
	s.Survey.merge(other.Survey)
	s.Examination.merge(other.Examination)
	if s.Groups == nil && other.Groups != nil {
		s.Groups = make([]groupSums, len(other.Groups))
	}
	for g, group := range other.Groups {
		s.Groups[g].merge(group)
	}
}

// Bulk lists the totals that can be long.
func (s *Sums) Bulk() []*fixed.Sums {
	bulk := append(s.Survey.Counts.Bulk(), &s.Examination.All.Pairs, &s.Examination.Core.Pairs)
	for g := range s.Groups {
		bulk = append(append(bulk, s.Groups[g].Counts.Bulk()...), &s.Groups[g].Strata)
	}
	return bulk
}

// addFloats adds values to a total, which may still be absent.
func addFloats(total *fixed.Sums, values []float64, bound float64) {
	if total.Len() == 0 {
		*total = fixed.New(len(values), bound)
	}
	total.Add(0, values...)
}

func toFixed(values []float64, bound float64) (sums fixed.Sums) {
	addFloats(&sums, values, bound)
	return sums
}

// Tables hold what all shards of a pass share. They serve many goroutines.
type Tables struct {
	add func(*Sums, Shard)
}

// NewTables works out the tables of a pass.
func NewTables(request *Request) *Tables {
	m := newModel(request.Test, request.Rule)
	switch {
	case request.Examine != nil:
		return &Tables{newExaminer(m, request.Examine).add}
	case request.Compare != nil:
		return &Tables{newComparer(m, request.Compare).add}
	}
	return &Tables{newSurveyor(m).add}
}

// Add adds the sums of one shard to those of others.
func (t *Tables) Add(total *Sums, shard Shard) { t.add(total, shard) }

// InMemory returns the pass over shards that are at hand.
func InMemory(shards ...Shard) Pass {
	return func(ctx context.Context, request *Request) (total Sums, _ error) {
		tables := NewTables(request)
		for _, shard := range shards {
			tables.Add(&total, shard)
		}
		return total, ctx.Err()
	}
}

// categorised returns a shard with categories in place of options.
func (t *Test) categorised(options *answer.Shard) *answer.Shard {
	shard := *options
	shard.Columns = make([]answer.Column, len(options.Columns))
	for c, column := range options.Columns {
		var categories [256]uint8
		same := true
		for o, option := range t.Items[column.Item].Options {
			categories[o], same = uint8(option.Category), same && option.Category == o
		}
		if !same {
			column.Categories = make([]uint8, len(column.Categories))
			for n, o := range options.Columns[c].Categories {
				column.Categories[n] = categories[o]
			}
		}
		shard.Columns[c] = column
	}
	return &shard
}

// sumByExaminee adds up, for each examinee, a value of each answer.
func (m *model) sumByExaminee(shard *answer.Shard, value func(i, category int) float64) []float64 {
	totals := make([]float64, shard.Examinees)
	var values [256]float64
	for _, column := range shard.Columns {
		for x := range m.Items[column.Item].Curves.Categories {
			values[x] = value(column.Item, x)
		}
		if column.Rows == nil {
			for j, x := range column.Categories {
				totals[j] += values[x]
			}
		}
		for n, j := range column.Rows {
			totals[j] += values[column.Categories[n]]
		}
	}
	return totals
}

// answeredOf returns how many of some items each examinee answered; with nil, of all.
func (t *Test) answeredOf(shard *answer.Shard, counts func(*Item) bool) []int32 {
	part := answer.Shard{Examinees: shard.Examinees}
	for _, column := range shard.Columns {
		if counts == nil || counts(&t.Items[column.Item]) {
			part.Columns = append(part.Columns, column)
		}
	}
	return part.Answered()
}

func weightOf(shard *answer.Shard, j int) float64 {
	if shard.Weight == nil {
		return 1
	}
	return shard.Weight[j]
}
