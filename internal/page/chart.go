package page

import (
	"cmp"
	"fmt"
	"html/template"
	"image/color"
	"math"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// The palette is Okabe and Ito's, which readers with any colour vision can tell apart.
var (
	blue, vermilion, green = rgb(0x0072b2), rgb(0xd55e00), rgb(0x009e73)
	palette                = []color.NRGBA{blue, vermilion, green, rgb(0xcc79a7), rgb(0xe69f00), rgb(0x56b4e9), rgb(0x6a4c93), rgb(0x7f7f7f)}
	ink, grey, faint       = rgb(0x44505c), rgb(0x8a96a3), rgb(0xe6eaee)
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xff}
}

func translucent(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(255 * opacity)
	return c
}

func nthColor(n int) color.NRGBA { return palette[n%len(palette)] }

func css(c color.NRGBA) template.CSS {
	return template.CSS(fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B))
}

// A chart is a plot with its title, a sentence on how to read it, and a legend.
type chart struct {
	Title, Note string
	x, y        axis
	series      []series
}

// An axis spans from and to if they differ, and otherwise the data.
type axis struct {
	label    string
	from, to float64
	zero     bool                 // it includes 0
	ticks    func(float64) string // writes a tick; nil: as a number
	whole    bool                 // its ticks are whole numbers
}

var abilityAxis = axis{label: "Ability θ"}

func (a axis) between(from, to float64) axis {
	a.from, a.to = from, to
	return a
}

// A legendEntry names a series.
type legendEntry struct {
	Name  string
	Color template.CSS
	Shape shape
}

func (c chart) Legend() []legendEntry {
	var entries []legendEntry
	for _, s := range c.series {
		if s.name != "" {
			entries = append(entries, legendEntry{s.name, css(s.color), s.shape})
		}
	}
	return entries
}

// SVG draws the chart. gonum escapes the text in it.
func (c chart) SVG() (template.HTML, error) {
	p := newPlot(c.x, c.y, 10)
	for _, s := range c.series {
		if err := s.addTo(p); err != nil {
			return "", fmt.Errorf("drawing %q: %w", c.Title, err)
		}
	}
	c.x.fit(&p.X)
	c.y.fit(&p.Y)
	svg, _ := render(p, 390, 240)
	return template.HTML(svg), nil
}

func newPlot(x, y axis, fontSize vg.Length) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	x.style(&p.X, fontSize)
	y.style(&p.Y, fontSize)
	lines := draw.LineStyle{Color: faint, Width: 0.6}
	p.Add(&plotter.Grid{Vertical: lines, Horizontal: lines})
	return p
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func (a axis) style(drawn *plot.Axis, fontSize vg.Length) {
	drawn.Label.Text, drawn.Label.Padding, drawn.Padding = a.label, 3, 0
	drawn.Label.TextStyle.Font, drawn.Label.TextStyle.Color = sans(fontSize), ink
	drawn.Tick.Label.Font, drawn.Tick.Label.Color = sans(fontSize-1), ink
	drawn.Color, drawn.Tick.Color, drawn.Tick.Length, drawn.Tick.Marker = grey, grey, 3, a
}

// fit sets the range of an axis that has seen the data.
func (a axis) fit(drawn *plot.Axis) {
	if a.from < a.to {
		drawn.Min, drawn.Max = a.from, a.to
		return
	}
	low, high := drawn.Min, drawn.Max
	if a.zero || low > high {
		low, high = min(low, 0), max(high, 0)
	}
	margin := cmp.Or(max(high-low, 1e-6*math.Abs(high))/25, 0.5)
	drawn.Min, drawn.Max = low-margin, high+margin
	if a.zero && low == 0 {
		drawn.Min = 0
	}
}

// Ticks places up to nine ticks at multiples of 1, 2 or 5.
func (a axis) Ticks(low, high float64) []plot.Tick {
	least := (high - low) / 8.5
	if a.whole {
		least = max(least, 1)
	}
	power := math.Pow(10, math.Floor(math.Log10(least)))
	step := 10 * power
	for _, factor := range []float64{5, 2, 1} {
		if factor*power >= least {
			step = factor * power
		}
	}
	var ticks []plot.Tick
	for n, first := 0.0, math.Ceil(low/step-1e-9); n < 10 && (first+n)*step <= high+1e-9*step; n++ {
		value := (first + n) * step
		label := format(value, max(0, int(-math.Floor(math.Log10(step)+1e-9))))
		if a.ticks != nil {
			label = a.ticks(value)
		}
		ticks = append(ticks, plot.Tick{Value: min(max(value, low), high), Label: label})
	}
	return ticks
}

// render returns a plot as an svg element, and the part of it that holds the data.
func render(p *plot.Plot, width, height vg.Length) (string, vg.Rectangle) {
	canvas := vgsvg.New(width, height)
	area := draw.Crop(draw.New(canvas), 1, -6, 1, -4)
	p.Draw(area)
	var file strings.Builder
	_, _ = canvas.WriteTo(&file) // a Builder cannot fail
	_, element, _ := strings.Cut(file.String(), "<svg")
	// Arial and Helvetica have the widths of the font that gonum measured with.
	return "<svg" + strings.ReplaceAll(element, "font-family:Liberation Sans", "font-family:Arial,Helvetica,Liberation Sans,sans-serif"),
		p.DataCanvas(area).Rectangle
}
