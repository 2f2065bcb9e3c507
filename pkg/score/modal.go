package score

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/thetagrid/thetagrid/pkg/grid"
)

// A solver finds the modal estimates of the examinee that its profile is set to.
type solver struct {
	profile

	points   []point
	brackets []bracket
	peaks    []bracket
}

// An objective is log L plus the log of a prior: none for the MLE, a normal one
// for the MAP, Warm's weight function for the WLE.
type objective struct {
	mean, precision float64
	weighted        bool
}

// slope returns the objective's derivative, as a function of θ.
func (s *solver) slope(o objective, theta float64) float64 {
	at := s.at(theta)
	if o.weighted {
		return at.basic + at.weight()
	}
	return at.basic - o.precision*(theta-o.mean)
}

// scan sets points to the objective's slope at the nodes where it has a sign.
func (s *solver) scan(o objective) {
	basic := s.basicAtNodes()
	var weights []float64
	if o.weighted {
		weights, _ = s.weightAtNodes()
	}
	points, count := slices.Grow(s.points[:0], len(basic))[:len(basic)], 0
	for k, theta := range s.mesh {
		value := basic[k] - o.precision*(theta-o.mean)
		if o.weighted {
			value += weights[k]
		}
		if signed(value) {
			points[count] = point{theta, value}
			count++
		}
	}
	s.points = points[:count]
}

// maximum returns where the objective is highest, and how many maxima it has. One
// that lies beyond the mesh is infinite.
func (s *solver) maximum(o objective) (theta float64, maxima int) {
	if s.scan(o); len(s.points) == 0 {
		return math.NaN(), 0
	}
	slope := func(theta float64) float64 { return s.slope(o, theta) }
	s.listPeaks(o, slope)
	locate := func(peak bracket) float64 {
		if peak.from == peak.to {
			return math.Inf(int(math.Copysign(1, peak.from.value)))
		}
		return peak.root(slope)
	}
	if maxima = len(s.peaks); maxima == 0 {
		return math.NaN(), 0
	}
	contenders := s.contenders()
	theta = locate(contenders[0])
	for _, peak := range contenders[1:] {
		if rival := locate(peak); s.rise(o, theta, rival) > 0 {
			theta = rival
		}
	}
	return theta, maxima
}

// listPeaks sets peaks to the brackets of the maxima. At an end of the mesh where
// the objective still rises, the bracket is one point.
func (s *solver) listPeaks(o objective, slope func(float64) float64) {
	s.brackets, s.peaks = appendBrackets(s.brackets[:0], s.points, slope), s.peaks[:0]
	if first := s.points[0]; first.value < 0 && !o.weighted {
		s.peaks = append(s.peaks, bracket{first, first})
	}
	for _, b := range s.brackets {
		if b.from.value > 0 {
			s.peaks = append(s.peaks, b)
		}
	}
	if last := s.points[len(s.points)-1]; last.value > 0 && !o.weighted {
		s.peaks = append(s.peaks, bracket{last, last})
	}
}

// contenders drops the peaks that the scan alone shows to be lower than another.
func (s *solver) contenders() []bracket {
	peaks := s.peaks
	for n := 0; n < len(peaks); n++ {
		for m := n + 1; m < len(peaks); m++ {
			if least, most := s.riseBounds(peaks[n].from.theta, peaks[m].to.theta); most < 0 {
				peaks, m = slices.Delete(peaks, m, m+1), m-1
			} else if least > 0 {
				peaks, m = slices.Delete(peaks, n, n+1), n
			}
		}
	}
	return peaks
}

// riseBounds returns the lower and upper sums of the slope over the cells that meet
// from…to. In the first and last the slope changes sign, so they bound any part too.
func (s *solver) riseBounds(from, to float64) (least, most float64) {
	for k := 1; k < len(s.points) && s.points[k-1].theta < to; k++ {
		if a, b := s.points[k-1], s.points[k]; b.theta > from {
			low, high := min(a.value, b.value), max(a.value, b.value)
			if a.theta <= from || b.theta >= to {
				low, high = min(low, 0), max(high, 0)
			}
			least, most = least+low*(b.theta-a.theta), most+high*(b.theta-a.theta)
		}
	}
	return least, most
}

// rise returns how much higher the objective is at to than at from, which lies below it.
func (s *solver) rise(o objective, from, to float64) float64 {
	inMesh := func(theta float64) float64 { return min(max(theta, s.mesh[0]), s.mesh[len(s.mesh)-1]) }
	from, to = inMesh(from), inMesh(to)
	if !o.weighted {
		height := func(theta float64) float64 {
			_, logLikelihood := s.evaluate(theta)
			return logLikelihood - o.precision*(theta-o.mean)*(theta-o.mean)/2
		}
		return height(to) - height(from)
	}
	rise := 0.0 // Warm's weight is known only by its derivative
	for k := cellOf(s.mesh, from); k <= cellOf(s.mesh, to); k++ {
		rise += quad.Fixed(func(theta float64) float64 {
			if slope := s.slope(o, theta); signed(slope) {
				return slope
			}
			return 0
		}, max(from, s.mesh[k]), min(to, s.mesh[k+1]), 6, quad.Legendre{}, 0)
	}
	return rise
}

// withError returns an estimate whose error is 1/√(I + the prior's precision).
func (s *solver) withError(theta, precision float64) Estimate {
	estimate := Estimate{Ability: theta, SE: math.NaN()}
	if math.Abs(theta) < math.Inf(1) {
		estimate.SE = 1 / math.Sqrt(s.at(theta).information+precision)
	}
	return estimate
}

func (s *solver) mle() Estimate {
	theta, modes := s.maximum(objective{})
	estimate := s.withError(theta, 0)
	estimate.Modes = modes
	return estimate
}

func (s *solver) wle() Estimate {
	theta, _ := s.maximum(objective{weighted: true})
	return s.withError(theta, 0)
}

func (s *solver) bayesModal(prior grid.Normal) Estimate {
	o := objective{mean: prior.Mean, precision: 1 / (prior.SD * prior.SD)}
	theta, _ := s.maximum(o)
	if math.IsInf(theta, 0) { // beyond the mesh only the prior and the ogives still bend
		edge := s.points[0]
		if theta > 0 {
			edge = s.points[len(s.points)-1]
		}
		slope := func(theta float64) float64 { return s.slope(o, theta) }
		beyond := edge.theta + 2*edge.value/o.precision
		theta = bracket{edge, point{beyond, slope(beyond)}}.root(slope)
	}
	return s.withError(theta, o.precision)
}
