package estep

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"
)

// Forms are a sample of who answered what. Each key is a group and its rising
// items, at two bytes each, and its value is how often the sample has them.
type Forms map[string]int

// A Form is some items that examinees of one group answered.
type Form struct {
	Group int
	Items []int
	Count int
}

func (f *Forms) merge(other Forms) {
	if *f == nil && len(other) > 0 {
		*f = Forms{}
	}
	for key, count := range other {
		(*f)[key] += count
	}
}

// List returns the forms in a fixed order.
func (f Forms) List() (forms []Form) {
	for _, key := range slices.Sorted(maps.Keys(f)) {
		numbers := make([]int, len(key)/2)
		for n := range numbers {
			numbers[n] = int(key[2*n])<<8 | int(key[2*n+1])
		}
		forms = append(forms, Form{Group: numbers[0], Items: numbers[1:], Count: f[key]})
	}
	return forms
}

// sample draws systematically, so many times per unit of mass in each group.
func (p *Patterns) sample(rates []float64) Forms {
	forms, itemOf := Forms{}, p.layout.ItemsByCell()
	// Shards start at different points, since each may be due less than one draw.
	var fingerprint uint64
	for _, cell := range slices.Sorted(slices.Values(p.AppendCells(nil, p.Len()/2))) {
		fingerprint = (fingerprint + uint64(cell) + uint64(p.Len())) * 0x9E3779B97F4A7C15
	}
	due := slices.Repeat([]float64{float64(fingerprint>>11) / (1 << 53)}, len(rates))
	var cells []uint16
	var key []byte
	for pattern, mass := range p.mass {
		group := p.group(pattern)
		if due[group] += mass * rates[group]; due[group] < 1 {
			continue
		}
		cells = p.AppendCells(cells[:0], pattern)
		slices.Sort(cells)
		key = binary.BigEndian.AppendUint16(key[:0], group)
		for _, cell := range cells[1:] {
			key = binary.BigEndian.AppendUint16(key, itemOf[cell])
		}
		draws := math.Floor(due[group])
		forms[string(key)] += int(draws)
		due[group] -= draws
	}
	return forms
}
