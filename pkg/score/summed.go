package score

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/thetagrid/thetagrid/pkg/answer"
)

// conversions keeps the whole tables of forms, which every shard would need again.
type conversions struct {
	mutex  sync.Mutex
	tables map[string]func() []Estimate
}

const (
	// A set of items is a form if a shard has so many patterns on it.
	formPatterns = 8
	maxForms     = 4096
)

func (c *conversions) of(key string, work func() []Estimate) []Estimate {
	c.mutex.Lock()
	table, known := c.tables[key]
	if !known {
		if c.tables == nil || len(c.tables) == maxForms {
			c.tables = map[string]func() []Estimate{}
		}
		table = sync.OnceValue(work)
		c.tables[key] = table
	}
	c.mutex.Unlock()
	return table()
}

// An itemSet is the examinees of one group who answered the same items.
type itemSet struct {
	key       string // the group and then the items, two bytes each
	examinees []int32
}

// summed returns each examinee's raw score, and the estimate that it gives on the
// items that the examinee answered.
func (s *Scorer) summed(sat sitting) (raws []float64, estimates []Estimate) {
	raws, estimates = slices.Repeat([]float64{noEstimate.Ability}, sat.Examinees), slices.Repeat([]Estimate{noEstimate}, sat.Examinees)
	r := recursion{integrator: s.priors}
	var list []uint16
	for _, set := range itemSets(sat, raws) {
		list = list[:0]
		for n := 0; n < len(set.key); n += 2 {
			list = append(list, uint16(set.key[n])|uint16(set.key[n+1])<<8)
		}
		group, items := int(list[0]), list[1:]
		if len(set.examinees) < formPatterns {
			for _, j := range set.examinees {
				r.convert(estimates[j:j+1], items, group, int(raws[j]), gridFor(len(items)))
			}
			continue
		}
		table := s.conversions.of(set.key, func() []Estimate { return r.whole(items, group) })
		for _, j := range set.examinees {
			estimates[j] = table[int(raws[j])]
		}
	}
	return raws, estimates
}

func (s *Scorer) summedOne(answers []answer.Answer) Estimate {
	items, raw := make([]uint16, len(answers)), 0
	for n, given := range answers {
		items[n], raw = given.Item, raw+int(given.Category)
	}
	r, estimates := recursion{integrator: s.priors}, make([]Estimate, 1)
	r.convert(estimates, items, 0, raw, gridFor(len(items)))
	return estimates[0]
}

// itemSets sorts the examinees by group and items, and fills in their raw scores.
func itemSets(sat sitting, raws []float64) []itemSet {
	var sets []itemSet
	var key []byte
	places, answers := map[string]int{}, sat.ByExaminee()
	for j := range int32(sat.Examinees) {
		if sat.answered[j] == 0 {
			continue
		}
		key = binary.LittleEndian.AppendUint16(key[:0], uint16(sat.GroupOf(int(j))))
		raw := 0
		for _, given := range answers.Of(int(j)) {
			key, raw = binary.LittleEndian.AppendUint16(key, given.Item), raw+int(given.Category)
		}
		place, known := places[string(key)]
		if !known {
			place, sets = len(sets), append(sets, itemSet{key: string(key)})
			places[sets[place].key] = place
		}
		raws[j], sets[place].examinees = float64(raw), append(sets[place].examinees, j)
	}
	return sets
}
