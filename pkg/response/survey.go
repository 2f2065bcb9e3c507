package response

import (
	"bytes"
	"crypto/subtle"
	"math/big"

	"github.com/zeebo/xxh3"
)

// A survey counts what some shards hold. Surveys add up to the same in any order.
type survey struct {
	Rows        int64 // examinees, without regard to frequencies
	Total       tally
	MostAnswers int
	Options     map[entry]tally // by item and canonical code
	Labels      map[entry]tally // by column and text
	Mark        sighting
	Patterns    []int64   // how many examinees' answers have each one-byte hash
	IDs         []idRange // one for each shard that has ids
}

type entry struct{ Of, Text string }

// A tally counts the examinees who have something in common.
type tally struct {
	Count   int64
	Weight  *big.Float // Σ frequency × weight; nil without weights
	Omitted bool
	First   sighting
}

// exactBits lets a big.Float add any float64s without rounding, and so in any
// order. Fixed-point sums would need to know the weights' scale beforehand.
const exactBits = 2200

func (t *tally) add(other tally) {
	t.Count += other.Count
	t.Omitted = t.Omitted || other.Omitted
	t.First.keepFirst(other.First)
	switch {
	case t.Weight == nil:
		t.Weight = other.Weight
	case other.Weight != nil:
		t.Weight = new(big.Float).SetPrec(exactBits).Add(t.Weight, other.Weight)
	}
}

// mass returns the tally's weight, in units of the mean weight.
func (t *tally) mass(meanWeight float64) float64 {
	if t.Weight == nil {
		return float64(t.Count)
	}
	weight, _ := t.Weight.Float64()
	return weight / meanWeight
}

func addTally(tallies *map[entry]tally, key entry, t tally) {
	if *tallies == nil {
		*tallies = map[entry]tally{}
	}
	sum := (*tallies)[key]
	sum.add(t)
	(*tallies)[key] = sum
}

func (s *survey) merge(other *survey) {
	s.Rows += other.Rows
	s.Total.add(other.Total)
	s.MostAnswers = max(s.MostAnswers, other.MostAnswers)
	for key, t := range other.Options {
		addTally(&s.Options, key, t)
	}
	for key, t := range other.Labels {
		addTally(&s.Labels, key, t)
	}
	s.Mark.keepFirst(other.Mark)
	if s.Patterns == nil && other.Patterns != nil {
		s.Patterns = make([]int64, len(other.Patterns))
	}
	for hash, count := range other.Patterns {
		s.Patterns[hash] += count
	}
	s.IDs = append(s.IDs, other.IDs...)
}

// identity translates a packed cell into itself.
var identity = func() (table [maxOptions]uint8) {
	for n := range table {
		table[n] = uint8(n)
	}
	return table
}()

func (c *contents) survey() survey {
	s := survey{Rows: int64(c.Examinees), Mark: c.Mark, Options: make(map[entry]tally, 2*len(c.Columns))}
	s.Total = tallyCells(c, nil, make([]uint8, c.Examinees), 1)[0]
	for _, labels := range c.Labels {
		for v, t := range tallyCells(c, nil, labels.Cells, len(labels.Values)) {
			t.First = labels.Values[v]
			addTally(&s.Labels, entry{labels.Column, t.First.Text}, t)
		}
	}
	patterns := newPatterns(c.Examinees)
	var cells []uint8
	var room []int32
	for n := range c.Columns {
		column := &c.Columns[n]
		room = room[:0]
		rows := column.Rows.List(&room, c.Examinees)
		cells = column.Cells.Translate(cells, identity[:len(column.Options)])
		for v, t := range c.tallyOptions(rows, cells, len(column.Options)) {
			if o := &column.Options[v]; t.Count > 0 || bytes.IndexByte(cells, uint8(v)) >= 0 {
				t.Omitted, t.First = o.Omitted, o.First
				s.Options[entry{column.Item, o.Code}] = t
			}
		}
		cells = patterns.add(column, rows, cells)
	}
	s.Patterns, s.MostAnswers = patterns.summarise(c.Frequency)
	if c.IDs.Len() > 0 {
		s.IDs = []idRange{rangeOf(c.IDs)}
	}
	return s
}

func (c *contents) tallyOptions(rows []int32, cells []uint8, options int) []tally {
	if c.Frequency != nil || c.Weight != nil || options > 16 {
		return tallyCells(c, rows, cells, options)
	}
	tallies := make([]tally, options)
	for v := range tallies { // vector instructions make a pass for each option the quicker way
		tallies[v].Count = int64(bytes.Count(cells, identity[v:v+1]))
	}
	return tallies
}

// tallyCells counts the examinees behind each of the values of some cells.
func tallyCells[T uint8 | uint16](c *contents, rows []int32, cells []T, values int) []tally {
	tallies, weights := make([]tally, values), make([]float64, values)
	for n, v := range cells {
		j, frequency := rowOf(rows, n), 1.0
		if c.Frequency != nil {
			frequency = c.Frequency[j]
		}
		tallies[v].Count += int64(frequency)
		if c.Weight != nil {
			weights[v] += float64(frequency * c.Weight[j]) // the conversion forbids a fused multiply-add
		}
	}
	if c.Weight != nil {
		for v, weight := range weights {
			tallies[v].Weight = big.NewFloat(weight)
		}
	}
	return tallies
}

// patterns follows each examinee's answers: their number, and a hash of them
// that does not depend on the order of the items.
type patterns struct {
	complete int      // columns in which everyone has a cell
	dense    []uint8  // the hash over those
	sparse   []uint32 // the hash over the others, plus 256 for each answer
}

func newPatterns(examinees int) *patterns {
	return &patterns{dense: make([]uint8, examinees), sparse: make([]uint32, examinees)}
}

// add takes a column, and returns the buffer that it worked in.
func (p *patterns) add(c *column, rows []int32, buffer []uint8) []uint8 {
	var table [maxOptions]uint8
	seed := xxh3.HashString(c.Item)
	for v := range c.Options {
		table[v] = uint8(xxh3.HashStringSeed(c.Options[v].Code, seed))
	}
	hashes := c.Cells.Translate(buffer, table[:len(c.Options)])
	if rows == nil {
		p.complete++
		subtle.XORBytes(p.dense, p.dense, hashes)
	}
	for n, j := range rows {
		p.sparse[j] = p.sparse[j] ^ uint32(hashes[n]) + 256
	}
	return hashes
}

func (p *patterns) summarise(frequency []float64) (byHash []int64, mostAnswers int) {
	byHash = make([]int64, 256)
	for j, sparse := range p.sparse {
		count := int64(1)
		if frequency != nil {
			count = int64(frequency[j])
		}
		byHash[p.dense[j]^uint8(sparse)] += count
		mostAnswers = max(mostAnswers, p.complete+int(sparse>>8))
	}
	return byHash, mostAnswers
}
