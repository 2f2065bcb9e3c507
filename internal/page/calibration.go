package page

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/thetagrid/thetagrid/internal/report"
	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/calibrate"
	"github.com/thetagrid/thetagrid/pkg/diagnose"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/link"
)

// A Calibration is what the calibrate command found.
type Calibration struct {
	Table     *bank.Table // as written, with all flags
	Groups    *bank.Groups
	Fit       *calibrate.Result
	Diagnosis *diagnose.Result // of the fit's items
	Examinees int64
	Tolerance float64
}

// rowsListed bounds the lists that grow with items × groups, or with pairs.
const rowsListed = 1000

var itemAxis = axis{label: "Items, in the order of the fit", whole: true}

// An entry is a row of the items table, with what the run knows of its item.
type entry struct {
	*bank.Row
	curves     item.Item            // zero if it was not in the fit
	statistics *diagnose.ItemResult // nil likewise
	card       int                  // from 1; 0: it has none
}

func (e *entry) name() cell { return cell{text: e.Name, card: e.card} }

// isJudged reports whether an item of the fit has enough answers for the lack of a flag to mean anything.
func (e *entry) isJudged() bool { return e.statistics.Answered >= diagnose.FewestAnswers }

// difficulty returns the item's b, the mean of its thresholds, or NaN.
func (e *entry) difficulty() float64 { return e.measure(difficulty) }

// slope returns the item's slope in logits, or NaN.
func (e *entry) slope() float64 { return e.measure(link.LogitSlope) }

func (e *entry) measure(of func(item.Item) float64) float64 {
	if it, has := e.Item(); has {
		return of(it)
	}
	return math.NaN()
}

// calibration is a Calibration, arranged for its sections.
type calibration struct {
	Calibration
	entries  []*entry // the table's rows that are not dropped
	fitted   []*entry // in the order of the fit
	mixed    bool     // its items follow more than one model
	from, to float64  // the abilities to show
}

// Calibrate returns the page of the calibrate command, with its own verdict.
func Calibrate(results Calibration) *Page {
	c := &calibration{Calibration: results}
	pooled := c.Fit.Pooled
	c.from, c.to = math.Floor(pooled.Mean-3*pooled.SD+0.4), math.Ceil(pooled.Mean+3*pooled.SD-0.4)
	if c.from >= c.to {
		c.from, c.to = c.to-1, c.from+1
	}
	byName := make(map[string]*entry, len(c.Table.Rows))
	for i := range c.Table.Rows {
		e := &entry{Row: &c.Table.Rows[i]}
		if byName[e.Name] = e; e.Use != bank.Drop {
			c.entries = append(c.entries, e)
		}
	}
	for i := range c.Diagnosis.Items {
		e := byName[c.Diagnosis.Items[i].Name]
		e.curves, e.statistics = c.Fit.Items[i], &c.Diagnosis.Items[i]
		c.fitted, c.mixed = append(c.fitted, e), c.mixed || e.curves.Model != c.Fit.Items[0].Model
	}
	curves := c.curvesSection() // first, since other sections link to its cards
	p := &Page{title: "Calibration report", Verdict: c.verdict(), alarm: !c.Fit.Converged, figures: c.figures()}
	p.add(c.flagsSection(), c.itemsSection(), c.testSection(), c.guessingSection(), c.groupsSection(),
		c.difSection(), c.driftSection(), c.dimensionsSection(), c.convergenceSection(), curves)
	return p
}

// count returns how many items have any of the flags that pass a test.
func (c *calibration) count(counts func(flag string) bool) (items int) {
	for _, e := range c.entries {
		if slices.ContainsFunc(e.Flags, counts) {
			items++
		}
	}
	return items
}

func (c *calibration) countFlag(flag diagnose.Flag) int {
	return c.count(func(own string) bool { return own == string(flag) })
}

// agreeing picks the words that agree with a count.
func agreeing(count int, one, several string) string {
	if count == 1 {
		return one
	}
	return several
}

// verdict answers whether it converged, which items need a look, and whether the scale has moved.
func (c *calibration) verdict() string {
	sentences := []string{"The calibration converged."}
	if !c.Fit.Converged {
		sentences[0] = "The calibration did not converge, so all that follows is provisional."
	}
	add := func(format string, arguments ...any) {
		sentences = append(sentences, fmt.Sprintf(format, arguments...))
	}
	switch flagged := c.count(needsLook); {
	case flagged > 0:
		add("%s of %s %s a look.", format(float64(flagged), 0), report.Count(len(c.entries), "item"), agreeing(flagged, "needs", "need"))
	case slices.ContainsFunc(c.fitted, (*entry).isJudged):
		add("No item needs a look.")
	default:
		add("The answers are too few to judge any item.")
	}
	if keys := c.countFlag(diagnose.CheckKey); keys > 0 {
		add("%s may be wrong.", report.Count(keys, "key"))
	}
	if idle := c.count(lacksAnswers); idle > 0 {
		add("%s had too few answers to be estimated.", report.Count(idle, "item"))
	}
	if anchors, drifted := len(c.anchors()), c.countFlag(diagnose.Drift); drifted > 0 {
		add("%d of %s %s drifted.", drifted, report.Count(max(anchors, drifted), "anchor"), agreeing(drifted, "has", "have"))
	} else if slices.ContainsFunc(c.anchors(), (*entry).isJudged) {
		add("No anchor has drifted.")
	}
	if dimensions := c.Diagnosis.Dimensions; dimensions != nil && dimensions.Unidimensional {
		add("The items measure one ability.")
	} else if dimensions != nil {
		add("The items seem to measure more than one ability.")
	}
	return strings.Join(sentences, " ")
}

func (c *calibration) figures() []figure {
	all := []figure{
		{format(float64(c.Examinees), 0), agreeing(int(c.Examinees), "examinee", "examinees")}, {format(float64(len(c.fitted)), 0), "items in the fit"},
		{format(float64(c.count(needsLook)), 0), "to look at"},
		{format(c.Diagnosis.Reliability, 2), "marginal reliability"}, {format(c.Diagnosis.Alpha, 2), "Cronbach's alpha"},
	}
	return slices.DeleteFunc(all, func(f figure) bool { return f.Value == "" })
}

func (c *calibration) convergenceSection() section {
	distance, likelihood := series{shape: line, color: blue}, series{shape: line, color: blue}
	for _, iteration := range c.Fit.Iterations {
		if !iteration.Rejected {
			distance.point(float64(iteration.Number), math.Log10(iteration.Distance))
			likelihood.point(float64(iteration.Number), iteration.LogLikelihood)
		}
	}
	tolerance := level(1, float64(len(c.Fit.Iterations)), math.Log10(c.Tolerance))
	tolerance.name = "tolerance"
	x := axis{label: "Iteration", whole: true}
	power := func(exponent float64) string { return "1e" + format(exponent, 0) }
	return section{Heading: "Convergence", Charts: []chart{
		{Title: "Distance from the maximum", x: x, y: axis{label: "Estimated distance", whole: true, ticks: power}, series: []series{tolerance, distance},
			Note: fmt.Sprintf("The fit has converged once the distance is below the tolerance. This one took %s.", report.Count(len(c.Fit.Iterations), "iteration"))},
		{Title: "Log-likelihood", x: x, y: axis{label: "Log-likelihood"}, series: []series{likelihood},
			Note: "The marginal log-likelihood, without priors. Steps that overshot and were taken back are left out."},
	}}
}
