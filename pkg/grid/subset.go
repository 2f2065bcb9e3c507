package grid

// A Subset is the nodes of a grid at some of its abilities and levels. A nil Subset is all of them.
type Subset struct{ Abilities, Levels []int }

// each visits the number of each node in the subset, and that in the grid.
func (s *Subset) each(g Grid, visit func(own, node int)) {
	for m, k := range s.Abilities {
		for n, l := range s.Levels {
			visit(m*len(s.Levels)+n, k*g.Levels+l)
		}
	}
}

// Of returns the subset as a grid, which serves for curves but is no quadrature rule.
func (s *Subset) Of(g Grid) Grid {
	if s == nil {
		return g
	}
	own := Grid{Guessing: s.Pick(g, g.Guessing), Levels: len(s.Levels)}
	for _, k := range s.Abilities {
		own.Abilities = append(own.Abilities, g.Abilities[k])
	}
	return own
}

// Pick returns the subset's values, from those at every node.
func (s *Subset) Pick(g Grid, values []float64) []float64 {
	if s == nil || values == nil {
		return values
	}
	picked := make([]float64, len(s.Abilities)*len(s.Levels))
	s.each(g, func(own, node int) { picked[own] = values[node] })
	return picked
}

// Place returns counts for every node, which are 0 outside the subset.
func (s *Subset) Place(g Grid, counts []float64) []float64 {
	if s == nil {
		return counts
	}
	all := make([]float64, g.Size())
	s.each(g, func(own, node int) { all[node] = counts[own] })
	return all
}
