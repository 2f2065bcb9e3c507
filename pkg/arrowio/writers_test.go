package arrowio_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// fixture returns a file that testdata/write.py had another program write.
func fixture(t testing.TB, name string) string {
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

var sameTable = strings.Fields(`
	pandas.parquet pandas-checksums.parquet pandas-v2.parquet pandas.arrow polars.parquet polars.arrow polars.arrows
	duckdb.parquet duckdb-v2.parquet pyarrow.arrows spark-snappy.parquet spark-lz4.parquet r.parquet r.arrow
	openpyxl.xlsx xlsxwriter.xlsx`)

func TestEveryWriterGivesTheSameCells(t *testing.T) {
	want := grid{
		{"id", "whole", "real", "flag", "option", "nothing"},
		{"007", "1", "1", "TRUE", "A", ""},
		{"Müller", "0", "", "FALSE", "", ""},
		{"学生", "", "0.1", "", "B", ""},
		{"a&b <c>", "1", "0", "TRUE", "A", ""},
	}
	for _, name := range sameTable {
		t.Run(name, func(t *testing.T) { expect(t, storage.New(), arrowio.Options{}, want, "testdata/"+name) })
	}
}

func TestEveryTypeIsSpelledOrRefused(t *testing.T) {
	spelled := []string{
		"-128", "4294967295", "18446744073709551615", "0.5", "1000000000000000", "-10.5", "2026-03-04", "05:06:07.5",
		"2026-03-04 05:06:07.5", "x", "y", "z", "ab", "00000000-0000-0000-0000-000000000001",
	}
	reader := arrowio.NewReader(storage.New())
	data, err := reader.Open(t.Context(), []string{"testdata/types.*"}, arrowio.Options{})
	if err != nil || len(data.Chunks) != 2 {
		t.Fatalf("got %+v, %v", data, err)
	}
	for chunk, file := range data.Files {
		if got, want := file.Columns[len(spelled):], []string{"list", "record", "bytes"}; !slices.Equal(got, want) {
			t.Fatalf("%s ends with the columns %q, want %q", file.Path, got, want)
		}
		for column, name := range file.Columns {
			batch, err := reader.Read(t.Context(), data, chunk, []arrowio.Want{{Column: column, Form: arrowio.AsText}})
			if column >= len(spelled) {
				refused(t, err, file.Path, name)
			} else if err != nil {
				t.Error(err)
			} else if text := batch.Cells[0].Text; string(text.Bytes) != spelled[column] || len(text.At(1)) > 0 {
				t.Errorf("%s: %s is %q, want %q", file.Path, name, text.Bytes, spelled[column])
			}
		}
	}
}

func TestPageChecksumsAreVerified(t *testing.T) {
	damaged := strings.Replace(fixture(t, "pandas-checksums.parquet"), "a&b", "a&c", 1)
	refused(t, refusal(t, "r.parquet", damaged, arrowio.Options{}), "r.parquet", `"id"`, "checksum")
}

func TestSheets(t *testing.T) {
	book := fixture(t, "sheets.xlsx")
	got := expect(t, storeOf(t, "r.xlsx", book), arrowio.Options{Sheet: "spring"}, grid{{"id", "q1"}, {"a", "1"}, {`two "lines"`, "0"}}, "r.xlsx")
	if want := []int64{2, 4}; !slices.Equal(got.places, want) {
		t.Errorf("the rows are seen as %v, want %v", got.places, want)
	}
	for sheet, says := range map[string][]string{
		"":        {"several sheets", `"Spring", "Formula"`, "data.sheet"},
		"Autumn":  {`"Autumn"`, `"Spring"`},
		"Formula": {"row 2", "formula"},
		"Stray":   {"row 3", `"note"`, "no name"},
	} {
		refused(t, refusal(t, "r.xlsx", book, arrowio.Options{Sheet: sheet}), says...)
	}
	refused(t, refusal(t, "r.xlsx", book[:len(book)/2], arrowio.Options{}), "cut short")
}
