package score

import "math"

// corrected frees the MLE of its bias in one of the two ways of Samejima (1998, IV.4).
func (s *solver) corrected(estimator Estimator, mle float64) float64 {
	if !(math.Abs(mle) < math.Inf(1)) {
		return math.NaN()
	}
	bias := s.at(mle).bias()
	if estimator == MLELord || !signed(bias) {
		return mle - bias
	}
	return s.expectedToGive(mle, bias)
}

// expectedToGive returns the first ability, going from the MLE against its bias, at
// which the MLE is expected to come out as it did.
func (s *solver) expectedToGive(mle, bias float64) float64 {
	excess := func(theta float64) float64 { return theta + s.at(theta).bias() - mle }
	s.points = append(s.points[:0], point{mle, bias})
	passes := func(p point) bool {
		if signed(p.value) {
			s.points = append(s.points, p)
		}
		return (s.points[len(s.points)-1].value > 0) != (bias > 0)
	}
	weights, information := s.weightAtNodes()
	k, direction := cellOf(s.mesh, mle), -1
	if bias < 0 {
		k, direction = k+1, 1
	}
	for passed := false; !passed && k >= 0 && k < len(s.mesh); k += direction {
		last, node := s.points[len(s.points)-1], point{s.mesh[k], s.mesh[k] - weights[k]/information[k] - mle}
		// B has I² below it, so it turns faster than the curves for which the mesh is made.
		if math.Abs(last.value) < 100 {
			for n := 1.0; n < 4 && !passed; n++ {
				theta := last.theta + (node.theta-last.theta)*n/4
				passed = passes(point{theta, excess(theta)})
			}
		}
		passed = passed || passes(node)
	}
	if s.brackets = appendBrackets(s.brackets[:0], s.points, excess); len(s.brackets) == 0 {
		return math.NaN()
	}
	return s.brackets[0].root(excess)
}
