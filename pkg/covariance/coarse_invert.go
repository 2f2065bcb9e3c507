package covariance

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/thetagrid/thetagrid/pkg/fixed"
)

// assemble returns the blocks D of a matrix H, by where they start, and H·V.
func (c *coarse) assemble(entries []entry, sign float64, sums fixed.Sums) (blocks []*mat.SymDense, product *mat.Dense) {
	blocks, product = make([]*mat.SymDense, c.size), mat.NewDense(c.size, c.directions, nil)
	for block, low := range c.offsets[:len(c.offsets)-1] {
		if size := c.offsets[block+1] - low; size > 0 {
			blocks[low] = mat.NewSymDense(size, nil)
		}
	}
	for place, start := range c.block {
		low := int(start)
		for column := range place - low + 1 {
			blocks[low].SetSym(place-low, column, sign*sums.At(place*c.width()+column))
		}
		for direction := range c.directions {
			product.Set(place, direction, sign*sums.At(place*c.width()+c.band+direction))
		}
	}
	addTo := func(row, column int, value float64) {
		for _, s := range c.along[column] {
			product.RawRowView(row)[s.direction] += value * s.value
		}
	}
	for _, e := range entries {
		if low := int(c.block[e.row]); e.column >= low {
			blocks[low].SetSym(e.row-low, e.column-low, blocks[low].At(e.row-low, e.column-low)+e.value)
		}
		if addTo(e.row, e.column, e.value); e.row != e.column {
			addTo(e.column, e.row, e.value)
		}
	}
	return blocks, product
}

// onDirections returns Vᵀ·product.
func (c *coarse) onDirections(product *mat.Dense) *mat.SymDense {
	values := make([]float64, c.directions*c.directions)
	for place, shares := range c.along {
		for _, s := range shares {
			floats.AddScaled(values[s.direction*c.directions:][:c.directions], s.value, product.RawRowView(place))
		}
	}
	return mat.NewSymDense(c.directions, values)
}

// invert approximates H⁻¹v by V·z + D⁻¹·r, which is exact along V: z solves
// (VᵀHV)·z = Vᵀv, and r = v − HV·z is what remains. The variance is
// zᵀ(VᵀHV)z + rᵀD⁻¹r. In a sandwich the meat takes the place of H and D in the
// middle of each term.
func (c *coarse) invert(complete, prior []entry, sums Sums) func(int, []float64) float64 {
	blocks, product := c.assemble(complete, -1, sums.Missing)
	middle, inverse := c.onDirections(product), c.onDirections(product)
	for n := range c.directions { // a part of one item can have one direction twice
		inverse.SetSym(n, n, inverse.At(n, n)*(1+1e-9))
	}
	if !invertInPlace(inverse.RawSymmetric()) {
		return nil
	}
	var meat []*mat.SymDense
	if sums.Meat.Len() > 0 {
		var meatProduct *mat.Dense
		meat, meatProduct = c.assemble(prior, 1, sums.Meat)
		middle = c.onDirections(meatProduct)
	}
	local, spread := make([]*mat.Dense, c.size), mat.NewDense(c.size, c.directions, nil) // D⁻¹, and D⁻¹·HV
	for low, block := range blocks {
		if block == nil {
			continue
		}
		if !invertInPlace(block.RawSymmetric()) {
			return nil
		}
		if local[low] = mat.DenseCopyOf(block); meat != nil {
			local[low].Product(block, meat[low], block)
		}
		high := low + block.SymmetricDim()
		spread.Slice(low, high, 0, c.directions).(*mat.Dense).Mul(local[low], product.Slice(low, high, 0, c.directions))
	}
	var square mat.Dense
	square.Mul(product.T(), spread)
	square.Add(&square, middle)
	return func(place int, v []float64) (variance float64) {
		moved, cross := make([]float64, c.directions), make([]float64, c.directions)
		for n, left := range v {
			low := int(c.block[place+n])
			for column, value := range local[low].RawRowView(place + n - low) {
				if m := low + column - place; m >= 0 && m < len(v) {
					variance += left * value * v[m]
				}
			}
			for _, s := range c.along[place+n] {
				moved[s.direction] += left * s.value
			}
			floats.AddScaled(cross, left, spread.RawRowView(place+n))
		}
		var z mat.VecDense
		z.MulVec(inverse, mat.NewVecDense(c.directions, moved))
		return variance - 2*floats.Dot(z.RawVector().Data, cross) + mat.Inner(&z, &square, &z)
	}
}
