package response_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/thetagrid/thetagrid/pkg/response"
)

func TestLongFiles(t *testing.T) {
	twice := []string{lines("id,item,x a,p,0 b,p,1 c,p,0 a,p,1"), lines("x,id,item 0,b,p 1,d,p")}
	checkForms(t, []form{
		{"rows in any order, over files", job{parts: []string{lines("id,item,x,when b,q10,0,1 a,q2,0,2"), lines("ITEM,id,x q2,b,1 q10,a,1")}, layout: long(layout{})},
			"a:01 b:10"},
		{"the table spells the items", job{data: lines("id,item,x a,P,A b,p,B"), items: lines("item,key p,B"), layout: long(layout{})}, "a:0 b:1"},
		{"composite ids", job{data: lines("s,n,item,x 1,1,p,0 1,2,p,1 NA,1,p,1"), layout: long(layout{ID: []string{"s", "n"}})}, "1|1:0 1|2:1 NA|1:1"},
		{"the same answer twice, or beside a blank", job{data: lines("id,item,x a,p,1 a,p,1.0 b,p, b,p,0 b,p,NA c,p,"), layout: long(layout{})}, "a:1 b:0 c:-"},
		{"a blank as an omission", job{data: lines("id,item,x a,p, b,p,1 b,q,0 c,q,1"), layout: long(layout{Omitted: []string{""}})}, "a:0- b:10 c:-1"},
		{"first", job{parts: twice, layout: long(layout{Repeats: response.KeepFirst})}, "a:0 b:1 c:0 d:1"},
		{"last", job{parts: twice, layout: long(layout{Repeats: response.KeepLast})}, "a:1 b:0 c:0 d:1"},
	})
	checkRefusals(t, []form{
		{"two answers", job{parts: twice, layout: long(layout{})},
			`/0.csv, row 5, column "x": item "p": examinee "a" answered 1 here, but 0 in row 2 … /1.csv, row 2 … row 3 of /0.csv … data.repeats`},
		{"two groups", job{data: lines("id,g,item,x a,n,p,1 a,s,q,0"), layout: long(layout{Group: "g"})}, `row 3, column "g": examinee "a" has "s" here, but "n" in row 2`},
		{"two weights", job{data: lines("id,w,item,x a,1,p,1 a,2,q,0"), layout: long(layout{Weight: "w"})}, `row 3, column "w": examinee "a" has 2 here, but 1`},
		{"no id", job{data: lines("id,item,x a,p,1 NA,q,0"), layout: long(layout{})}, `row 3, column "id": found "NA" in place of an id`},
		{"an item in two spellings", job{data: lines("id,item,x a,Q1,1 b,q1,0"), layout: long(layout{})}, `row 3, column "item": found both "Q1" and "q1"`},
		{"no item", job{data: lines("id,item,x a,p,1 a,,0"), layout: long(layout{})}, `row 3, column "item": found a blank`},
		{"a stray code, at its first row", job{data: lines("id,item,x a,q,1 b,p,9 a,p,9 c,p,0 d,p,1 e,p,1"), layout: long(layout{})}, `row 3, column "x": item "p": found 9`},
		{"too many answers", job{data: table("id,item,x", 300, func(j int) string { return fmt.Sprintf("%d,p,%d", j, j) }), layout: long(layout{})}, "more than 250"},
		{"too many items", job{data: table("id,item,x", 20_001, func(j int) string { return fmt.Sprintf("1,%d,1", j) }), layout: long(layout{})}, "more than 20000 items"},
		{"the layout is not given", job{data: lines("id,item,x a,p,1"), layout: layout{Item: "item"}}, "set data.layout to long"},
	})
}

func TestLongFileOfManyShards(t *testing.T) {
	const examinees, items = 5000, 9
	r := job{data: table("id,item,x", examinees*items, func(n int) string {
		j, i := n%examinees, n/examinees // an examinee's rows are far apart
		return fmt.Sprintf("%d,q%d,%d", j, i, j>>i&1)
	}), layout: long(layout{})}.read(t)
	want := make([]string, examinees)
	for j := range want {
		bits := []byte(fmt.Sprintf("%0*b", items, j%(1<<items)))
		slices.Reverse(bits)
		want[j] = fmt.Sprintf("%d:%s", j, bits)
	}
	slices.Sort(want)
	if got, err := r.answers(t.Context(), r.Coding(r.Items)); err != nil || got != strings.Join(want, " ") || r.plan.Shards() < 2 {
		t.Errorf("%d shards gave %.80s, %v", r.plan.Shards(), got, err)
	}
}

// Whatever the layout, the order and the cut into files, the same answers come out.
func TestLayoutsAgree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		items := rapid.IntRange(1, 5).Draw(t, "items")
		rows := rapid.SliceOfN(rapid.StringOfN(rapid.RuneFrom([]rune("012 ")), items, items, -1), 0, 30).Draw(t, "rows")
		for _, x := range "012" {
			rows = append(rows, strings.Repeat(string(x), items))
		}
		names := strings.Split("p,q,r,s,t", ",")[:items]
		var want, wide, log, texts []string
		for j, row := range rows {
			weight := 1 + j%3
			want = append(want, fmt.Sprintf("e%d:%s", j, strings.ReplaceAll(row, " ", "-")))
			wide = append(wide, fmt.Sprintf("e%d,%d,%s", j, weight, strings.Join(strings.Split(row, ""), ",")))
			texts = append(texts, fmt.Sprintf("e%d,%d00,%s", j, weight, row))
			for i, x := range row {
				if x != ' ' || i == 0 {
					log = append(log, fmt.Sprintf("e%d,0.%d,%s,%c", j, weight, names[i], x))
				}
			}
		}
		slices.Sort(want)
		cut := func(header string, rows []string) (parts []string) {
			rows = rapid.Permutation(rows).Draw(t, "order")
			for some := range slices.Chunk(rows, rapid.IntRange(1+len(rows)/4, len(rows)).Draw(t, "part")) {
				parts = append(parts, header+"\n"+strings.Join(some, "\n")+"\n")
			}
			return parts
		}
		var fingerprints []string
		for _, j := range []job{
			{parts: cut("id,w,"+strings.Join(names, ","), wide), layout: layout{ID: id, Weight: "w"}},
			{parts: cut("id,w,item,x", log), layout: long(layout{Weight: "w"})},
			{parts: cut("id,w,x", texts), layout: strung(layout{Weight: "w"}), items: "item\n" + strings.Join(names, "\n")},
		} {
			j.purpose = model("graded")
			r, err := j.examine(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			if got, err := r.answers(t.Context(), r.Coding(r.Items)); err != nil || got != strings.Join(want, " ") {
				t.Fatalf("%s: got %s, %v; want %s", j.layout.Shape, got, err, want)
			}
			if r.MostAnswers != items || r.Examinees != float64(len(rows)) {
				t.Fatalf("%s: %g examinees with at most %d answers", j.layout.Shape, r.Examinees, r.MostAnswers)
			}
			fingerprints = append(fingerprints, r.Fingerprint)
		}
		if len(slices.Compact(fingerprints)) != 1 {
			t.Fatalf("the fingerprints differ: %v", fingerprints)
		}
	})
}
