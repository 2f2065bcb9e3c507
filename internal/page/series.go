package page

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A shape is a way to draw a series, and its class in the legend.
type shape string

const (
	line   shape = "line"
	heavy  shape = "heavy" // a line that stands out, in a gallery
	dashed shape = "dashed"
	dots   shape = "dots"
	bars   shape = "bars" // from 0, at two or more evenly spaced x
)

// A series is some points. Those that are not finite are left out.
type series struct {
	name   string // in the legend; empty: not there
	shape  shape
	color  color.NRGBA
	x, y   []float64
	errors []float64 // half the height of a bar through each point
	sizes  []float64 // of dots, up to 1
	labels []string  // beside dots
}

// level returns a dashed line across a chart at one height.
func level(from, to, y float64) series {
	return series{shape: dashed, color: grey, x: []float64{from, to}, y: []float64{y, y}}
}

// diagonal returns the dashed line y = x over the range of some values.
func diagonal(values []float64) series {
	ends := []float64{math.Inf(1), math.Inf(-1)}
	for _, x := range values {
		if drawable(x) {
			ends[0], ends[1] = min(ends[0], x), max(ends[1], x)
		}
	}
	return series{shape: dashed, color: grey, x: ends, y: ends}
}

func (s *series) point(x, y float64) { s.x, s.y = append(s.x, x), append(s.y, y) }

// drawable is false for NaN, infinities, and numbers so large that no axis could be drawn.
func drawable(x float64) bool { return math.Abs(x) < 1e15 }

// points returns the series' drawable points, and their places in it.
func (s series) points() (points plotter.XYs, places []int) {
	for n, x := range s.x {
		if drawable(x) && drawable(s.y[n]) {
			points, places = append(points, plotter.XY{X: x, Y: s.y[n]}), append(places, n)
		}
	}
	return points, places
}

func (s series) addTo(p *plot.Plot) error {
	points, places := s.points()
	if len(points) == 0 {
		return nil
	}
	if s.errors != nil {
		for _, n := range places {
			if drawable(s.errors[n]) {
				p.Add(&plotter.Line{XYs: plotter.XYs{{X: s.x[n], Y: s.y[n] - s.errors[n]}, {X: s.x[n], Y: s.y[n] + s.errors[n]}},
					Color: s.color, Width: 0.8})
			}
		}
	}
	switch {
	case s.shape == dots || len(points) == 1 && s.shape == line:
		return s.addDots(p, points, places)
	case s.shape == bars:
		p.Add(s.bars(points))
	default:
		drawn := &plotter.Line{XYs: points, Color: s.color, Width: 1.6}
		if s.shape == dashed {
			drawn.Width, drawn.Dashes = 1, []vg.Length{4, 3}
		}
		p.Add(drawn)
	}
	return nil
}

// bars returns a rectangle per point. gonum's histogram cannot hang below zero.
func (s series) bars(points plotter.XYs) *plotter.Polygon {
	rectangles, half := &plotter.Polygon{Color: translucent(s.color, 0.7)}, 0.45*(s.x[1]-s.x[0])
	for _, p := range points {
		if p.Y != 0 {
			rectangles.XYs = append(rectangles.XYs, plotter.XYs{{X: p.X - half}, {X: p.X - half, Y: p.Y}, {X: p.X + half, Y: p.Y}, {X: p.X + half}})
		}
	}
	return rectangles
}

// mostLabels is how many names a chart holds before they hide each other.
const mostLabels = 12

func (s series) addDots(p *plot.Plot, points plotter.XYs, places []int) error {
	radius := vg.Length(2.8)
	if len(points) > 200 {
		radius = 1.6
	}
	p.Add(unpadded{&plotter.Scatter{XYs: points, GlyphStyleFunc: func(n int) draw.GlyphStyle {
		style := draw.GlyphStyle{Color: translucent(s.color, 0.75), Radius: radius, Shape: draw.CircleGlyph{}}
		if s.sizes != nil {
			style.Radius = vg.Length(5 * math.Sqrt(s.sizes[places[n]]))
		}
		return style
	}}})
	if s.labels == nil || len(points) > mostLabels {
		return nil
	}
	names := make([]string, len(points))
	for n, place := range places {
		names[n] = shortened(s.labels[place])
	}
	labels, err := plotter.NewLabels(plotter.XYLabels{XYs: points, Labels: names})
	if err != nil {
		return err
	}
	labels.Offset = vg.Point{X: 4, Y: 2}
	for n := range labels.TextStyle {
		labels.TextStyle[n].Font, labels.TextStyle[n].Color = sans(8), ink
	}
	p.Add(labels)
	return nil
}

// unpadded keeps gonum from shrinking the plot to fit dots that lie outside the axes.
type unpadded struct{ scatter *plotter.Scatter }

func (u unpadded) Plot(c draw.Canvas, p *plot.Plot) { u.scatter.Plot(c, p) }

func (u unpadded) DataRange() (xmin, xmax, ymin, ymax float64) { return u.scatter.DataRange() }

// shortened returns a name that fits beside a dot.
func shortened(name string) string {
	if letters := []rune(name); len(letters) > 16 {
		return string(letters[:15]) + "…"
	}
	return name
}

// each returns a number for every element.
func each[T any](elements []T, of func(T) float64) []float64 {
	values := make([]float64, len(elements))
	for n, element := range elements {
		values[n] = of(element)
	}
	return values
}
