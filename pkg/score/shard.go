package score

import (
	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/estep"
)

// A part is some of a shard's examinees, packed, with equal patterns counted once.
type part struct {
	*estep.Patterns
	members []int32 // the examinees, as the whole shard numbers them, by pattern
	starts  []int32
}

// pack packs the chosen examinees, who must rise.
func pack(shard *answer.Shard, chosen []int32, layout estep.Layout) part {
	p := part{Patterns: estep.Pack(subset(shard, chosen), layout), members: make([]int32, len(chosen))}
	starts := make([]int32, p.Len()+2)
	for _, pattern := range p.Of {
		starts[pattern+2]++
	}
	for n := 2; n < len(starts); n++ {
		starts[n] += starts[n-1]
	}
	for n, pattern := range p.Of {
		p.members[starts[pattern+1]] = chosen[n]
		starts[pattern+1]++
	}
	p.starts = starts
	return p
}

// examinees returns those who gave a pattern.
func (p part) examinees(pattern int) []int32 { return p.members[p.starts[pattern]:p.starts[pattern+1]] }

// subset returns the shard of the chosen examinees, without weights.
func subset(shard *answer.Shard, chosen []int32) *answer.Shard {
	if len(chosen) == shard.Examinees {
		return &answer.Shard{Examinees: shard.Examinees, Columns: shard.Columns, Group: shard.Group}
	}
	sub := &answer.Shard{Examinees: len(chosen)}
	places := make([]int32, shard.Examinees) // from 1
	for n, j := range chosen {
		places[j] = int32(n + 1)
		if shard.Group != nil {
			sub.Group = append(sub.Group, shard.Group[j])
		}
	}
	for _, column := range shard.Columns {
		most := min(len(column.Categories), len(chosen))
		kept := answer.Column{Item: column.Item, Rows: make([]int32, 0, most), Categories: make([]uint8, 0, most)}
		for n, category := range column.Categories {
			if place := places[column.Row(n)]; place > 0 {
				kept.Rows, kept.Categories = append(kept.Rows, place-1), append(kept.Categories, category)
			}
		}
		if len(kept.Rows) == len(chosen) {
			kept.Rows = nil
		}
		if len(kept.Categories) > 0 {
			sub.Columns = append(sub.Columns, kept)
		}
	}
	return sub
}

// A sitting is a shard with the number of each examinee's answers.
type sitting struct {
	*answer.Shard
	answered []int32
}

// present returns the examinees who answered anything.
func (s sitting) present() []int32 {
	present := make([]int32, 0, len(s.answered))
	for j, count := range s.answered {
		if count > 0 {
			present = append(present, int32(j))
		}
	}
	return present
}

// pooled returns the sitting with everyone in the first group.
func (s sitting) pooled() sitting {
	shard := *s.Shard
	shard.Group = nil
	return sitting{&shard, s.answered}
}
