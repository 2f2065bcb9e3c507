package run

import (
	"context"
	"math"

	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/diagnose"
	"github.com/thetagrid/thetagrid/pkg/response"
)

const (
	statisticsFile = "statistics.csv"
	optionsFile    = "options.csv"
	curvesFile     = "curves.csv"
	difFile        = "dif.csv"

	statisticDecimals = 6
)

// diagnosisFiles names what writeDiagnosis writes.
func (r *run) diagnosisFiles() []string {
	if !r.job.Diagnostics.Enabled {
		return nil
	}
	return []string{statisticsFile, optionsFile, curvesFile, difFile, reportFile}
}

func (c *calibration) writeDiagnosis(ctx context.Context) error {
	items := c.itemResults()
	tables := [][]arrowio.Column{statisticsColumns(items), optionsColumns(items), curvesColumns(items, c.diagnosis.Abilities), difColumns(items)}
	for n, table := range tables {
		if err := c.writeTable(ctx, c.diagnosisFiles()[n], table...); err != nil {
			return err
		}
	}
	return nil
}

// itemResults lists all items that were answered, whether or not they were in the fit.
func (c *calibration) itemResults() (items []*diagnose.ItemResult) {
	fitted := map[string]*diagnose.ItemResult{}
	for i, it := range c.items {
		fitted[it.Name] = &c.diagnosis.Items[i]
	}
	for _, it := range c.book.Items {
		if result := fitted[it.Name]; result != nil {
			items = append(items, result)
		} else if it.Answered > 0 {
			items = append(items, countsAlone(it))
		}
	}
	return items
}

// countsAlone returns what is known of an item that could not be estimated.
func countsAlone(it response.Item) *diagnose.ItemResult {
	none, mass := math.NaN(), 0.0
	result := &diagnose.ItemResult{Name: it.Name, Answered: it.Answered,
		ItemRest: none, Infit: none, Outfit: none, RMSD: none, ThetaG: none, BelowThetaG: none, Displacement: none}
	for _, option := range it.Options {
		mass += option.Mass
	}
	for n, option := range diagnosedOptions(it) {
		share := it.Options[n].Mass / mass
		result.Mean += share * float64(option.Category)
		result.Options = append(result.Options, diagnose.OptionResult{Option: option, Share: share, ItemRest: none})
	}
	return result
}

// A sheet makes the columns of a table from its rows.
type sheet[Row any] []Row

func (s sheet[Row]) text(name string, of func(Row) string) arrowio.Column {
	return arrowio.StringColumn(name, mapped(s, of))
}

func (s sheet[Row]) count(name string, of func(Row) float64) arrowio.Column {
	return arrowio.IntColumn(name, mapped(s, func(row Row) int64 { return int64(of(row)) }))
}

func (s sheet[Row]) figure(name string, of func(Row) float64) arrowio.Column {
	return arrowio.FloatColumn(name, mapped(s, of), statisticDecimals)
}

func statisticsColumns(items []*diagnose.ItemResult) []arrowio.Column {
	type row = *diagnose.ItemResult
	s := sheet[row](items)
	return []arrowio.Column{
		s.text("item", func(r row) string { return r.Name }),
		s.count("answered", func(r row) float64 { return r.Answered }),
		s.figure("mean", func(r row) float64 { return r.Mean }),
		s.figure("item_rest", func(r row) float64 { return r.ItemRest }),
		s.figure("infit", func(r row) float64 { return r.Infit }),
		s.figure("outfit", func(r row) float64 { return r.Outfit }),
		s.figure("rmsd", func(r row) float64 { return r.RMSD }),
		s.figure("theta_g", func(r row) float64 { return r.ThetaG }),
		s.figure("below_theta_g", func(r row) float64 { return r.BelowThetaG }),
		s.text("distractors", func(r row) string { return string(r.Distractors) }),
		s.figure("displacement", func(r row) float64 { return r.Displacement }),
	}
}

func optionsColumns(items []*diagnose.ItemResult) []arrowio.Column {
	type row struct {
		item string
		*diagnose.OptionResult
	}
	var s sheet[row]
	for _, it := range items {
		for o := range it.Options {
			s = append(s, row{it.Name, &it.Options[o]})
		}
	}
	return []arrowio.Column{
		s.text("item", func(r row) string { return r.item }),
		s.text("code", func(r row) string { return r.Code }),
		s.count("count", func(r row) float64 { return r.Count }),
		s.figure("share", func(r row) float64 { return r.Share }),
		s.figure("item_rest", func(r row) float64 { return r.ItemRest }),
	}
}

func curvesColumns(items []*diagnose.ItemResult, abilities []float64) []arrowio.Column {
	var names, codes arrowio.Text
	var thetas, probabilities []float64
	for _, it := range items {
		for _, option := range it.Options {
			name, code := []byte(it.Name), []byte(option.Code)
			for k, probability := range option.Plausibility {
				if !math.IsNaN(probability) {
					names.Append(name)
					codes.Append(code)
					thetas, probabilities = append(thetas, abilities[k]), append(probabilities, probability)
				}
			}
		}
	}
	return []arrowio.Column{arrowio.TextColumn("item", names), arrowio.TextColumn("code", codes),
		arrowio.FloatColumn("theta", thetas, arrowio.Exact), arrowio.FloatColumn("probability", probabilities, statisticDecimals)}
}

func difColumns(items []*diagnose.ItemResult) []arrowio.Column {
	type row struct {
		item string
		*diagnose.DIF
	}
	var s sheet[row]
	for _, it := range items {
		for g := range it.DIF {
			s = append(s, row{it.Name, &it.DIF[g]})
		}
	}
	return []arrowio.Column{
		s.text("item", func(r row) string { return r.item }),
		s.text("by", func(r row) string { return r.By }),
		s.text("group", func(r row) string { return r.Group }),
		s.figure("mh_delta", func(r row) float64 { return r.Delta }),
		s.text("class", func(r row) string { return r.Class }),
		s.figure("rmsd", func(r row) float64 { return r.RMSD }),
		s.figure("smd", func(r row) float64 { return r.SMD }),
		s.figure("se", func(r row) float64 { return r.SE }),
		s.count("answered", func(r row) float64 { return r.Answered }),
		s.text("reference", func(r row) string { return r.Reference }),
	}
}
