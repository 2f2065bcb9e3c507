package bank_test

import (
	"bytes"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/item/itemtest"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

const file = "/table.csv"

func holding(t testing.TB, content string) storage.Store {
	t.Helper()
	store := storage.Memory()
	if err := storage.WriteFile(t.Context(), store, file, []byte(content)); err != nil {
		t.Fatal(err)
	}
	return store
}

func mustRead(t testing.TB, content string, defaults bank.Defaults) *bank.Table {
	t.Helper()
	table, err := bank.Read(t.Context(), holding(t, content), file, defaults)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func written(t testing.TB, table interface{ Write(io.Writer) error }) string {
	t.Helper()
	var text bytes.Buffer
	if err := table.Write(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func sample(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}

// Users keep their banks for years: the sample must stay readable as it is.
func TestStoredItemsTable(t *testing.T) {
	content := sample(t, "items.csv")
	table := mustRead(t, content, bank.Defaults{})
	want := bank.Row{
		Name: "007", Line: 2, Model: "2pl", D: 1.702, Key: []string{"A", "E"}, Omitted: []string{"8", ""}, NotPresented: []string{"7", "9"},
		Alternatives: 5, Forms: []bank.Placement{{Form: "A", Place: 12}, {Form: "B", Place: 14}}, Fixed: true, Answered: 1200,
		Parameters: []bank.Parameter{{Name: "a", Value: 1.25, SE: 0.0625}, {Name: "b", Value: -0.30000000000000004, SE: 0.04}},
		UserCells:  []string{"Algebra, linear"},
	}
	if !reflect.DeepEqual(table.Rows[0], want) {
		t.Errorf("got\n%+v, want\n%+v", table.Rows[0], want)
	}
	if row := table.Rows[1]; row.Name != "=1+1" || row.Use != bank.Pretest || !row.Holds("c") || row.Holds("a") {
		t.Errorf("got %+v", row)
	}
	if got := [][][]string{table.Rows[3].Codes, table.Rows[4].Codes}; !reflect.DeepEqual(got, [][][]string{{{"1"}, {"2", "3"}, {"4"}}, {{"A+"}, {"A"}, {"B"}}}) {
		t.Errorf("codes are %q", got)
	}
	if got := written(t, table); got != "\ufeff"+content { // the mark of a table that is not plain ASCII
		t.Errorf("written back as\n%s", got)
	}
}

func TestSpellingsReadTheSame(t *testing.T) {
	want := written(t, mustRead(t, "item,model,D,not_presented,fixed,a,b\nq1,graded-ogive,,9,,,\nq2,2pl,1.702,,true,1.5,-0.25\n", bank.Defaults{}))
	for _, content := range []string{
		"\ufeffITEM;B;A;Model;D;Not presented;Fixed\r\nq1;;;Graded Ogive;;9;no\r\n\r\n q2 ;-0,25;1,5;2PL;1,702;;YES\r\n",
		`"","item","model","D","not.presented","fixed","a","b","flags"` + "\n" + `"1","q1","graded_ogive",NA,9,FALSE,NA,NA,"weak"` + "\n" + `"2","q2","2pl",1.702,NA,TRUE,1.5,-0.25,NA`,
		"item\tmodel\tnot_presented\tfixed\ta\tb\nq1\tgraded-ogive\t9\t0.0\t\t\nq2\t\t\t1.0\t1.50\t-2.5e-1\n",
	} {
		if got := written(t, mustRead(t, content, bank.Defaults{Model: "2pl", D: 1.702})); got != want {
			t.Errorf("%q reads as\n%s, want\n%s", content, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for content, says := range map[string]string{
		"name,key\nq1,A":                                    `"item"`,
		"item,key,Key\nq1,A,B":                              `Key`,
		"item,key\nq1,A\nq1,B":                              `row 3, column "item": "q1" is also in row 2`,
		"item,key\n,A":                                      "no name",
		"item,model\nq1,4pl":                                "use one of personal-guessing",
		"item,D,a,b\nq1,1,1,0":                              "no model",
		"item,model,a,b\nq1,2pl,1,0":                        "set model.scale",
		"item,model,D,a,b\nq1,ogive,1.702,1,0":              "leave it empty",
		"item,model,D,a,b\nq1,2pl,0,1,0":                    "above 0",
		"item,model,D,a,b\nq1,2pl,1,steep,0":                "steep",
		"item,model,D,a,b\nq1,2pl,1,1,Inf":                  "finite",
		"item,model,D,a,b\nq1,rasch,1,1.2,0":                "in a rasch item it is 1",
		"item,model,D,a,b,c\nq1,3pl,1,1,0,1.2":              "below 1",
		"item,model,D,a,b,c\nq1,2pl,1,1,0,0.2":              "a 2pl item has no c",
		"item,model,D,a,d\nq1,2pl,1,1,0.5":                  "b = −d/a",
		"item,a1,d,g,u\nq1,1,0.5,0,1":                       "b = −d/a",
		"item,model,d,a,b\nq1,2pl,1.702,1,0":                "name the column D",
		"item,model,D,a,d1,d2\nq1,graded,1,1,1,-1":          "b1 = −d1/a",
		"item,model,D,a,intercept\nq1,2pl,1,1,1":            "b = −d/a",
		"item,model,D,a,b,D1,D2\nq1,gpcm,1.7,1,0,1,-1":      "b1 = b − d1",
		"item,model,D,b,tau.1,tau.2\nq1,pcm,1,0,-1,1":       "b1 = b + tau1",
		"item,model,D,a,b\nq1,gpcm,1,1,0":                   "give b1, b2",
		"item,model,D,a,b,g,u\nq1,2pl,1,1,0,0.2,1":          "lower asymptote c",
		"item,model,D,a,b,c,u\nq1,3pl,1,1,0,0.2,0.9":        "upper asymptote",
		"item,model,D,a,b1,b2\nq1,graded,1,1,1,-1":          "thresholds must rise",
		"item,model,D,a,b1,b2,codes\nq1,graded,1,1,0,1,1|2": "codes has 2 categories",
		"item,model,D,a,b99\nq1,graded,1,1,0":               "the limit is 64",
		"item,model,codes\nq1,2pl,1|2|3":                    "join codes with +",
		"item,codes\nq1,a|b|A":                              "is both",
		"item,codes\nq1,1||2":                               "an entry is empty",
		"item,codes\nq1,\"1,2,3\"":                          "1|2|3|4",
		"item,key,codes\nq1,A,A|B|C":                        "list the key last",
		"item,key,omitted\nq1,8,8":                          "both the key and omitted",
		"item,forms\nq1,A:first":                            "A:12|B:14",
		"item,forms\nq1,A:1|A:2":                            "named twice",
		"item,model,D,a,b,Anchor\nq1,2pl,1,1,0,TRUE":        "rename it fixed",
		"item,uses\nq1,pretest":                             "rename it use",
		"item,model,D,a,b,guessing\nq1,2pl,1,1,0,0.2":       "lower asymptote c",
		"item,use\nq1,pilot":                                "score, pretest or drop",
		"item,alternatives\nq1,4.5":                         "whole number",
		"item,fixed\nq1,anchor":                             "true, false or a|c",
		"item,fixed\nq1,true":                               "fixed but has no parameters",
		"item,model,D,a,b,fixed\nq1,3pl,1,1,0,true":         "c is missing",
		"item,model,D,a,b,fixed\nq1,3pl,1,1,0,c":            "holds c",
	} {
		if _, err := bank.Read(t.Context(), holding(t, content), file, bank.Defaults{}); !problem.Is(err) || !strings.Contains(err.Error(), says) {
			t.Errorf("%q gives %v, want a problem that says %q", content, err, says)
		}
	}
}

func TestOrdinaryTablesAreTaken(t *testing.T) {
	for _, content := range []string{
		"item,key,difficulty,step1,b2024,d\nq1,A,3,4,1,hard",
		"item,model,D,a,b,g,u\nq1,2pl,1,1,0,0,1",
		"item,model,D,a,b1,b2\nq1,gpcm,1,1,1,-1",
		"item,model,D,a,b\nq1,ogive,1,1,0",
		"item,model,codes,omitted,key\nq1,samejima-a,0|B|A,0,a",
		"item,model,c,fixed\nq1,3pl,0.25,c",
		"item\n",
	} {
		mustRead(t, content, bank.Defaults{})
	}
}

func TestProblemsComeTogether(t *testing.T) {
	_, err := bank.Read(t.Context(), holding(t, "item,use,D\nq1,x,-1\nq1,,\nq2,y,"), file, bank.Defaults{})
	if list, _ := problem.As(err); len(list.First) != 4 {
		t.Errorf("got %v, want four problems", err)
	}
}

func TestNewD(t *testing.T) {
	one, two := "item,D\nq1,1.702\nq2,\nq3,1.702", "item,D\nq1,1.702\nq2,1.7"
	for _, c := range []struct {
		content     string
		scale, want float64
	}{{one, 0, 1.702}, {one, 1, 1}, {two, 0, 1}, {two, 1.7, 1.7}, {"item\nq1", 0, 1}} {
		if got := mustRead(t, c.content, bank.Defaults{}).NewD(c.scale); got != c.want {
			t.Errorf("%q with scale %g gives %g, want %g", c.content, c.scale, got, c.want)
		}
	}
}

func TestCalibratedRefusesHalfAnItem(t *testing.T) {
	const content = "item,model,D,a,b,c,fixed,use\nq1,2pl,1,1,0,,,\nq2,3pl,,,,0.2,c,\nq3,,,,,,,\nq4,2pl,1,1,,,,pretest"
	table := mustRead(t, content, bank.Defaults{})
	if rows, items, err := table.Calibrated(bank.Score); err != nil || len(items) != 1 || rows[0].Name != "q1" {
		t.Errorf("got %v, %v and %v", rows, items, err)
	}
	if _, _, err := table.Calibrated(bank.Score, bank.Pretest); !problem.Is(err) || !strings.Contains(err.Error(), "b is missing") {
		t.Errorf("got %v", err)
	}
}

func TestSetItemKeepsHeldValues(t *testing.T) {
	row := &mustRead(t, "item,model,c,se_c,fixed\nq1,3pl,0.123456789012,0.01,c", bank.Defaults{}).Rows[0]
	it, err := item.New(item.ThreePL, 1.702, []item.Parameter{{Name: "a", Value: 4.0 / 3}, {Name: "b", Value: -2}, {Name: "c", Value: 0.1234}})
	if err != nil {
		t.Fatal(err)
	}
	row.SetItem(it, []float64{1.0 / 3, math.NaN(), 0})
	want := []bank.Parameter{{Name: "a", Value: 1.3333333, SE: 0.333333}, {Name: "b", Value: -2}, {Name: "c", Value: 0.123456789012, SE: 0.01}}
	if !slices.Equal(row.Parameters, want) || row.D != 1.702 {
		t.Errorf("got %+v", row)
	}
}

func TestItemsOfEveryModelReadBackExactly(t *testing.T) {
	items := itemtest.Mixed(rand.New(rand.NewPCG(1, 2)), 240, item.Models()...)
	table := &bank.Table{}
	for i, it := range items {
		table.Rows = append(table.Rows, bank.NewRow(strconv.Itoa(i), it))
	}
	for i, row := range mustRead(t, written(t, table), bank.Defaults{}).Rows {
		before, _ := table.Rows[i].Item()
		after, ok := row.Item()
		if !ok || !slices.Equal(after.Coefficients, before.Coefficients) || !slices.EqualFunc(after.Coefficients, items[i].Coefficients, near) {
			t.Errorf("%v reads back as %v", items[i], after)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample(f, "items.csv"))
	f.Add("item;model;D;a;b1;b2;codes\nq1;gpcm;1,7;1;0;1;1|2|3\n")
	f.Fuzz(func(t *testing.T, content string) {
		table, err := bank.Read(t.Context(), holding(t, content), file, bank.Defaults{Model: "graded"})
		if err != nil {
			if !problem.Is(err) {
				t.Errorf("got %v, want a table or a problem", err)
			}
			return
		}
		if again := mustRead(t, written(t, table), bank.Defaults{Model: "graded"}); len(again.Rows) != len(table.Rows) {
			t.Errorf("%d rows read back as %d", len(table.Rows), len(again.Rows))
		}
	})
}

func BenchmarkReadAndWrite5000(b *testing.B) {
	table := &bank.Table{}
	for i, it := range itemtest.Mixed(rand.New(rand.NewPCG(1, 2)), 5000, item.TwoPL, item.Graded) {
		table.Rows = append(table.Rows, bank.NewRow(strconv.Itoa(i), it))
	}
	content := written(b, table)
	for b.Loop() {
		written(b, mustRead(b, content, bank.Defaults{}))
	}
}
