package score

import "math"

// A point is an ability and a function's value there.
type point struct{ theta, value float64 }

// A bracket is two points between which a function changes sign.
type bracket struct{ from, to point }

// signed reports whether a value is large enough to have a sign. NaN has none.
func signed(value float64) bool { return math.Abs(value) > vanishing }

// appendBrackets appends, in order, every sign change of f, whose points all have a
// sign. Where f turns back just short of zero, it looks between the points too.
func appendBrackets(brackets []bracket, points []point, f func(float64) float64) []bracket {
	falling := false // in size, since the last sign change
	for k := 1; k < len(points); k++ {
		before, here := points[k-1], points[k]
		if (before.value > 0) != (here.value > 0) {
			brackets, falling = append(brackets, bracket{before, here}), false
			continue
		}
		size, last := math.Abs(here.value), math.Abs(before.value)
		if falling && size >= last && 1.5*last < max(size, math.Abs(points[k-2].value)) {
			if inside, crosses := dip(points[k-2], before, here, f); crosses {
				brackets = append(brackets, bracket{points[k-2], inside}, bracket{inside, here})
			}
		}
		falling = size < last
	}
	return brackets
}

// dip searches between a and c for a point of the other sign; f is nearest to zero
// at b. It goes to the vertex of the parabola through the best three points, until
// that parabola stays well clear of zero.
func dip(a, b, c point, f func(float64) float64) (point, bool) {
	for range 12 {
		first := (b.value - a.value) / (b.theta - a.theta)
		second := ((c.value-b.value)/(c.theta-b.theta) - first) / (c.theta - a.theta)
		vertex := (a.theta+b.theta)/2 - first/(2*second)
		span := c.theta - a.theta
		if !(math.Abs(second)*span*span > math.Abs(b.value)) || vertex == b.theta {
			break
		}
		next := point{vertex, f(vertex)}
		if signed(next.value) && (next.value > 0) != (b.value > 0) {
			return next, true
		}
		if (vertex-b.theta)*span < 0 {
			a, c = c, a
		}
		if math.Abs(next.value) < math.Abs(b.value) {
			a, b = b, next
		} else {
			c = next
		}
	}
	return point{}, false
}

// root narrows a bracket to a root of f, by false position with the scaling of
// Anderson and Björck (1973), and by halving where that stalls.
func (b bracket) root(f func(float64) float64) float64 {
	far, near := b.from, b.to
	width := math.Abs(near.theta - far.theta)
	tolerance := 1e-9 * width
	for step := 0; step < 200 && math.Abs(far.theta-near.theta) > tolerance; step++ {
		span := far.theta - near.theta
		share := near.value / (near.value - far.value)
		if !(share < 0.999) || step > 8 && step%2 == 1 {
			share = 0.5
		}
		move := share * span
		if math.Abs(move) < tolerance {
			move = math.Copysign(tolerance, span)
		}
		next := point{near.theta + move, f(near.theta + move)}
		if !signed(next.value) {
			return next.theta
		}
		// The secant through two close points says how far the root still is.
		if left := next.value * move / (near.value - next.value); math.Abs(left) < 1e-6*width && math.Abs(left*move) < tolerance*width {
			return next.theta + left
		}
		if (next.value > 0) != (near.value > 0) {
			far = near
		} else if scale := 1 - next.value/near.value; scale > 0 {
			far.value *= scale
		} else {
			far.value /= 2
		}
		near = next
	}
	return near.theta
}
