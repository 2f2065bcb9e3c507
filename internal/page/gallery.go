package page

import (
	"encoding/base64"
	"html/template"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot/vg"
)

// A gallery shows small plots of probability against ability for each item, in
// the order of a table. All share one pair of axes, which is drawn once and
// lies behind them, so that an item costs only its curves.
type gallery struct {
	Table string // the ID of the table that it follows
	Frame template.CSS
	Cards []card

	from, to float64
	data     vg.Rectangle // where in the frame the curves go
}

// A card holds an item's plots.
type card struct {
	Number int // its row in the table, from 1
	Name   string
	About  string
	Flags  cell
	Panels []panel
}

// A panel is one small plot.
type panel struct {
	Title  string
	Legend []legendEntry
	Paths  template.HTML
}

// A panel's size in points, and its path coordinates per point. The template
// has their products as its viewBox.
const (
	panelWidth, panelHeight = 180, 125
	panelResolution         = 4
)

// mostDots is how many dots of one series fit across a panel.
const mostDots = 20

func newGallery(table string, from, to float64) *gallery {
	x, y := axis{from: from, to: to}, axis{from: 0, to: 1}
	p := newPlot(x, y, 8.5)
	x.fit(&p.X)
	y.fit(&p.Y)
	svg, data := render(p, panelWidth, panelHeight)
	return &gallery{Table: table, from: from, to: to, data: data,
		Frame: template.CSS(`url("data:image/svg+xml;base64,` + base64.StdEncoding.EncodeToString([]byte(svg)) + `")`)}
}

// Paired reports whether any card has a second panel.
func (g *gallery) Paired() bool {
	return slices.ContainsFunc(g.Cards, func(c card) bool { return len(c.Panels) > 1 })
}

// panel draws lines and dots at evenly spaced abilities, each series as one path of whole-number steps.
func (g *gallery) panel(title string, all []series) panel {
	var paths []byte
	for _, s := range all {
		paths = append(paths, `<path class="`+string(s.shape)+`" stroke="`+string(css(s.color))+`" d="`...)
		paths = append(g.appendSteps(paths, s), `"/>`...)
	}
	return panel{Title: title, Legend: chart{series: all}.Legend(), Paths: template.HTML(paths)}
}

func (g *gallery) appendSteps(path []byte, s series) []byte {
	size := g.data.Size()
	var lastX, lastY int64
	started, stride := false, 1
	if s.shape == dots {
		stride = int(math.Ceil((g.to - g.from) / (s.x[1] - s.x[0]) / mostDots))
	}
	for n, theta := range s.x {
		if theta < g.from || theta > g.to || n%stride != 0 || !drawable(s.y[n]) {
			continue
		}
		x := int64(math.Round(panelResolution * (float64(g.data.Min.X) + float64(size.X)*(theta-g.from)/(g.to-g.from))))
		y := int64(math.Round(panelResolution * (panelHeight - float64(g.data.Min.Y) - float64(size.Y)*s.y[n])))
		separator := byte(' ') // after a move, further pairs draw lines
		if !started || s.shape == dots {
			separator = 'm'
		}
		path = strconv.AppendInt(append(path, separator), x-lastX, 10)
		if y >= lastY { // a minus sign separates too
			path = append(path, ' ')
		}
		path = strconv.AppendInt(path, y-lastY, 10)
		if s.shape == dots {
			path = append(path, "h0"...) // a line of no length with round ends
		}
		lastX, lastY, started = x, y, true
	}
	return path
}

// size returns about how many bytes the card adds to the page.
func (c card) size() int {
	size := 100 + len(c.Name) + len(c.About)
	for _, panel := range c.Panels {
		size += 100 + len(panel.Paths) + 70*len(panel.Legend)
	}
	return size
}
