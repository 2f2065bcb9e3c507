package calibrate

import (
	"math"
	"os"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

var Mode = os.Getenv("MODE")
var memory = func() int {
	n, _ := strconv.Atoi(os.Getenv("MEM"))
	if n == 0 {
		n = 12
	}
	return n
}()

type Point struct {
	Vector, Gradient, Step, Plain []float64
	Objective                     float64
}

type Secant struct{ Move, Gradient, Step []float64 }

type Accelerator struct {
	Best    Point
	Secants []Secant
	Gain    float64
	Safe    bool
	Started bool
	Fails   int
	Total   int
	Radius  float64
}

func (a *Accelerator) forgiveNext() { a.Safe = true }

func (a *Accelerator) accepts(objective, blur float64) bool {
	return !a.Started || a.Safe && !math.IsNaN(objective) || objective >= a.Best.Objective-blur
}

func sub(a, b []float64) []float64 { return floats.SubTo(make([]float64, len(a)), a, b) }
func top(v []float64) float64      { return floats.Norm(v, math.Inf(1)) }

func (a *Accelerator) propose(here Point, rejected bool, feasible func([]float64) bool) ([]float64, float64) {
	if len(here.Vector) == 0 {
		return nil, 0
	}
	var s Secant
	if a.Radius == 0 {
		a.Radius = 2
	}
	if a.Started {
		s = Secant{sub(here.Vector, a.Best.Vector), sub(a.Best.Gradient, here.Gradient), sub(a.Best.Step, here.Step)}
		if floats.Dot(s.Move, s.Gradient) > 0 && floats.Dot(s.Step, s.Gradient) > 0 {
			a.Secants = append(a.Secants, s)
			a.Gain = max(a.Gain, floats.Dot(s.Move, s.Gradient)/floats.Dot(s.Step, s.Gradient))
		}
		if len(a.Secants) > memory {
			a.Secants = slices.Delete(a.Secants, 0, 1)
		}
	}
	a.Safe = false
	if rejected {
		a.Fails++
		a.Total++
		a.Radius = top(s.Move) / 2
		if a.Fails >= 3 {
			a.Secants, a.Safe = nil, true
			return a.Best.Plain, top(a.Best.Step) * max(a.Gain, 4)
		}
	} else {
		if a.Started && top(s.Move) > a.Radius*0.7 {
			a.Radius = min(2, a.Radius*2.5)
		}
		a.Best, a.Started, a.Fails = here, true, 0
	}
	var d []float64
	switch {
	case Mode == "bfgs" || Mode == "hybrid" && a.Total > 0:
		d = a.bfgs()
	default:
		d = a.anderson()
		if Mode != "bfgs" && floats.Dot(d, a.Best.Gradient) <= 0 {
			a.Total++
			d = a.bfgs()
		}
	}
	if a.Started && !rejected && s.Move != nil && floats.Dot(s.Move, s.Gradient) <= 0 && floats.Dot(s.Move, here.Gradient) > 0 {
		floats.AddScaled(d, 2, s.Move)
	}
	distance := top(d) + top(a.Best.Step)*max(a.Gain, 4)
	if top(d) > a.Radius && (len(a.Secants) > 0 || rejected) {
		floats.Scale(a.Radius/top(d), d)
	}
	for range 8 {
		next := floats.AddTo(make([]float64, len(d)), a.Best.Vector, d)
		if feasible(next) {
			return next, distance
		}
		floats.Scale(0.5, d)
	}
	a.Safe = true
	return a.Best.Plain, distance
}

func (a *Accelerator) bfgs() []float64 {
	g, d := slices.Clone(a.Best.Gradient), slices.Clone(a.Best.Step)
	alpha := make([]float64, len(a.Secants))
	for n, s := range slices.Backward(a.Secants) {
		alpha[n] = floats.Dot(s.Move, g) / floats.Dot(s.Move, s.Gradient)
		floats.AddScaled(g, -alpha[n], s.Gradient)
		floats.AddScaled(d, -alpha[n], s.Step)
	}
	for n, s := range a.Secants {
		floats.AddScaled(d, alpha[n]-floats.Dot(s.Gradient, d)/floats.Dot(s.Move, s.Gradient), s.Move)
	}
	return d
}

func (a *Accelerator) anderson() []float64 {
	d := slices.Clone(a.Best.Step)
	m := len(a.Secants)
	if m == 0 {
		return d
	}
	A, b := mat.NewDense(m, m, nil), mat.NewVecDense(m, nil)
	sc := make([]float64, m)
	dot := func(i Secant, g, f []float64) float64 {
		switch Mode {
		case "one":
			return floats.Dot(i.Move, g)
		case "euclid":
			return floats.Dot(i.Step, f)
		default:
			return floats.Dot(i.Gradient, f)
		}
	}
	for i, s := range a.Secants {
		sc[i] = 1 / math.Sqrt(dot(s, s.Gradient, s.Step))
	}
	for i, s := range a.Secants {
		for j, t := range a.Secants {
			A.Set(i, j, dot(s, t.Gradient, t.Step)*sc[i]*sc[j])
		}
		A.Set(i, i, A.At(i, i)+1e-9)
		b.SetVec(i, dot(s, a.Best.Gradient, a.Best.Step)*sc[i])
	}
	var x mat.VecDense
	if err := x.SolveVec(A, b); err != nil {
		return d
	}
	for i, s := range a.Secants {
		floats.AddScaled(d, x.AtVec(i)*sc[i], s.Move)
		floats.AddScaled(d, -x.AtVec(i)*sc[i], s.Step)
	}
	return d
}
