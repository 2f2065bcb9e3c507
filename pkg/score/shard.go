package score

import (
	"iter"
	"slices"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/estep"
)

// A sitting is a shard with the number of each examinee's answers.
type sitting struct {
	*answer.Shard
	answered []int32
}

// pooled returns the sitting with everyone in the first group.
func (s sitting) pooled() sitting {
	shard := *s.Shard
	shard.Group = nil
	return sitting{&shard, s.answered}
}

// A part is some of a shard's examinees, packed, with equal patterns counted once.
type part struct {
	*estep.Patterns
	members []int32 // the examinees, as the whole shard numbers them, by pattern
	starts  []int32
}

// examinees returns those who gave a pattern.
func (p part) examinees(pattern int) []int32 { return p.members[p.starts[pattern]:p.starts[pattern+1]] }

// packBy packs together the examinees who have the same key, but for the zero key.
func packBy[Key comparable](shard *answer.Shard, keys []Key, layout estep.Layout) iter.Seq2[Key, part] {
	var none Key
	var distinct []Key
	var members [][]int32
	numbers, last := map[Key]int{}, 0
	for j, key := range keys {
		if key == none {
			continue
		}
		if j == 0 || key != keys[j-1] {
			var known bool
			if last, known = numbers[key]; !known {
				last, numbers[key], distinct, members = len(distinct), len(distinct), append(distinct, key), append(members, nil)
			}
		}
		members[last] = append(members[last], int32(j))
	}
	return func(yield func(Key, part) bool) {
		for n, sub := range split(shard, members) {
			if !yield(distinct[n], newPart(estep.Pack(sub, layout), members[n])) {
				return
			}
		}
	}
}

func newPart(patterns *estep.Patterns, examinees []int32) part {
	members, starts := make([]int32, len(examinees)), make([]int32, patterns.Len()+2)
	for _, pattern := range patterns.Of {
		starts[pattern+2]++
	}
	for n := 2; n < len(starts); n++ {
		starts[n] += starts[n-1]
	}
	for n, pattern := range patterns.Of {
		members[starts[pattern+1]] = examinees[n]
		starts[pattern+1]++
	}
	return part{patterns, members, starts}
}

// split returns a shard, without weights, for each rising list of examinees.
func split(shard *answer.Shard, members [][]int32) []*answer.Shard {
	if len(members) == 0 {
		return nil
	}
	if len(members[0]) == shard.Examinees {
		return []*answer.Shard{{Examinees: shard.Examinees, Columns: shard.Columns, Group: shard.Group}}
	}
	type place struct{ shard, row int32 } // shards count from 1
	shards, places := make([]*answer.Shard, len(members)), make([]place, shard.Examinees)
	for n, examinees := range members {
		shards[n] = &answer.Shard{Examinees: len(examinees)}
		for row, j := range examinees {
			places[j] = place{int32(n + 1), int32(row)}
			if shard.Group != nil {
				shards[n].Group = append(shards[n].Group, shard.Group[j])
			}
		}
	}
	room := make([]answer.Column, 1+len(members))
	for _, column := range shard.Columns {
		for n, category := range column.Categories {
			at := places[column.Row(n)]
			to := &room[at.shard]
			to.Rows, to.Categories = append(to.Rows, at.row), append(to.Categories, category)
		}
		for n, sub := range shards {
			if kept := room[n+1]; len(kept.Rows) == sub.Examinees {
				sub.Columns = append(sub.Columns, answer.Column{Item: column.Item, Categories: slices.Clone(kept.Categories)})
			} else if len(kept.Rows) > 0 {
				sub.Columns = append(sub.Columns, answer.Column{Item: column.Item, Rows: slices.Clone(kept.Rows), Categories: slices.Clone(kept.Categories)})
			}
		}
		for n := range room {
			room[n].Rows, room[n].Categories = room[n].Rows[:0], room[n].Categories[:0]
		}
	}
	return shards
}
