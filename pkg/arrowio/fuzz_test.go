package arrowio_test

import (
	"archive/zip"
	"bytes"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"

	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/problem"
)

// readOrRefuse fails unless a file reads the same in all forms, or is refused.
func readOrRefuse(t *testing.T, content string, options arrowio.Options) error {
	store := storeOf(t, "r", content)
	if data, err := arrowio.NewReader(store).Open(t.Context(), []string{"r"}, options); err == nil && data.Rows() > 100_000 {
		t.Skip("too long to compare")
	}
	_, err := read(t.Context(), store, options, "r")
	if err != nil && !problem.Is(err) {
		t.Fatal(err)
	}
	return err
}

func FuzzText(f *testing.F) {
	for _, seed := range []string{
		clean, gzipped(clean), "\ufeffTitle\r\n\r\n;id;w\r\n0;\"a\r\n\"\"b\";1,5\r\n;;\r\n", "q1\tq2\r1\t1\t0\r", "\xff\xfei\x00d\x00\n\x00",
	} {
		f.Add([]byte(seed), false)
	}
	f.Fuzz(func(t *testing.T, content []byte, numbered bool) {
		options := arrowio.Options{Numbered: numbered, Named: []string{"id"}}
		// Panics are caught for the sake of the libraries. The text reader has none.
		if err := readOrRefuse(t, string(content), options); err != nil && strings.Contains(err.Error(), "runtime error") && content[0] < 0x80 {
			t.Fatal(err)
		}
		if table, err := arrowio.ReadTable(t.Context(), storeOf(t, "r", string(content)), "r", options); err == nil {
			for row := range table.Rows {
				if _, err := table.Number(row, len(table.Columns)-1); err != nil && !problem.Is(err) {
					t.Fatal(err)
				}
			}
		}
	})
}

func fuzzFixtures(f *testing.F, extension string) {
	for _, name := range append(sameTable, "types.parquet", "types.arrow") {
		if strings.Contains(name, extension) {
			f.Add([]byte(fixture(f, name)))
		}
	}
	f.Fuzz(func(t *testing.T, content []byte) { _ = readOrRefuse(t, string(content), arrowio.Options{}) })
}

func FuzzParquet(f *testing.F) {
	batch, _ := randomBatch(f, rand.New(rand.NewPCG(2, 2)), 300)
	f.Add([]byte(parquetOf(f, batch, 200, parquet.WithStats(false))))
	fuzzFixtures(f, ".parquet")
}

func FuzzArrow(f *testing.F) { fuzzFixtures(f, ".arrow") }

// FuzzSheet changes the XML of a sheet, which a zip's checksums would shield.
func FuzzSheet(f *testing.F) {
	book := fixture(f, "xlsxwriter.xlsx")
	archive, err := zip.NewReader(strings.NewReader(book), int64(len(book)))
	if err != nil {
		f.Fatal(err)
	}
	const part = "xl/worksheets/sheet2.xml"
	sheet, _ := archive.Open(part)
	seed, _ := io.ReadAll(sheet)
	f.Add(seed)
	f.Add([]byte(`<x:row><x:c t='inlineStr'><x:is><x:t>a_x000A_</x:t><x:rPh><x:t>b</x:t></x:rPh></x:is></x:c></x:row><x:row/>`))
	f.Fuzz(func(t *testing.T, sheet []byte) {
		var out bytes.Buffer
		writer := zip.NewWriter(&out)
		for _, file := range archive.File {
			if file.Name != part {
				_ = writer.Copy(file)
			}
		}
		changed, _ := writer.CreateHeader(&zip.FileHeader{Name: part})
		_, _ = changed.Write(sheet)
		_ = writer.Close()
		if err := readOrRefuse(t, out.String(), arrowio.Options{}); err != nil && strings.Contains(err.Error(), "runtime error") {
			t.Fatal(err)
		}
	})
}
