package estep

// Patterns are a shard's distinct patterns of group and answers, packed for many
// passes and sorted by score, so that neighbours have similar posteriors.
type Patterns struct {
	// Of gives each examinee's pattern.
	Of []int32

	layout      Layout
	sections    []section // a pattern's first row in the first is its group's
	mostAnswers int
	mass        []float64 // for each pattern, the sum of frequency × weight
	squares     []float64 // and of frequency × weight²; nil without weights
}

// Len returns the number of patterns.
func (p *Patterns) Len() int { return len(p.mass) }

// Mass returns how many examinees a pattern stands for, weights included.
func (p *Patterns) Mass(pattern int) float64 { return p.mass[pattern] }

// SquaredMass returns a pattern's sum of frequency × weight², for sandwich errors.
func (p *Patterns) SquaredMass(pattern int) float64 {
	if p.squares == nil {
		return p.mass[pattern]
	}
	return p.squares[pattern]
}

// Bytes returns the memory that the patterns hold.
func (p *Patterns) Bytes() int {
	bytes := 4*len(p.Of) + 8*(len(p.mass)+len(p.squares))
	for n := range p.sections {
		s := &p.sections[n]
		bytes += s.parts.Bytes() + s.pairs.Bytes() + s.rows.Bytes()
	}
	return bytes
}

// AppendCells appends a pattern's cells: its group's, then one for each answer.
func (p *Patterns) AppendCells(cells []uint16, pattern int) []uint16 {
	for n := range p.sections {
		cells = p.sections[n].appendCells(cells, pattern)
	}
	return cells
}

func (p *Patterns) group(pattern int) uint16 {
	s := &p.sections[0]
	return s.parts.At(int(s.rows.At(pattern)[0]))[0]
}
