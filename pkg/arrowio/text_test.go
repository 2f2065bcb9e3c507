package arrowio_test

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/thetagrid/thetagrid/pkg/arrowio"
)

const clean = "id,q1,q2,q3\n007,1,0,\nMüller,0,NA,1\n=1+1,1,1,0\n"

func gzipped(text string) string {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func encoded(e encoding.Encoding, text string) string {
	text, _ = e.NewEncoder().String(text)
	return text
}

func TestTextAsPeopleSaveItReadsLikeCleanText(t *testing.T) {
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	indexed := func(name string, first int) string {
		lines := strings.SplitAfter(clean, "\n")
		return fmt.Sprintf("%s%s%d,%s%d,%s%d,%s", name, lines[0], first, lines[1], first+1, lines[2], first+2, lines[3])
	}
	for name, content := range map[string]string{
		"clean":                    clean,
		"semicolons":               with(",", ";"),
		"tabs":                     with(",", "\t"),
		"bars":                     with(",", "|"),
		"CR LF":                    with("\n", "\r\n"),
		"CR":                       with("\n", "\r"),
		"CR CR LF":                 with("\n", "\r\r\n"),
		"no last line end":         strings.TrimSuffix(clean, "\n"),
		"DOS end of file":          clean + "\x1a",
		"byte order mark":          "\ufeff" + clean,
		"UTF-16 from Excel":        encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), with(",", "\t", "\n", "\r\n")),
		"UTF-16 big-endian":        encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), clean),
		"gzip":                     gzipped("\ufeff" + clean),
		"gzip in two members":      gzipped(clean[:20]) + gzipped(clean[20:]),
		"title":                    "Spring session\n\n" + clean,
		"padded title":             "Spring session,,,\n,,,\n" + clean,
		"title with commas":        "Spring, 2026; grade 4\n" + with(",", ";"),
		"title with quotes":        "\"Spring\" session\n" + clean,
		"notes in pairs":           "Exported:,today,,\nBy:,someone,,\n" + clean,
		"comments":                 "# one, two\n# three\n" + clean,
		"Excel's sep line":         "sep=;\n" + with(",", ";"),
		"blank lines":              "\n" + with("\n", "\n \n") + "\n\n",
		"rows of empty cells":      with("\n", "\n,,,\n"),
		"trailing empty columns":   with("\n", ",,\n"),
		"delimiter after the data": strings.Replace(with("\n", ",\n"), "q3,", "q3", 1),
		"delimiter after the head": with("q3", "q3,"),
		"empty column between":     with("id,", "id,,", "007,", "007,,", "er,", "er,,", "+1,", "+1,,"),
		"empty first column":       "," + strings.TrimSuffix(with("\n", "\n,"), ","),
		"spaces":                   with(",", " ,  ", "\n", "\u00a0\n"),
		"invisible marks":          with("q1", "\u200bq1", "007", "\ufeff007"),
		"all quoted":               `"` + strings.TrimSuffix(with(",", `", "`, "\n", "\"\r\n\""), `"`),
		"pandas index":             indexed(",", 0),
		"pandas index, read back":  indexed("Unnamed: 0,", 0),
		"R's write.csv":            indexed(`"",`, 1),
		"R's write.table":          indexed("", 1),
	} {
		t.Run(name, func(t *testing.T) {
			store := storeOf(t, "r.txt", content)
			expect(t, store, arrowio.Options{}, gridOf(clean), "r.txt")
			expect(t, store, arrowio.Options{Named: []string{"ID"}}, gridOf(clean), "r.txt")
		})
	}
}

func TestTheDelimiterIsNotTakenFromCells(t *testing.T) {
	for content, want := range map[string]grid{
		"item,codes\nq1,1|2|3|4\nq2,1|2|3|4\n": {{"item", "codes"}, {"q1", "1|2|3|4"}, {"q2", "1|2|3|4"}},
		"id;a;b\nx;1,5;0,2\ny;2,5;1,0\n":       {{"id", "a", "b"}, {"x", "1,5", "0,2"}, {"y", "2,5", "1,0"}},
		"id;q, one\nx;1,0\ny;0,0\n":            {{"id", "q, one"}, {"x", "1,0"}, {"y", "0,0"}},
		"answers\n0101\n1100\n":                {{"answers"}, {"0101"}, {"1100"}},
		"id,size\nx,5\" disk\ny,3\n":           {{"id", "size"}, {"x", "5\" disk"}, {"y", "3"}},
	} {
		expect(t, storeOf(t, "r.csv", content), arrowio.Options{Named: want[0][:1]}, want, "r.csv")
	}
}

func TestEncodingIsNamedAndNeverGuessed(t *testing.T) {
	windows, options := encoded(charmap.Windows1252, clean), arrowio.Options{Encoding: "Windows-1252"}
	expect(t, storeOf(t, "r.csv", windows), options, gridOf(clean), "r.csv")
	expect(t, storeOf(t, "r.csv", gzipped(windows)), options, gridOf(clean), "r.csv")
	expect(t, storeOf(t, "r.csv", "\ufeff"+clean), options, gridOf(clean), "r.csv")
	refused(t, refusal(t, "r.csv", windows, arrowio.Options{}), "r.csv, row 3", "0xFC", "data.encoding")
	refused(t, refusal(t, "r.csv", windows, arrowio.Options{Encoding: "shift_jis"}), "row 3", "data.encoding")
	refused(t, refusal(t, "r.csv", clean, arrowio.Options{Encoding: "klingon"}), "klingon", "data.encoding")
	unmarked := encoded(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), clean)
	refused(t, refusal(t, "r.csv", unmarked, arrowio.Options{}), "data.encoding")
	expect(t, storeOf(t, "r.csv", unmarked), arrowio.Options{Encoding: "utf-16le"}, gridOf(clean), "r.csv")
}

func TestATableThatWeWroteIsReadInAJobWithAnyEncoding(t *testing.T) {
	for _, name := range []string{"Müller", "学生", "plain"} {
		content, err := arrowio.EncodeTable([]arrowio.Column{arrowio.StringColumn("item", []string{name})})
		if err != nil || name == "plain" && string(content) != "item\nplain\n" {
			t.Fatalf("got %q, %v", content, err)
		}
		for _, label := range []string{"", "windows-1252", "gbk", "UTF-16LE"} {
			table, err := arrowio.ReadTable(t.Context(), storeOf(t, "t", string(content)), "t", arrowio.Options{Encoding: label})
			if err != nil || table.Columns[0] != "item" || table.Rows[0][0] != name {
				t.Errorf("%s as %s: got %+v, %v", name, label, table, err)
			}
		}
	}
}

func TestAUsersTableIsInTheEncodingOfTheJob(t *testing.T) {
	const name = "Ã©" // in windows-1252 these are the bytes of é in UTF-8
	content := encoded(charmap.Windows1252, "item\n"+name+"\n")
	table, err := arrowio.ReadTable(t.Context(), storeOf(t, "t", content), "t", arrowio.Options{Encoding: "windows-1252"})
	if err != nil || table.Rows[0][0] != name {
		t.Errorf("got %+v, %v", table, err)
	}
}

func TestFaultyTextIsRefusedWithItsPlace(t *testing.T) {
	packed := gzipped(clean)
	for name, c := range map[string]struct {
		content string
		says    []string
	}{
		"empty":            {"", []string{"r.csv", "empty"}},
		"only line ends":   {"\ufeff\r\n\r\n", []string{"empty"}},
		"short row":        {clean + "x,1\ny,1,1,1\n", []string{"row 5", "4 cells", "has 2"}},
		"long row":         {clean + "x,1,,1,\n", []string{"row 5", "has 5"}},
		"cut short":        {clean + "x,1", []string{"row 5", "cut short"}},
		"many ragged rows": {clean + strings.Repeat("x,1,1,1\ny,1\n", 13), []string{"row 6", "row 24", "and 3 more"}},
		"open quote":       {clean + "\"x,1,1,1\ny,1,1,1\n", []string{"row 5", "never closed"}},
		"text after quote": {clean + "\"x\"y,1,1,1\n", []string{"row 5", "follows the quote"}},
		"repeated name":    {"id,q1,q1\nx,1,0\n", []string{"row 1", `"q1"`, "repeated"}},
		"no header":        {"x,1,0,1\ny,0,0,1\n", []string{"header row"}},
		"a name too few":   {"id,q1,q2\nx,1,2,3\ny,0,0,1\n", []string{"row 2", "no name"}},
		"unnamed item":     {",q2,q3\n1,0,1\n0,0,1\n1,1,1\n", []string{"row 2", "cell 1", "no name"}},
		"gzip cut short":   {packed[:len(packed)-9], []string{"cut short"}},
		"gzip damaged":     {packed[:len(packed)-8] + "12345678", []string{"damaged"}},
		"gzip bomb":        {packed + strings.Repeat(gzipped(strings.Repeat(strings.Repeat(" ", 1<<20)+"\n", 8)), 100), []string{"times its size"}},
		"endless line":     {strings.Repeat("x", 5<<20), []string{"row 1", "4 MiB"}},
		"endless quote":    {clean + "\"" + strings.Repeat("x\n", 3<<20), []string{"row 5", "4 MiB"}},
		"SPSS":             {"$FL2@(#) IBM SPSS", []string{"SPSS", "haven::read_sav"}},
		"SAS":              {"HEADER RECORD*******LIBRARY", []string{"SAS", "haven::read_xpt"}},
		"Stata":            {"<stata_dta><header>", []string{"Stata", "haven::read_dta"}},
		"old Excel":        {"\xd0\xcf\x11\xe0\xa1\xb1", []string{"Excel", "xlsx"}},
	} {
		t.Run(name, func(t *testing.T) { refused(t, refusal(t, "r.csv", c.content, arrowio.Options{}), c.says...) })
	}
}

func TestRowsKnownByPositionKeepTheirNumbers(t *testing.T) {
	store := storeOf(t, "r.csv", "q1,q2\n1,0\n,\n\n0,1\n,\n,\n")
	got := expect(t, store, arrowio.Options{Numbered: true}, gridOf("q1,q2 1,0 , 0,1"), "r.csv")
	if want := []int64{2, 3, 5}; !slices.Equal(got.places, want) {
		t.Errorf("the rows are seen as %v, want %v", got.places, want)
	}
}

func TestCellsThatDifferInOneByteStayApart(t *testing.T) {
	want, text := grid{{"id", "next"}}, "id,next\n"
	for row := range 3 * 20 * 21 {
		cell := []byte(strings.Repeat("a", 1+row%20))
		if at := row / 20 % 21; at < len(cell) {
			cell[at] = 'b'
		}
		want, text = append(want, []string{string(cell), strconv.Itoa(row % 7)}), text+fmt.Sprintf("%s,%d\n", cell, row%7)
	}
	expect(t, storeOf(t, "r.csv", text), arrowio.Options{}, want, "r.csv")
}

func TestVerbatimCellsKeepTheirBlanks(t *testing.T) {
	reader := arrowio.NewReader(storeOf(t, "r.csv", "id,answers\r\na, 01 \r\nb,\"  1\"\r\n"))
	data, err := reader.Open(t.Context(), []string{"r.csv"}, arrowio.Options{})
	if err != nil {
		t.Fatal(err)
	}
	batch, err := reader.Read(t.Context(), data, 0, []arrowio.Want{{Column: 1, Form: arrowio.AsVerbatim}})
	if err != nil {
		t.Fatal(err)
	}
	if text := batch.Cells[0].Text; string(text.At(0)) != " 01 " || string(text.At(1)) != "  1" {
		t.Errorf("got %q and %q", text.At(0), text.At(1))
	}
}

// Cells that look like whole rows must not mislead the cutting into chunks.
func TestChunksOfTextMatchEncodingCSV(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	words := []string{"", "0", "1", "1", "NA", "a,b", `say "x"`, "one\ntwo", "x\n1,0,1\n\ny", "学生", `"`}
	for trial := range 8 {
		want, places := grid{{"id", "q1", "q2"}}, []int64(nil)
		var out bytes.Buffer
		writer := csv.NewWriter(&out)
		writer.Comma = rune(",;\t|"[trial%4])
		_ = writer.Write(want[0])
		for n, line := 0, int64(2); n < 9000+trial; n++ {
			row := []string{fmt.Sprint("p", n), words[random.IntN(len(words))], words[random.IntN(len(words))]}
			_ = writer.Write(row)
			want, places = append(want, row), append(places, line)
			if line += 1 + int64(strings.Count(row[1]+row[2], "\n")); random.IntN(50) == 0 {
				_ = writer.Write(nil)
				line++
			}
		}
		writer.Flush()
		content := out.String()
		if trial >= 4 {
			content = gzipped(strings.ReplaceAll(content, "\n", "\r"))
		}
		got := expect(t, storeOf(t, "r.csv", content), arrowio.Options{}, want, "r.csv")
		if len(got.data.Chunks) != 4 || !slices.Equal(got.places, places) {
			t.Errorf("trial %d: %d chunks, want 4; rows seen rightly: %t", trial, len(got.data.Chunks), slices.Equal(got.places, places))
		}
	}
}
