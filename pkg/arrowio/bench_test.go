package arrowio_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/thetagrid/thetagrid/pkg/arrowio"
)

// responses draws 100,000 examinees, who each answer one block of the items.
func responses(items, blocks int) []arrowio.Column {
	const examinees = 100_000
	random := rand.New(rand.NewPCG(1, 1))
	ids, booklets := make([]string, examinees), make([][]int32, blocks)
	for j := range ids {
		block := random.IntN(blocks)
		ids[j], booklets[block] = fmt.Sprintf("p%08d", j), append(booklets[block], int32(j))
	}
	columns := []arrowio.Column{arrowio.StringColumn("id", ids)}
	for i := range items {
		codes, easiness := arrowio.Codes{Texts: []string{"0", "1"}, Rows: booklets[i%blocks]}, 0.15+0.7*random.Float64()
		for range codes.Rows {
			codes.Cells = append(codes.Cells, uint8(random.Float64()+easiness))
		}
		columns = append(columns, arrowio.CodeColumn(fmt.Sprint("q", i), codes, examinees))
	}
	return columns
}

// BenchmarkRead opens a file and reads all of it, on one goroutine.
func BenchmarkRead(b *testing.B) {
	for _, shape := range []struct{ items, blocks int }{{60, 1}, {400, 10}} {
		columns := responses(shape.items, shape.blocks)
		wants := []arrowio.Want{{Column: 0, Form: arrowio.AsText}}
		for i := range shape.items {
			wants = append(wants, arrowio.Want{Column: 1 + i, Form: arrowio.AsCodes})
		}
		for _, format := range []arrowio.Format{arrowio.Parquet, arrowio.CSV} {
			b.Run(fmt.Sprintf("%s/%d", format, shape.items), func(b *testing.B) {
				content := encode(b, format, columns...)
				store := storeOf(b, "r", content)
				b.SetBytes(int64(len(content)))
				for b.Loop() {
					reader := arrowio.NewReader(store)
					data, err := reader.Open(b.Context(), []string{"r"}, arrowio.Options{})
					for chunk := 0; err == nil && chunk < len(data.Chunks); chunk++ {
						_, err = reader.Read(b.Context(), data, chunk, wants)
					}
					if err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func BenchmarkEncode(b *testing.B) {
	columns := responses(60, 1)
	for _, format := range []arrowio.Format{arrowio.Parquet, arrowio.CSV} {
		b.Run(string(format), func(b *testing.B) {
			for b.Loop() {
				encode(b, format, columns...)
			}
		})
	}
}
