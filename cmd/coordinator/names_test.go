package main

import (
	"bytes"
	"fmt"
	"html"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// awkwardNames are texts that some program would run, count, parse or mangle.
var awkwardNames = []string{"=1+1", "007", "7", "<b>", "a.b", "Müller", "学生", "-x", `say "a, b"`, "1e3", "'tis", "'=q"}

// awkwardData returns answers in which items, groups and the first ids have awkward names.
func awkwardData() (wide, long [][]string, ids []string) {
	random := rand.New(rand.NewPCG(1, 2))
	wide, long = [][]string{append([]string{"id", "group"}, awkwardNames...)}, [][]string{{"id", "group", "item", "score"}}
	for j := range 1800 {
		id, group, theta := fmt.Sprint("p", j), awkwardNames[j%len(awkwardNames)], random.NormFloat64()
		if j < len(awkwardNames) {
			id = awkwardNames[j]
		}
		row := []string{id, group}
		for i, item := range awkwardNames {
			score := "0"
			if random.Float64() < 1/(1+math.Exp(float64(i-6)/5-1.3*theta)) {
				score = "1"
			}
			row, long = append(row, score), append(long, []string{id, group, item, score})
		}
		wide, ids = append(wide, row), append(ids, id)
	}
	return wide, long, ids
}

func TestNamesComeThroughEveryOutput(t *testing.T) {
	t.Chdir(t.TempDir())
	wide, long, ids := awkwardData()
	writeCSV(t, ".", "wide.csv", wide)
	writeCSV(t, ".", "long.csv", long)
	want := map[string][]string{"id": ids, "item": awkwardNames, "group": append(slices.Clone(awkwardNames), "all")}
	const common, asLong = " --id id --set data.group=group", " --set data.layout=long --set data.item=item --set data.response=score"
	for _, command := range []string{
		"calibrate wide.csv --model 2pl --output first" + common,
		"calibrate long.csv --items first/items.csv --set model.fix=given --set scores.format=parquet --output again" + common + asLong,
		"score wide.csv --items first/items.csv --set scores.prior=group --output scored" + common,
		"link --items again/items.csv --set link.to=first/items.csv --output linked",
	} {
		var said bytes.Buffer
		if code := execute(t.Context(), strings.Fields(command), &said, &said); code != 0 {
			t.Fatalf("%s: exit code %d\n%s", command, code, &said)
		}
	}
	outputs, _ := filepath.Glob("*/*.*")
	for _, path := range outputs {
		switch filepath.Ext(path) {
		case ".csv", ".parquet":
			checkNamesInTable(t, path, want)
		case ".html":
			checkNamesInPage(t, path)
		}
	}
	for _, path := range []string{"first/items.csv", "first/statistics.csv", "first/dif.csv", "again/scores.parquet", "scored/scores.csv", "linked/items.csv"} {
		if !slices.Contains(outputs, filepath.FromSlash(path)) {
			t.Errorf("%s was not written", path)
		}
	}
}

func checkNamesInTable(t *testing.T, path string, want map[string][]string) {
	table, err := arrowio.ReadTable(t.Context(), storage.New(), path, arrowio.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for at, column := range table.Columns {
		if want[column] == nil {
			continue
		}
		found := map[string]bool{"7": column == "group" && filepath.Base(path) == "dif.csv"} // the reference has no row
		for _, row := range table.Rows {
			if found[row[at]] = true; !slices.Contains(want[column], row[at]) {
				t.Fatalf("%s, column %s: found %q", path, column, row[at])
			}
		}
		for _, name := range awkwardNames {
			if !found[name] {
				t.Errorf("%s, column %s: %q is missing", path, column, name)
			}
		}
	}
	if text, _ := os.ReadFile(path); filepath.Ext(path) == ".csv" && (bytes.Contains(text, []byte("\n=")) || bytes.Contains(text, []byte(",="))) {
		t.Errorf("%s has a cell that a spreadsheet would run", path)
	}
}

func checkNamesInPage(t *testing.T, path string) {
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range awkwardNames {
		if !strings.Contains(html.UnescapeString(string(page)), name) {
			t.Errorf("%s lacks %q", path, name)
		}
	}
	if bytes.Count(page, []byte("<b>")) != bytes.Count(page, []byte("</b>")) {
		t.Errorf("%s has a name as markup", path)
	}
}
