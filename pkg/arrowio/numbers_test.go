package arrowio_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/thetagrid/thetagrid/pkg/arrowio"
)

func numbersOf(t *testing.T, delimiter string, cells ...string) ([]float64, error) {
	content := "id" + delimiter + "w\n"
	for n, cell := range cells {
		content += fmt.Sprintf("p%d%s\"%s\"\n", n, delimiter, cell)
	}
	reader := arrowio.NewReader(storeOf(t, "r.csv", content))
	data, err := reader.Open(t.Context(), []string{"r.csv"}, arrowio.Options{})
	if err != nil {
		t.Fatal(err)
	}
	batch, err := reader.Read(t.Context(), data, 0, []arrowio.Want{{Column: 1, Form: arrowio.AsNumbers}})
	if err != nil {
		return nil, err
	}
	return batch.Cells[0].Numbers, nil
}

func TestNumbersInAnyLocale(t *testing.T) {
	for _, c := range []struct{ delimiter, cells, want string }{
		{",", "1.5/ 2 /1e-3//NA/./+4/−2.5/1.234", "[1.5 2 0.001 NaN NaN NaN 4 -2.5 1.234]"},
		{";", "1,5/2/1,234/1,5E-03", "[1.5 2 1.234 0.0015]"},
		{";", "1,234/2,000", "[1.234 2]"},
		{";", "1.234/0.5", "[1.234 0.5]"},
		{";", "1.234,5/1 234,5/1.234.567", "[1234.5 1234.5 1.234567e+06]"},
		{",", "0,5/1,234", "[0.5 1.234]"},
		{",", "1,234.5/1'234.5/1,234,567/2.125", "[1234.5 1234.5 1.234567e+06 2.125]"},
	} {
		if got, err := numbersOf(t, c.delimiter, strings.Split(c.cells, "/")...); fmt.Sprint(got) != c.want {
			t.Errorf("%s gives %v (%v), want %s", c.cells, got, err, c.want)
		}
	}
}

func TestDoubtfulNumbersAreRefused(t *testing.T) {
	for _, c := range []struct{ delimiter, cells, says string }{
		{",", "12/1,234", "thousands"},
		{"\t", "12/1,234", "thousands"},
		{";", "0,5/1.234", "thousands"},
		{";", "0.5/1,234", "thousands"},
		{";", "987/1.234", "thousands"},
		{",", "1/heavy", `"heavy"`},
		{",", "1/0x10", "not a number"},
		{",", "1/1,2,3", "not a number"},
	} {
		_, err := numbersOf(t, c.delimiter, strings.Split(c.cells, "/")...)
		refused(t, err, `r.csv, row 3, column "w"`, c.says)
	}
}

func TestATableTakesItsDecimalMarkFromAnyColumn(t *testing.T) {
	store := storeOf(t, "t.tsv", "Bank\nitem\ta\tb\nq1\t1,234\t-0,5\nq2\tsteep\t\n")
	table, err := arrowio.ReadTable(t.Context(), store, "t.tsv", arrowio.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if a, err := table.Number(0, 1); a != 1.234 {
		t.Errorf("got %g (%v), want 1.234", a, err)
	}
	_, err = table.Number(1, 1)
	refused(t, err, `t.tsv, row 4, column "a"`, "steep")
}
