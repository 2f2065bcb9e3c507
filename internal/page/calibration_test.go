package page

import (
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/calibrate"
	"github.com/thetagrid/thetagrid/pkg/diagnose"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
)

// invented returns results that fill every section of the report, at any size.
// Every tenth item is a drifted anchor with DIF.
func invented(n int, models ...item.Model) Calibration {
	abilities := floats.Span(make([]float64, 33), -4, 4)
	dimensions := &diagnose.Dimensions{Items: n, Eigenvalue: 4, Loadings: floats.Span(make([]float64, n), -0.5, 0.5)}
	c := Calibration{Table: &bank.Table{}, Groups: &bank.Groups{}, Examinees: 1000, Tolerance: 1e-5,
		Fit: &calibrate.Result{Converged: true, Pooled: grid.Standard, Iterations: []calibrate.Iteration{{Number: 1, LogLikelihood: -9}}},
		Diagnosis: &diagnose.Result{Limits: diagnose.UsualLimits(), Abilities: abilities, Alpha: math.NaN(), Reliability: 0.9,
			Dimensions: dimensions, CoreDimensions: dimensions, Pairs: []diagnose.Pair{{First: 0, Second: 1, Q3: 0.4}},
			Examinees: diagnose.Histogram{Abilities: []float64{-1, 1}, Mass: []float64{3, 4}, Guessing: []float64{0.25, 0.75}, Joint: [][]float64{{2, 1}, {4, 0}}}}}
	c.Fit.Items, c.Fit.Guessing = mixed(n, models...), grid.ChanceGuessing(4)
	for _, name := range awkward {
		c.Groups.Rows = append(c.Groups.Rows, bank.Group{Name: name, SD: bank.Estimate{Value: 1}})
	}
	for i, name := range names(n) {
		it := c.Fit.Items[i]
		row := bank.NewRow(name, it)
		s := diagnose.ItemResult{Name: name, Answered: float64(995 + i), ThetaG: math.NaN(), Displacement: math.NaN()}
		for x := range it.Categories {
			s.Fitted = append(s.Fitted, each(abilities, func(theta float64) float64 { return it.Probabilities(theta, 0.2)[x] }))
		}
		s.Observed, s.Mass = s.Fitted, slices.Repeat([]float64{30}, len(abilities))
		for x, code := range awkward[:5] {
			s.Options = append(s.Options, diagnose.OptionResult{Code: code, Key: x == 1, Share: 0.2, Plausibility: s.Fitted[x%2]})
		}
		if i%10 == 0 {
			row.Flags, s.Displacement = []string{"dif", "drift"}, 0.7
			s.Findings = []diagnose.Finding{{Flag: diagnose.HasDIF, Reason: awkward[1]}, {Flag: diagnose.Drift, Reason: awkward[2]}}
			s.DIF = []diagnose.DIF{{By: awkward[0], Group: awkward[1], Reference: awkward[2], Delta: -2, SMD: math.NaN(), Class: "C"}}
		}
		c.Table.Rows, c.Diagnosis.Items = append(c.Table.Rows, row), append(c.Diagnosis.Items, s)
	}
	c.Table.Rows = append(c.Table.Rows, bank.Row{Name: "unseen", Flags: []string{"no-responses"}}, bank.Row{Name: "dropped", Use: bank.Drop})
	return c
}

func TestVerdict(t *testing.T) {
	c := invented(12, item.TwoPL)
	c.Table.Rows[1].Flags = []string{"check-key"}
	want := "The calibration converged. 3 of 13 items need a look. 1 key may be wrong. 1 item had too few answers to be estimated. " +
		"2 of 2 anchors have drifted. The items seem to measure more than one ability."
	if got := Calibrate(c).Verdict; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	c.Fit.Converged = false
	if p := Calibrate(c); !p.alarm || !strings.HasPrefix(p.Verdict, "The calibration did not converge") {
		t.Errorf("got %q", p.Verdict)
	}
}

func TestAThinNightGetsNoCleanBill(t *testing.T) {
	c := invented(2, item.TwoPL)
	c.Diagnosis.Dimensions = nil
	for i := range c.Diagnosis.Items {
		c.Table.Rows[i].Flags, c.Diagnosis.Items[i].Answered = nil, 5
	}
	want := "The calibration converged. The answers are too few to judge any item. 1 item had too few answers to be estimated."
	if got := Calibrate(c).Verdict; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLargeBanksStayUnder20MB(t *testing.T) {
	for _, model := range []item.Model{item.ThreePL, item.Graded} {
		content := string(markup(t, Calibrate(invented(5000, model))))
		if cards := strings.Count(content, `<article id="item-`); len(content) > 20e6 || cards < 5000 {
			t.Errorf("%s: %d bytes, with the curves of %d items", model.Traits().Name, len(content), cards)
		}
	}
}

func TestSortingAndFiltering(t *testing.T) {
	const shown, cards, finding = "#item-table tbody td:first-child a", ".gallery h3", ".finding:first-of-type"
	b := newBrowser(t)
	b.do(chromedp.Navigate(save(t, Calibrate(invented(130, item.TwoPL)))))
	expect := func(step string, want []string) {
		t.Helper()
		if got, drawn := b.texts(shown), b.texts(cards); !slices.Equal(got, want) || !slices.EqualFunc(drawn, want, strings.HasPrefix) {
			t.Errorf("%s: the table has %q and the gallery %q, want %q", step, got, drawn, want)
		}
	}
	all := names(130)
	expect("at first", all[:100])
	b.do(chromedp.Click(finding+" summary"), chromedp.Click(finding+` a[href="#item-121"]`), chromedp.WaitVisible("#item-121 svg"))
	b.do(chromedp.Click("#item-table .controls button"))
	expect("showing all", all)

	b.do(chromedp.Click("#item-table th:nth-child(2) button"), chromedp.Click("#item-table th:nth-child(2) button"))
	slices.Reverse(all)
	expect("by falling answers, which pass 1,000", all)

	b.do(chromedp.SendKeys("#item-table input[type=search]", "Q11"))
	expect("filtered", append(all[11:21:21], "q11"))
	b.do(chromedp.Click("#item-table input[type=checkbox]"))
	expect("flagged only", []string{"q111", "q11"})

	b.do(chromedp.Click(finding+` a[href="#item-21"]`), chromedp.WaitVisible("#item-21 svg"))
	if got := b.texts(".gallery :target h3"); len(got) != 1 || !strings.HasPrefix(got[0], "q21") {
		t.Errorf("a link to a filtered item leads to %q", got)
	}
}

func BenchmarkCalibrate(b *testing.B) {
	for name, n := range map[string]int{"60": 60, "5000": 5000} {
		c := invented(n, item.ThreePL)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := Calibrate(c).Write(io.Discard); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkOpen5000 times a browser from the request to the laid-out page.
func BenchmarkOpen5000(b *testing.B) {
	p, browser := Calibrate(invented(5000, item.ThreePL)), newBrowser(b)
	address := save(b, p)
	browser.do(chromedp.Navigate("about:blank"))
	for b.Loop() {
		browser.do(chromedp.Navigate(address))
		browser.texts("footer")
	}
	b.ReportMetric(float64(len(markup(b, p)))/1e6, "MB")
}
