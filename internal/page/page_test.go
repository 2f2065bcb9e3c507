package page

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/thetagrid/thetagrid/internal/output"
	"github.com/thetagrid/thetagrid/pkg/adaptive"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/item/itemtest"
	"github.com/thetagrid/thetagrid/pkg/link"
	"github.com/thetagrid/thetagrid/pkg/score"
)

// awkward are names that must stay text.
var awkward = []string{`<b>x</b>`, `"><img src=x>`, `</script>`, `=1+1`, `007`, `Müller &amp; 学生`}

func names(n int) []string {
	names := slices.Clone(awkward)
	for i := len(names); i < n; i++ {
		names = append(names, fmt.Sprintf("q%d", i+1))
	}
	return names[:n]
}

func mixed(n int, models ...item.Model) []item.Item {
	return itemtest.Mixed(rand.New(rand.NewPCG(1, 2)), n, models...)
}

func linkPage(n int) *Page {
	applied := link.Transformation{Slope: 1.2, Intercept: 0.4}
	l := Linking{Names: names(n), Method: link.Haebara, Found: map[link.Method]link.Transformation{link.Haebara: applied}}
	for i, it := range mixed(n, item.Models()...) {
		l.Pairs = append(l.Pairs, link.Pair{Source: it, Target: it.Rescaled(1.2, 0.4+float64(max(0, 3-i)))})
	}
	l.Residuals = l.Common.Residuals(applied)
	return Link(l)
}

func informationPage(abilities ...float64) *Page {
	var precision []score.Precision
	for _, theta := range abilities {
		precision = append(precision, score.PrecisionAt(mixed(3, item.Ogive), theta, 0))
	}
	return Information(abilities, precision)
}

func adaptivePage(designs int, abilities ...float64) *Page {
	var all []Design
	for n, name := range names(designs) {
		design := Design{Name: name, Exposure: []float64{0.1, 1, 0}}
		for _, theta := range abilities {
			design.Rows = append(design.Rows, adaptive.Row{Ability: theta,
				Bias: adaptive.Figure{Value: theta / float64(n+9), SE: 0.01}, RMSE: adaptive.Figure{Value: math.Inf(1), SE: math.NaN()}})
		}
		all = append(all, design)
	}
	return Adaptive(all)
}

func comparisonPage() *Page {
	var runs []Run
	for n, model := range []item.Model{item.ThreePL, item.PersonalGuessing, item.Nominal} {
		runs = append(runs, Run{Name: awkward[n], Fit: &output.Fit{AIC: float64(n)}, Table: invented(8+n, model).Table})
	}
	return Compare(runs)
}

func everyPage() map[string]*Page {
	pages := map[string]*Page{
		"calibrate": Calibrate(invented(24, item.Models()...)), "calibrate two nominal items": Calibrate(invented(2, item.Nominal)),
		"compare": comparisonPage(), "link": linkPage(24), "link by one item": linkPage(1),
		"adaptive": adaptivePage(10, 2, -2, 0), "adaptive at one ability": adaptivePage(1, 0),
		"information": informationPage(-100, -2, 0, 2, 100), "information at one ability": informationPage(100),
	}
	for _, p := range pages {
		p.Subject, p.Verdict, p.Warnings, p.Facts = awkward[0], awkward[1], awkward, [][]string{awkward[:2]}
	}
	return pages
}

func TestPagesAreRepeatableAndHoldNoNaN(t *testing.T) {
	again := everyPage()
	for name, p := range everyPage() {
		content := markup(t, p)
		if !bytes.Equal(content, markup(t, again[name])) {
			t.Errorf("%s differs between runs", name)
		}
		_, body, _ := strings.Cut(string(content), "<body>")
		for _, word := range append([]string{">NaN", " NaN", "NaN,", "Inf ", "+Inf", "%!", "ZgotmplZ"}, awkward[:3]...) {
			if strings.Contains(body, word) {
				t.Errorf("%s holds %q", name, word)
			}
		}
	}
}

func TestInBrowser(t *testing.T) {
	b := newBrowser(t)
	for name, p := range everyPage() {
		b.do(chromedp.Navigate(save(t, p)))
		if got := b.texts(".verdict"); !slices.Equal(got, awkward[1:2]) || len(b.texts("img")) > 0 || len(b.texts(".charts svg")) == 0 {
			t.Errorf("%s: the verdict is %q, or there is an image, or no chart", name, got)
		}
	}
}

func TestFormat(t *testing.T) {
	for x, want := range map[float64]string{-1234.567: "−1,234.57", -0.001: "0.00", math.Inf(-1): "−∞", math.NaN(): ""} {
		if got := format(x, 2); got != want {
			t.Errorf("format(%g) = %q, want %q", x, got, want)
		}
	}
}
