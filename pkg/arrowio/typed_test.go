package arrowio_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/thetagrid/thetagrid/pkg/arrowio"
)

// randomBatch draws columns of several types, with runs and gaps of all lengths. Some
// have the gaps of the one before, as in a booklet, throughout or up to a row.
func randomBatch(t testing.TB, random *rand.Rand, rows int) (arrow.RecordBatch, grid) {
	kinds := []arrow.DataType{
		arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64, arrow.PrimitiveTypes.Float64,
		arrow.BinaryTypes.String, arrow.FixedWidthTypes.Boolean,
	}
	want := make(grid, rows+1)
	var fields []arrow.Field
	var columns []arrow.Array
	for n := range 10 {
		kind, builder := kinds[n%len(kinds)], array.NewBuilder(memory.DefaultAllocator, kinds[n%len(kinds)])
		values := []int{1, 2, 2, 3, 5, 17, 100, 250, 5000}[random.IntN(9)]
		missing, change := []float64{0, 0, 0.1, 0.9, 1}[random.IntN(5)], []float64{1, 0.1, 0.002}[random.IntN(3)]
		alikeUntil := []int{0, rows, random.IntN(rows)}[random.IntN(3)] * min(n, 1)
		fields = append(fields, arrow.Field{Name: fmt.Sprint("c", n), Type: kind, Nullable: missing > 0 || n%2 == 0 || alikeUntil > 0})
		want[0] = append(want[0], fields[n].Name)
		value, null := 0, false
		for row := range rows {
			if row == 0 || random.Float64() < change {
				value, null = random.IntN(values), random.Float64() < missing
			}
			if row < alikeUntil {
				null = columns[n-1].IsNull(row)
			}
			want[row+1] = append(want[row+1], appendValue(t, builder, value, null))
		}
		columns = append(columns, builder.NewArray())
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, int64(rows)), want
}

// appendValue adds a cell to the builder, and returns how it should be read.
func appendValue(t testing.TB, builder array.Builder, value int, null bool) string {
	text := strconv.Itoa(value - 1)
	if null {
		builder.AppendNull()
		return ""
	}
	switch builder := builder.(type) {
	case *array.BooleanBuilder:
		builder.Append(value%2 == 1)
		return []string{"FALSE", "TRUE"}[value%2]
	case *array.Float64Builder:
		if value == 2 {
			builder.Append(math.NaN())
			return ""
		}
	case *array.StringBuilder:
		text = []string{text, "a", " a ", " "}[max(0, min(value-1, 4))%4]
		builder.Append(text)
		return strings.TrimSpace(text)
	}
	if err := builder.AppendValueFromString(text); err != nil {
		t.Fatal(err)
	}
	return text
}

// parquetOf has arrow-go write a batch from randomBatch.
func parquetOf(t testing.TB, batch arrow.RecordBatch, groupRows int64, properties ...parquet.WriterProperty) string {
	var fields schema.FieldList
	for _, field := range batch.Schema().Fields() {
		repetition := map[bool]parquet.Repetition{false: parquet.Repetitions.Required, true: parquet.Repetitions.Optional}[field.Nullable]
		fields = append(fields, map[arrow.Type]func(string, parquet.Repetition, int32) *schema.PrimitiveNode{
			arrow.INT32: schema.NewInt32Node, arrow.INT64: schema.NewInt64Node, arrow.FLOAT64: schema.NewFloat64Node,
			arrow.STRING: schema.NewByteArrayNode, arrow.BOOL: schema.NewBooleanNode,
		}[field.Type.ID()](field.Name, repetition, -1))
	}
	var out bytes.Buffer
	root := schema.MustGroup(schema.NewGroupNode("schema", parquet.Repetitions.Required, fields, -1))
	writer := file.NewParquetWriter(&out, root, file.WithWriterProps(parquet.NewWriterProperties(properties...)))
	for from := int64(0); from < batch.NumRows(); from += groupRows {
		group, _ := writer.AppendRowGroupChecked()
		for _, column := range batch.NewSlice(from, min(from+groupRows, batch.NumRows())).Columns() {
			switch chunk, _ := group.NextColumn(); chunk := chunk.(type) {
			case *file.Int32ColumnChunkWriter:
				writeColumn(t, chunk.WriteBatch, column, column.(*array.Int32).Value)
			case *file.Int64ColumnChunkWriter:
				writeColumn(t, chunk.WriteBatch, column, column.(*array.Int64).Value)
			case *file.Float64ColumnChunkWriter:
				writeColumn(t, chunk.WriteBatch, column, column.(*array.Float64).Value)
			case *file.BooleanColumnChunkWriter:
				writeColumn(t, chunk.WriteBatch, column, column.(*array.Boolean).Value)
			case *file.ByteArrayColumnChunkWriter:
				writeColumn(t, chunk.WriteBatch, column, func(n int) parquet.ByteArray { return []byte(column.ValueStr(n)) })
			}
		}
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func writeColumn[T any](t testing.TB, write func([]T, []int16, []int16) (int64, error), column arrow.Array, value func(int) T) {
	values, levels := []T{}, make([]int16, column.Len())
	for n := range levels {
		if column.IsValid(n) {
			values, levels[n] = append(values, value(n)), 1
		}
	}
	if _, err := write(values, levels, nil); err != nil {
		t.Fatal(err)
	}
}

func arrowOf(t testing.TB, batch arrow.RecordBatch, batchRows int64, stream bool, options ...ipc.Option) string {
	var out bytes.Buffer
	options = append(options, ipc.WithSchema(batch.Schema()))
	var writer interface {
		Write(arrow.RecordBatch) error
		Close() error
	} = ipc.NewWriter(&out, options...)
	if !stream {
		writer, _ = ipc.NewFileWriter(&out, options...)
	}
	for from := int64(0); from < batch.NumRows(); from += batchRows {
		if err := writer.Write(batch.NewSlice(from, min(from+batchRows, batch.NumRows()))); err != nil {
			t.Fatal(err)
		}
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestParquetInAnyLayoutGivesItsCells(t *testing.T) {
	codecs, encodings := compress.Codecs, parquet.Encodings
	for trial := range 24 {
		random := rand.New(rand.NewPCG(uint64(trial), 0))
		batch, want := randomBatch(t, random, []int{1, 70, 5000, 21_000}[trial%4])
		properties := []parquet.WriterProperty{
			parquet.WithCompression([]compress.Compression{
				codecs.Snappy, codecs.Uncompressed, codecs.Zstd, codecs.Gzip, codecs.Lz4Raw, codecs.Snappy, codecs.Brotli,
			}[trial%7]),
			parquet.WithDataPageVersion([]parquet.DataPageVersion{parquet.DataPageV1, parquet.DataPageV2}[random.IntN(2)]),
			parquet.WithDataPageSize([]int64{300, 1 << 20}[random.IntN(2)]),
			parquet.WithDictionaryPageSizeLimit([]int64{500, 1 << 20}[random.IntN(2)]),
			parquet.WithBatchSize(333),
			parquet.WithDictionaryDefault(trial%3 > 0),
		}
		if trial%6 == 3 {
			for name, encoding := range map[string]parquet.Encoding{
				"c0": encodings.DeltaBinaryPacked, "c1": encodings.DeltaBinaryPacked, "c2": encodings.ByteStreamSplit,
				"c3": encodings.DeltaByteArray, "c4": encodings.RLE, "c8": encodings.DeltaLengthByteArray,
			} {
				properties = append(properties, parquet.WithEncodingFor(name, encoding))
			}
		}
		content := parquetOf(t, batch, []int64{3001, 1 << 20, 1 << 20}[random.IntN(3)], properties...)
		got := expect(t, storeOf(t, "r.parquet", content), arrowio.Options{}, want, "r.parquet")
		if last := len(got.places); got.places[last-1] != int64(last) {
			t.Errorf("row %d is seen as %d", last, got.places[last-1])
		}
	}
}

func TestArrowInAnyLayoutGivesItsCells(t *testing.T) {
	for trial := range 12 {
		random := rand.New(rand.NewPCG(uint64(trial), 1))
		batch, want := randomBatch(t, random, []int{3, 5000}[min(trial/2, 1)])
		options := [][]ipc.Option{nil, {ipc.WithLZ4()}, {ipc.WithZstd()}}[trial%3]
		content := arrowOf(t, batch, []int64{777, 1 << 20}[random.IntN(2)], trial%2 == 0, options...)
		expect(t, storeOf(t, "r", content), arrowio.Options{}, want, "r")
	}
}

func TestATypedFileCutShortAnywhereIsRefused(t *testing.T) {
	batch, _ := randomBatch(t, rand.New(rand.NewPCG(1, 1)), 20)
	for path, content := range map[string]string{
		"r.parquet": parquetOf(t, batch, 8), "r.arrow": arrowOf(t, batch, 8, false), "r.arrows": arrowOf(t, batch, 8, true),
	} {
		for size := 8; size < len(content); size += 8 {
			refused(t, refusal(t, path, content[:size], arrowio.Options{}), path, "cut short")
		}
	}
}

func TestOneRowGroupIsCutIntoEqualChunks(t *testing.T) {
	content, err := arrowio.Encode(arrowio.Parquet, []arrowio.Column{arrowio.IntColumn("n", make([]int, 100_000))})
	if err != nil {
		t.Fatal(err)
	}
	for scale, want := range map[int]int{0: 12_500, 4: 50_000} {
		reader := arrowio.NewReader(storeOf(t, "r.parquet", string(content)))
		data, err := reader.Open(t.Context(), []string{"r.parquet"}, arrowio.Options{ChunkScale: scale})
		if err != nil {
			t.Fatal(err)
		}
		for n, chunk := range data.Chunks {
			if chunk.Rows != want || chunk.First != int64(n*want) {
				t.Errorf("scale %d: chunk %d is %+v, want %d rows", scale, n, chunk, want)
			}
		}
	}
}

// A row group of 20 MB is fetched piece by piece, and never as a whole.
func TestAHugeRowGroupIsReadThroughWindows(t *testing.T) {
	builder, want := array.NewStringBuilder(memory.DefaultAllocator), grid{{"c0"}}
	for row := range 20_000 {
		want = append(want, []string{strings.Repeat(fmt.Sprintf("%05d", row), 200)})
		builder.Append(want[row+1][0])
	}
	fields := []arrow.Field{{Name: "c0", Type: arrow.BinaryTypes.String}}
	batch := array.NewRecordBatch(arrow.NewSchema(fields, nil), []arrow.Array{builder.NewArray()}, 20_000)
	store := &watched{Store: storeOf(t, "r", parquetOf(t, batch, 1<<20, parquet.WithDataPageSize(100_000), parquet.WithBatchSize(50)))}
	expect(t, store, arrowio.Options{}, want, "r")
	if store.largest > 2<<20 {
		t.Errorf("%d bytes were fetched at once", store.largest)
	}
}
