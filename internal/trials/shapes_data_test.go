//go:build unix

package trials

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/csv"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/thetagrid/thetagrid/internal/proctest"
	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item/itemtest"
	"github.com/thetagrid/thetagrid/pkg/simulate"
)

const examineesPerFile = 100_000

func itemName(i int) string { return "q" + strconv.Itoa(i) }

// writeJob writes a shape's job, items table and data, and returns the number of answers.
func (s shape) writeJob(b *testing.B, folder string) (answers int) {
	random := rand.New(rand.NewPCG(9, 9))
	truth := simulate.Design{Items: itemtest.Mixed(random, s.items, s.model), Guessing: grid.ChanceGuessing(5), Seed: 9}
	var table bank.Table
	for i, it := range truth.Items {
		truth.Items[i] = it.Rescaled(1, 0.7*random.NormFloat64())
		row := bank.NewRow(itemName(i), truth.Items[i])
		if row.Fixed = s.anchors && (i%3 == 0 || s.design == adaptive); !s.anchors {
			row.Parameters = nil
		}
		table.Rows = append(table.Rows, row)
	}
	var text bytes.Buffer
	if err := errors.Join(table.Write(&text), os.Mkdir(filepath.Join(folder, "answers"), 0o777)); err != nil {
		b.Fatal(err)
	}
	write(b, filepath.Join(folder, "items.csv"), text.String())
	write(b, filepath.Join(folder, "job.yaml"), s.job())
	if s.design == adaptive {
		usage(b, proctest.Start(b, folder, "coordinator", "adaptive", "--config", "job.yaml", "--output", "log", "--set", "adaptive.write_responses=true"))
		return 30 * s.examinees
	}
	s.assign(&truth, random)
	for first := 0; first < s.examinees; first += examineesPerFile {
		shard := truth.DrawPart(first, min(examineesPerFile, s.examinees-first)).Shard
		for _, column := range shard.Columns {
			answers += len(column.Categories)
		}
		data, err := encode(s.format, s.columns(shard, first, random))
		if err != nil {
			b.Fatal(err)
		}
		write(b, filepath.Join(folder, "answers", fmt.Sprint(first, ".", s.format)), string(data))
	}
	return answers
}

// assign says who is in which group, and gets which items.
func (s shape) assign(truth *simulate.Design, random *rand.Rand) {
	for g := range s.groups {
		truth.Populations = append(truth.Populations, grid.Normal{Mean: math.Sin(float64(g)), SD: 1 + math.Sin(float64(3*g))/4})
	}
	blocks := slices.Collect(slices.Chunk(random.Perm(s.items), 20))
	switch s.design {
	case holes:
		truth.Missing = 0.1
	case booklets:
		for n := range 2 * len(blocks) {
			truth.Booklets = append(truth.Booklets, slices.Concat(blocks[n/2], blocks[(n/2+1+n%2*6)%len(blocks)]))
		}
	case scattered:
		for range s.examinees {
			var own []int
			for len(own) < 30 {
				if i := random.IntN(s.items); !slices.Contains(own, i) {
					own = append(own, i)
				}
			}
			truth.Booklets = append(truth.Booklets, own)
		}
	}
}

// columns lays out a shard whose first examinee has that number.
func (s shape) columns(shard *answer.Shard, first int, random *rand.Rand) []arrowio.Column {
	var ids, groups, items, responses []string
	var weights []float64
	var scores []int
	answers := shard.ByExaminee()
	for j := range shard.Examinees {
		id, rows, weight := fmt.Sprintf("p%08d", first+j), 1, random.ExpFloat64()
		var characters []byte
		for _, a := range answers.Of(j) {
			if characters = append(characters, '0'+a.Category); s.layout == "long" {
				items, scores, rows = append(items, itemName(int(a.Item))), append(scores, int(a.Category)), len(characters)
			}
		}
		for range rows {
			ids, groups, weights = append(ids, id), append(groups, strconv.Itoa(shard.GroupOf(j))), append(weights, weight)
		}
		responses = append(responses, string(characters))
	}
	columns := []arrowio.Column{arrowio.StringColumn("id", ids)}
	if s.groups > 1 {
		columns = append(columns, arrowio.StringColumn("group", groups))
	}
	if s.weights {
		columns = append(columns, arrowio.FloatColumn("weight", weights, 4))
	}
	switch s.layout {
	case "long":
		return append(columns, arrowio.StringColumn("item", items), arrowio.IntColumn("response", scores))
	case "strings":
		return append(columns, arrowio.StringColumn("response", responses))
	}
	for _, c := range shard.Columns {
		codes := arrowio.Codes{Texts: strings.Fields("0 1 2 3 4"), Cells: c.Categories, Rows: c.Rows}
		columns = append(columns, arrowio.CodeColumn(itemName(c.Item), codes, shard.Examinees))
	}
	return columns
}

func encode(format string, columns []arrowio.Column) ([]byte, error) {
	if format == "parquet" {
		return arrowio.Encode(arrowio.Parquet, columns)
	}
	data, err := arrowio.Encode(arrowio.CSV, columns)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	switch format {
	case "csv.gz":
		w := gzip.NewWriter(&out)
		_, err = w.Write(data)
		err = errors.Join(err, w.Close())
	case "arrow":
		err = csvToArrow(&out, data)
	case "xlsx":
		err = csvToWorkbook(&out, string(data))
	default:
		return data, nil
	}
	return out.Bytes(), err
}

func csvToArrow(out *bytes.Buffer, data []byte) error {
	batches := csv.NewInferringReader(bytes.NewReader(data), csv.WithHeader(true), csv.WithChunk(-1))
	if !batches.Next() {
		return batches.Err()
	}
	w, err := ipc.NewFileWriter(out, ipc.WithSchema(batches.Schema()))
	if err != nil {
		return err
	}
	return errors.Join(w.Write(batches.RecordBatch()), w.Close())
}

func csvToWorkbook(out *bytes.Buffer, text string) error {
	var sheet strings.Builder
	for line := range strings.Lines(text) {
		sheet.WriteString("<row>")
		for cell := range strings.SplitSeq(strings.TrimSpace(line), ",") {
			if len(cell) == 1 {
				fmt.Fprintf(&sheet, "<c><v>%s</v></c>", cell)
			} else {
				fmt.Fprintf(&sheet, `<c t="inlineStr"><is><t>%s</t></is></c>`, cell)
			}
		}
		sheet.WriteString("</row>")
	}
	const kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	relation := `<Relationships><Relationship Id="r1" Type="` + kinds + `/%s" Target="%s"/></Relationships>`
	w := zip.NewWriter(out)
	for _, part := range [][2]string{
		{"_rels/.rels", fmt.Sprintf(relation, "officeDocument", "xl/workbook.xml")},
		{"xl/_rels/workbook.xml.rels", fmt.Sprintf(relation, "worksheet", "sheet.xml")},
		{"xl/workbook.xml", `<workbook xmlns:r="` + kinds + `"><sheets><sheet name="answers" r:id="r1"/></sheets></workbook>`},
		{"xl/sheet.xml", "<worksheet><sheetData>" + sheet.String() + "</sheetData></worksheet>"},
	} {
		file, err := w.Create(part[0])
		if err == nil {
			_, err = file.Write([]byte(part[1]))
		}
		if err != nil {
			return err
		}
	}
	return w.Close()
}
