package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/thetagrid/thetagrid/internal/proctest"
)

const (
	nights     = 30
	firstItems = 10 // the bank that the first night starts from
	inUse      = 10 // the old items of a night, besides its new one
)

func trueDifficulty(i int) float64 { return 0.6 + 1.2*math.Sin(float64(i)*2.4) }

// trueMean is the examinees' ability, which rises by more than an sd over the month.
func trueMean(night int) float64 { return 0.04 * float64(night) }

func trueItems(from, to int) string {
	table := "item,model,D,a,b\n"
	for i := from; i < to; i++ {
		table += fmt.Sprintf("q%d,2pl,1,%g,%g\n", i, 1.2+0.1*float64(i%7), trueDifficulty(i))
	}
	return table
}

// Every night retires an item and tries a new one, so that the last nights share
// no item with the first bank. Every seventh night has only a handful of examinees.
func TestThirtyNightsKeepTheScaleAndTheBank(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	writeFile(t, folder, "bank.csv", strings.Replace(strings.ReplaceAll(trueItems(0, firstItems), "\n", ",mine\n"), "mine", "note", 1))
	bank, next := "bank.csv", firstItems
	for night := 1; night <= nights; night++ {
		examinees, thin := 4000, night%7 == 0
		if thin {
			examinees = 5
		}
		drawn := drawSample(t, trueItems(next-inUse, next+1), examinees, trueMean(night), uint64(night))
		writeCSV(t, folder, "tonight.csv", append([][]string{drawn.items}, drawn.answers...))
		results := fmt.Sprint("night", night)
		proctest.Start(t, folder, "coordinator", "calibrate", "tonight.csv", "--model", "2pl", "--items", bank,
			"--set", "model.fix=given", "--set", "diagnostics.enabled=false", "--output", results).Succeed()

		after := readTable(t, folder, results, "items.csv")
		checkNothingLost(t, readTable(t, folder, bank), after)
		bank = results + "/items.csv"
		if thin {
			continue
		}
		mean, b := readTable(t, folder, results, "groups.csv").rows["all"]["mean"], after.rows[fmt.Sprint("q", next)]["b"]
		if !(math.Abs(number(mean)-trueMean(night)) < 0.1 && math.Abs(number(b)-trueDifficulty(next)) < 0.2) {
			t.Errorf("night %d: the mean is %s and the new b %s, want %.2f and %.2f", night, mean, b, trueMean(night), trueDifficulty(next))
		}
		next++
	}
}

// checkNothingLost checks that every cell of a calibrated row, but for its flags, is as it was.
func checkNothingLost(t *testing.T, before, after table) {
	t.Helper()
	for name, row := range before.rows {
		for _, column := range before.columns {
			switch {
			case after.rows[name] == nil || !slices.Contains(after.columns, column):
				t.Fatalf("the row %s or the column %s is lost", name, column)
			case row["b"] != "" && column != "flags" && after.rows[name][column] != row[column]:
				t.Errorf("%s of %s went from %q to %q", column, name, row[column], after.rows[name][column])
			}
		}
	}
}
