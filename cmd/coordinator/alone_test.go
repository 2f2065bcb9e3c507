package main

import (
	"strings"
	"testing"

	"github.com/thetagrid/thetagrid/internal/proctest"
)

// The other examinee alone answers the steep item, which calls for a finer grid.
func TestScoresDoNotDependOnWhoElseIsInTheFile(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	writeFile(t, folder, "items.csv", "item,model,D,a,b\nq1,2pl,1,1,0\nq2,2pl,1,1.2,-1\nq3,2pl,1,5,1\n")
	writeFile(t, folder, "alone.csv", "id,q1,q2\nann,1,0\n")
	writeFile(t, folder, "both.csv", "id,q1,q2,q3\nann,1,0,\nbo,1,1,0\n")
	scores := func(name string) string {
		proctest.Start(t, folder, "coordinator", "score", name+".csv", "--id", "id", "--items", "items.csv",
			"--set", "scores.plausible_values=3", "--output", name).Succeed()
		return readFile(t, folder, name, "scores.csv")
	}
	if alone, both := scores("alone"), scores("both"); !strings.HasPrefix(both, alone) {
		t.Errorf("alone:\n%swith another:\n%s", alone, both)
	}
}
