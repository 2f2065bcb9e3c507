package page

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/thetagrid/thetagrid/pkg/diagnose"
)

// galleryBytes bounds the cards' markup, so that any bank's report can be mailed and opened.
const galleryBytes = 14 << 20

func (c *calibration) curvesSection() section {
	g := newGallery(itemsTable, c.from, c.to)
	size, left := 0, 0
	for _, flagged := range []bool{true, false} { // flagged items have the first claim on the room
		for n, e := range c.entries {
			if e.statistics == nil || len(e.Flags) > 0 != flagged {
				continue
			}
			if size > galleryBytes {
				left++
				continue
			}
			e.card = n + 1
			g.Cards = append(g.Cards, c.card(g, e))
			size += g.Cards[len(g.Cards)-1].size()
		}
	}
	slices.SortFunc(g.Cards, func(a, b card) int { return a.Number - b.Number })
	s := section{Heading: "Item curves", Gallery: g, Text: []string{
		"Probability against ability θ, for the items that the table of items shows, in its order. Lines are the fitted model, " +
			"and dots the observed shares, where enough examinees lie."}}
	if g.Paired() {
		s.Text[0] += " The options' curves assume no model: they rest on the ability that the other items show. The key should rise, and the distractors fall."
	}
	if left > 0 {
		s.Text = append(s.Text, fmt.Sprintf("To keep this file small, %s items are not drawn; curves.csv has them all.", format(float64(left), 0)))
	}
	return s
}

func (c *calibration) card(g *gallery, e *entry) card {
	abilities, s := c.Diagnosis.Abilities, e.statistics
	var fit []series
	for x := range s.Fitted {
		if len(s.Fitted) == 2 && x == 0 {
			continue
		}
		curve := series{shape: line, color: blue, x: abilities, y: s.Fitted[x]}
		if len(s.Fitted) > 2 {
			curve.name, curve.color = e.categoryName(x), nthColor(x)
		}
		fit = append(fit, curve, series{shape: dots, color: curve.color, x: abilities, y: whereKnown(s.Observed[x], s.Mass)})
	}
	drawn := card{Number: e.card, Name: e.Name, About: e.parameters(), Flags: cell{flags: e.Flags}, Panels: []panel{g.panel("", fit)}}
	if c.mixed {
		drawn.About = e.Model + ": " + drawn.About
	}
	if options := optionCurves(abilities, s); len(options) > len(s.Fitted) {
		drawn.Panels[0].Title = "Fit"
		drawn.Panels = append(drawn.Panels, g.panel("Options", options))
	}
	return drawn
}

// whereKnown blanks out observed shares that rest on so few examinees that they are noise.
func whereKnown(shares, mass []float64) []float64 {
	const examinees = 4
	shares, least := slices.Clone(shares), min(examinees, slices.Max(mass)/4)
	for k := range shares {
		if mass[k] < least {
			shares[k] = math.NaN()
		}
	}
	return shares
}

func (e *entry) categoryName(x int) string {
	if len(e.Codes) == len(e.statistics.Fitted) {
		return strings.Join(e.Codes[x], "+")
	}
	return strconv.Itoa(x)
}

// optionCurves draws the keys and the most chosen other options, a colour each.
func optionCurves(abilities []float64, s *diagnose.ItemResult) []series {
	options, least := s.Options, 0.0
	if len(options) > len(palette) {
		shares := each(options, func(o diagnose.OptionResult) float64 { return o.Share })
		least = slices.Sorted(slices.Values(shares))[len(shares)-len(palette)]
	}
	var curves []series
	for n, option := range options {
		name := cmp.Or(shortened(option.Code), "blank")
		curve := series{shape: line, color: palette[1+n%(len(palette)-1)], x: abilities, y: whereKnown(option.Plausibility, s.Mass)}
		switch {
		case option.Key:
			curve.shape, curve.color, name = heavy, blue, name+" (key)"
		case option.Share <= least:
			continue
		case option.Omitted:
			curve.shape, curve.color, name = dashed, grey, "omitted"
		}
		curve.name = name + ": " + percent(option.Share)
		curves = append(curves, curve)
	}
	return curves
}
