package main

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/thetagrid/thetagrid/internal/proctest"
)

// The pool knows nothing of its pretest items but their models and how they are answered.
const (
	pretestRows = `item,model,D,a,b,b1,b2,key,codes,use
new1,2pl,,,,,,,,pretest
new2,2pl,,,,,,C,,pretest
new3,ogive,,,,,,,,pretest
new4,graded,,,,,,,no|some|all,pretest
`
	pretestTruth = `item,model,D,a,b,b1,b2
new1,2pl,1,0.8,-1,,
new2,2pl,1,1.9,0.7,,
new3,ogive,,1.1,0.1,,
new4,graded,1,1.4,,-0.6,0.9
`
)

func TestPretestItemsAreRecoveredFromAdaptiveTests(t *testing.T) {
	t.Parallel()
	var rows, abilities strings.Builder
	for i := range 80 {
		fmt.Fprintf(&rows, "q%d,2pl,1,%g,%g,,\n", i, 1+float64(i%5)/4, float64(i-40)/16)
	}
	for n := range 60 {
		fmt.Fprintf(&abilities, "%.3f,", distuv.Normal{Mu: 0.4, Sigma: 1.2}.Quantile((float64(n)+0.5)/60))
	}
	folder := t.TempDir()
	writeFile(t, folder, "pool.csv", pretestRows+strings.ReplaceAll(rows.String(), "\n", ",,,score\n"))
	writeFile(t, folder, "truth.csv", pretestTruth+rows.String())
	writeFile(t, folder, "tests.yaml", "items: pool.csv\noutput: tests\nadaptive: {truth: truth.csv, pretest: 2, write_responses: true, replications: 200, abilities: ["+
		abilities.String()+"], designs: [{name: live, select: {randomesque: 3}, stop: {se: 0.4, max_items: 20}}]}\n")
	writeFile(t, folder, "job.yaml", "items: pool.csv\nmodel: {fix: given}\nscores: {estimators: []}\ndiagnostics: {enabled: false}\n"+
		"data: {files: [tests/responses-live.csv], layout: long, id: id, item: item, response: response}\n")
	proctest.Start(t, folder, "coordinator", "adaptive", "--config", "tests.yaml").Succeed()
	proctest.Start(t, folder, "coordinator", "calibrate", "--config", "job.yaml").Succeed()

	truth, found := readTable(t, folder, "truth.csv"), readTable(t, filepath.Join(folder, "results"), "items.csv")
	for cell := range strings.FieldsSeq("new1.a new1.b new2.a new2.b new3.a new3.b new4.a new4.b1 new4.b2") {
		name, parameter, _ := strings.Cut(cell, ".")
		got, se, want := number(found.rows[name][parameter]), number(found.rows[name]["se_"+parameter]), number(truth.rows[name][parameter])
		if !(math.Abs(got-want) < 3.5*se && se < 0.07) {
			t.Errorf("%s = %g ± %g, want %g", cell, got, se, want)
		}
	}
	if mean := number(readTable(t, filepath.Join(folder, "results"), "groups.csv").rows["all"]["mean"]); !(math.Abs(mean-0.4) < 0.02) {
		t.Errorf("the population's mean is %g, want 0.4", mean)
	}
}
