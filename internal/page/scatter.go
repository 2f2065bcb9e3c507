package page

import "math"

// A scatter is a dot per item, the notable ones in another colour and named.
type scatter struct {
	plain, notable series
	left, right    float64 // the range of x
}

func newScatter(notable string) *scatter {
	return &scatter{plain: series{shape: dots, color: blue}, notable: series{name: notable, shape: dots, color: vermilion},
		left: math.Inf(1), right: math.Inf(-1)}
}

func (s *scatter) add(name string, x, y float64, notable bool) {
	if !drawable(x) || !drawable(y) {
		return
	}
	s.left, s.right = min(s.left, x), max(s.right, x)
	if notable {
		s.notable.point(x, y)
		s.notable.labels = append(s.notable.labels, name)
	} else {
		s.plain.point(x, y)
	}
}

// over returns the dots on top of some lines.
func (s *scatter) over(lines ...series) []series {
	if lines = append(lines, s.plain); len(s.notable.x) > 0 {
		lines = append(lines, s.notable)
	}
	return lines
}

func (s *scatter) withDiagonal() []series { return s.over(diagonal([]float64{s.left, s.right})) }

func (s *scatter) withLevels(heights ...float64) []series {
	var lines []series
	for _, y := range heights {
		lines = append(lines, level(s.left, s.right, y))
	}
	return s.over(lines...)
}

func (s *scatter) empty() bool { return s.left > s.right }
