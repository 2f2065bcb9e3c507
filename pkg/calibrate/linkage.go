package calibrate

import (
	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/simd"
	"github.com/thetagrid/thetagrid/pkg/estep"
)

// A linkage is a sample of how examinees tie items and groups together.
//
// EM moves each block as if abilities were known, so a booklet, a grade of a vertical
// scale or the new items beside some anchors creep into place. The linkage carries
// parameter expansion further: it lets the examinees of each form shift and stretch
// on their own, and finds the moves at which their blocks come to rest. That only
// shapes the steps. Where they end is still where the gradient is zero.
type linkage struct {
	forms      simd.Lists // the blocks of each: its items, then its group
	formMasses []float64
	masses     []float64 // by block: that of its forms
	slack      float64   // the share of examinees whose ties the sample may have missed

	byForm, byBlock simd.Table // room for the kernels: a move or a spring to a row
}

// samplingRates returns how often to draw, per unit of mass in each group, for a linkage.
func (f *fit) samplingRates() []float64 {
	const fewestAnswers, answersPerItem, perGroup, fromReference = 24_000, 100, 4, 20
	length := len(f.design.Items)
	if f.design.MostAnswers > 0 {
		length = min(length, f.design.MostAnswers)
	}
	draws := max(fewestAnswers, answersPerItem*len(f.design.Items))/length + perGroup*len(f.design.Groups)
	rates := make([]float64, len(f.design.Groups))
	floats.AddConst(float64(draws)/f.mass, rates)
	if mass := f.design.Groups[f.design.Reference].Mass; mass > 0 {
		rates[f.design.Reference] = max(rates[0], fromReference/mass)
	}
	return rates
}

func (d Design) newLinkage(sample estep.Forms) *linkage {
	l, forms := &linkage{masses: make([]float64, len(d.Items)+len(d.Groups))}, sample.List()
	draws := make([]float64, len(d.Groups))
	for _, drawn := range forms {
		draws[drawn.Group] += float64(drawn.Count)
	}
	l.slack = 1 / (1 + floats.Sum(draws))
	blocks, starts := []uint16{}, []uint32{0}
	for _, drawn := range forms {
		mass := d.Groups[drawn.Group].Mass * float64(drawn.Count) / draws[drawn.Group]
		for _, block := range append(drawn.Items, len(d.Items)+drawn.Group) {
			blocks = append(blocks, uint16(block))
			l.masses[block] += mass
		}
		if len(drawn.Items) > 0 && mass > 0 {
			starts, l.formMasses = append(starts, uint32(len(blocks))), append(l.formMasses, mass)
		}
		blocks = blocks[:starts[len(starts)-1]]
	}
	l.forms = simd.NewLists(blocks, starts)
	l.byForm, l.byBlock = simd.NewTable(l.forms.Len(), simd.Unit), simd.NewTable(len(l.masses), simd.Unit)
	return l
}

// rest returns how far each block moves, beyond its EM step, before the forms are
// at rest. A block pulls with its gradient along the scale. The forms' moves u solve
//
//	Σ_b K_b·(u_f − ū_b) = Σ_b pull_b/mass_b
//
// over each form's blocks, where ū_b is what block b follows of the mean move of
// its forms. The system is symmetric, and is solved by conjugate gradients.
func (l *linkage) rest(springs []spring, pulls []move) []move {
	const mostSteps, enough = 100, 1e-5
	size := l.forms.Len()
	own, byBlock := l.formSprings(springs), make([]move, len(springs))
	for block, pull := range pulls {
		if l.masses[block] > 0 {
			byBlock[block] = springs[block].passOn(pull).times(1 / (l.masses[block] + springs[block].Imagined))
		}
	}
	solution, direction, residual, response := make([]move, size), make([]move, size), make([]move, size), make([]move, size)
	l.sumByForm(residual, byBlock)
	for step, first, last := 0, 0.0, 1.0; step < mostSteps; step++ {
		energy := 0.0
		for n, force := range residual {
			response[n] = own[n].yield(force)
			energy += force.dot(response[n])
		}
		if first = max(first, energy); !(energy > enough*first) {
			break
		}
		for n := range direction {
			direction[n] = response[n].plus(direction[n], energy/last)
		}
		l.follow(byBlock, direction, springs)
		for block, followed := range byBlock {
			byBlock[block] = springs[block].resist(followed)
		}
		l.sumByForm(response, byBlock)
		curvature := 0.0
		for n, along := range direction {
			response[n] = own[n].resist(along).plus(response[n], -1)
			curvature += along.dot(response[n])
		}
		for n := range solution {
			solution[n], residual[n] = solution[n].plus(direction[n], energy/curvature), residual[n].plus(response[n], -energy/curvature)
		}
		last = energy
	}
	l.follow(byBlock, solution, springs)
	return byBlock
}

// formSprings adds up the springs of each form's blocks, times its mass.
func (l *linkage) formSprings(springs []spring) []spring {
	for block, s := range springs {
		*(*[3]float64)(l.byBlock.Row(block)) = [3]float64{s.Shift, s.Both, s.Stretch}
	}
	simd.Gather(l.byForm, l.byBlock, l.forms, l.byForm.Whole())
	sums := make([]spring, l.forms.Len())
	for n, mass := range l.formMasses {
		row := l.byForm.Row(n)
		sums[n].add(spring{Shift: row[0], Both: row[1], Stretch: row[2]}, mass*(1+l.slack))
	}
	return sums
}

// sumByForm adds up the forces of each form's blocks, times its mass.
func (l *linkage) sumByForm(byForm, byBlock []move) {
	putMoves(l.byBlock, byBlock)
	simd.Gather(l.byForm, l.byBlock, l.forms, l.byForm.Whole())
	for n, mass := range l.formMasses {
		byForm[n] = moveAt(l.byForm, n).times(mass)
	}
}

// follow sets each block's move to what it follows of the mean move of its forms.
func (l *linkage) follow(byBlock, byForm []move, springs []spring) {
	putMoves(l.byForm, byForm)
	clear(l.byBlock.Values)
	simd.Scatter(l.byBlock, l.byForm, l.formMasses, l.forms, l.byForm.Whole())
	for block, mass := range l.masses {
		if byBlock[block] = (move{}); mass > 0 {
			byBlock[block] = springs[block].follow(moveAt(l.byBlock, block).times(1 / (mass + springs[block].Imagined)))
		}
	}
}

func putMoves(table simd.Table, moves []move) {
	for n, m := range moves {
		*(*[simd.Unit]float64)(table.Values[n*simd.Unit:]) = [simd.Unit]float64{m.shift, m.stretch}
	}
}

func moveAt(table simd.Table, n int) move {
	return move{table.Values[n*simd.Unit], table.Values[n*simd.Unit+1]}
}
