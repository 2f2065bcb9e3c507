package arrowio_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/parquet/file"

	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

func encode(t testing.TB, format arrowio.Format, columns ...arrowio.Column) string {
	content, err := arrowio.Encode(format, columns)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func ExampleEncode() {
	content, _ := arrowio.Encode(arrowio.CSV, []arrowio.Column{
		arrowio.StringColumn("id", []string{"007", "=1+1", "-5", `Lee, "Jo"`}),
		arrowio.IntColumn("answered", []int{5, 5, 0, 4}),
		arrowio.FloatColumn("mle", []float64{-0.12346, math.Inf(1), math.NaN(), -1e-9}, 4),
	})
	fmt.Print(string(content))
	// Output:
	// id,answered,mle
	// 007,5,-0.1235
	// '=1+1,5,Inf
	// -5,0,
	// "Lee, ""Jo""",4,0.0000
}

func ExampleReader() {
	ctx, store := context.Background(), storage.Memory()
	_ = storage.WriteFile(ctx, store, "r.csv", []byte("Spring session\n\nid;q1\nann;B\nbo;\ncy;A\n"))
	reader := arrowio.NewReader(store)
	data, _ := reader.Open(ctx, []string{"r.csv"}, arrowio.Options{})
	batch, _ := reader.Read(ctx, data, 0, []arrowio.Want{{Column: 1, Form: arrowio.AsCodes}})
	codes := batch.Cells[0].Codes
	for n, code := range codes.Cells {
		fmt.Println("line", batch.Places.Row(int(codes.Rows[n])), "has", codes.Texts[code])
	}
	// Output:
	// line 4 has B
	// line 6 has A
}

func TestTextAndNumbersComeBackAsWritten(t *testing.T) {
	texts := []string{"=1+1", "'=1+1", "'x", "@a", "+1", "-x", "007", "<b>", "a.b", "Müller", "学生", "a,b;c", "one\ntwo", `"`, "A|B"}
	random := rand.New(rand.NewPCG(3, 3))
	numbers := []float64{0, 1, math.Inf(-1), math.Inf(1), 1e300, 5e-324, 1 << 53, 1.234}
	for len(numbers) < len(texts) {
		numbers = append(numbers, random.NormFloat64()*math.Pow10(random.IntN(20)-10))
	}
	for _, format := range []arrowio.Format{arrowio.CSV, arrowio.Parquet} {
		content := encode(t, format, arrowio.StringColumn("=name", texts), arrowio.FloatColumn("a.b", numbers, arrowio.Exact))
		table, err := arrowio.ReadTable(t.Context(), storeOf(t, "t", content), "t", arrowio.Options{})
		if err != nil || !slices.Equal(table.Columns, []string{"=name", "a.b"}) || len(table.Rows) != len(texts) {
			t.Fatalf("%s: got %+v, %v", format, table, err)
		}
		for n, row := range table.Rows {
			if number, err := table.Number(n, 1); row[0] != texts[n] || number != numbers[n] || err != nil {
				t.Errorf("%s: got %q and %g (%v), want %q and %g", format, row[0], number, err, texts[n], numbers[n])
			}
		}
	}
}

func TestRoundingMatchesStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for decimals := range 8 {
		numbers := make([]float64, 500)
		for n := range numbers {
			numbers[n] = (1 + random.Float64()) * math.Pow10(random.IntN(8)-decimals) * float64(1-n%2*2)
		}
		for n, got := range strings.Fields(encode(t, arrowio.CSV, arrowio.FloatColumn("x", numbers, decimals)))[1:] {
			if want := strconv.FormatFloat(numbers[n], 'f', decimals, 64); got != want {
				t.Errorf("%v is written as %s, want %s", numbers[n], got, want)
			}
		}
	}
}

func TestPartsJoinIntoOneFile(t *testing.T) {
	part := func(format arrowio.Format, ids ...string) []byte {
		codes := func(texts ...string) arrowio.Codes {
			if len(ids) < 2 {
				return arrowio.Codes{Texts: texts}
			}
			return arrowio.Codes{Texts: texts, Cells: []uint8{1}, Rows: []int32{1}}
		}
		return []byte(encode(t, format, arrowio.StringColumn("id", ids),
			arrowio.CodeColumn("q1", codes("0", "1"), len(ids)), arrowio.CodeColumn("q2", codes("0", "01"), len(ids))))
	}
	for _, format := range []arrowio.Format{arrowio.CSV, arrowio.Parquet} {
		var out bytes.Buffer
		joiner := arrowio.NewJoiner(&out, format)
		for _, ids := range [][]string{nil, {"a", "b"}, nil, {"c"}, {"d", "e"}} {
			if err := joiner.Add(part(format, ids...)); err != nil {
				t.Fatal(err)
			}
		}
		if joiner.Add([]byte(encode(t, format, arrowio.IntColumn("other", []int{1})))) == nil {
			t.Errorf("%s: a part with other columns was joined", format)
		}
		if err := joiner.Close(); err != nil {
			t.Fatal(err)
		}
		expect(t, storeOf(t, "t", out.String()), arrowio.Options{}, gridOf("id,q1,q2 a,, b,1,01 c,, d,, e,1,01"), "t")
		if format != arrowio.Parquet {
			continue
		}
		reader, err := file.NewParquetReader(bytes.NewReader(out.Bytes()))
		if err != nil {
			t.Fatal(err)
		}
		q1, _ := reader.RowGroup(2).Column(1)
		values, levels := make([]int32, 2), make([]int16, 2)
		if _, _, err := q1.(*file.Int32ColumnChunkReader).ReadBatch(2, values, levels, nil); err != nil || values[0] != 1 || levels[0] != 0 {
			t.Errorf("arrow-go reads the values %v at the levels %v (%v), want a null and 1", values, levels, err)
		}
	}
}

func TestUnequalColumnsAreNotWritten(t *testing.T) {
	if _, err := arrowio.Encode(arrowio.CSV, []arrowio.Column{arrowio.IntColumn("a", []int{1}), arrowio.IntColumn("b", []int{})}); err == nil {
		t.Error("columns of 1 and 0 rows were written")
	}
}
