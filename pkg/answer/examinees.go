package answer

import "slices"

// An Answer is the category that an examinee gave on an item.
type Answer struct {
	Item     uint16
	Category uint8
}

// ByExaminee is a shard's answers, listed by examinee.
type ByExaminee struct {
	starts  []int32
	answers []Answer
}

// Of returns the answers of examinee j, by rising item.
func (b *ByExaminee) Of(j int) []Answer { return b.answers[b.starts[j]:b.starts[j+1]] }

// Answered returns how many items each examinee answered.
func (s *Shard) Answered() []int32 {
	counts := make([]int32, s.Examinees)
	var complete int32
	for _, column := range s.Columns {
		if column.Rows == nil {
			complete++
		}
		for _, j := range column.Rows {
			counts[j]++
		}
	}
	for j := range counts {
		counts[j] += complete
	}
	return counts
}

// ByExaminee turns the shard's columns into a list per examinee.
func (s *Shard) ByExaminee() *ByExaminee {
	starts := make([]int32, s.Examinees+1)
	for j, count := range s.Answered() {
		starts[j+1] = starts[j] + count
	}
	answers, next := make([]Answer, starts[s.Examinees]), slices.Clone(starts)
	for _, column := range s.Columns {
		for n, category := range column.Categories {
			j := column.Row(n)
			answers[next[j]] = Answer{Item: uint16(column.Item), Category: category}
			next[j]++
		}
	}
	return &ByExaminee{starts: starts, answers: answers}
}
