package response

import "context"

// A Reach says which of the items in play a group answered.
type Reach struct {
	Items   int
	Shared  int // those that another group answered too
	Anchors int
}

// A bitSet has a bit for each item of each group.
type bitSet []byte

func (s bitSet) has(n int) bool { return s[n/8]>>(n%8)&1 != 0 }

func (s *bitSet) merge(other bitSet) {
	if *s == nil && other != nil {
		*s = make(bitSet, len(other))
	}
	for n, bits := range other {
		(*s)[n] |= bits
	}
}

func (r *Raw) answeredByGroups(coding *Coding) bitSet {
	shard := r.Code(coding)
	answered := make(bitSet, max(len(coding.Groups), 1)*len(coding.Items)/8+1)
	for _, column := range shard.Columns {
		for n := range column.Categories {
			if j := column.Row(n); r.held.counts(j) {
				bit := shard.GroupOf(j)*len(coding.Items) + column.Item
				answered[bit/8] |= 1 << (bit % 8)
			}
		}
	}
	return answered
}

// Reaches looks at all shards once more, and returns the reach of each of the book's groups.
func (b *Codebook) Reaches(ctx context.Context, pass Pass) ([]Reach, error) {
	items := b.InPlay()
	found, err := clean(pass(ctx, Step{Kind: reachStep, Coding: b.Coding(items)}))
	if err != nil {
		return nil, err
	}
	reaches := make([]Reach, len(b.Groups))
	var groups []int
	for i := range items {
		groups = groups[:0]
		for g := range reaches {
			if found.Answered.has(g*len(items) + i) {
				groups = append(groups, g)
			}
		}
		for _, g := range groups {
			reaches[g].Items++
			if len(groups) > 1 {
				reaches[g].Shared++
			}
			if items[i].Anchor {
				reaches[g].Anchors++
			}
		}
	}
	return reaches, nil
}
