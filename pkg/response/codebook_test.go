package response_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/thetagrid/thetagrid/pkg/response"
)

func TestFlags(t *testing.T) {
	r := job{
		data: lines("plain,empty,rare,same,anchor,gap,ends,heldgap 0,,1,1,1,1,2,1 1,,0,1,,2,3,3 1,,,1,,4,3,3"),
		items: lines("item,model,codes,a,b,b1,b2,fixed anchor,,,1,0,,,true unseen,,,1,0,,,true " +
			"gap,graded,1|2|3|4,,,,, ends,graded,1|2|3|4,,,,, heldgap,graded,1|2|3,1,,0,1,b2"),
		purpose: response.Purpose{MinAnswers: 3},
	}.read(t)
	var got []string
	for _, it := range r.Items {
		got = append(got, fmt.Sprint(it.Name, " ", it.InPlay, it.Flags, it.Counts, it.Codes))
	}
	want := []string{
		"plain true [] [1 2] []",
		"empty false [no-responses] [] []",
		"rare false [too-few] [1 1] []",
		"same false [constant] [0 3] []",
		"anchor true [] [0 1] []",
		"gap true [collapsed] [1 1 1] [[1] [2 3] [4]]",
		"ends true [collapsed] [1 2] [[1 2] [3 4]]",
		"heldgap false [too-few] [1 0 2] [[1] [2] [3]]",
		"unseen false [no-responses] [] []",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestItemsThatKnewMoreAreKept(t *testing.T) {
	bank, thin := lines("item,a,b,answered old,1,0,1000 p,1,0,2 q,1,0,2"), "old,p,q 0,0,1 1,1,0 ,1,1 ,0,0 ,0,1"
	for name, c := range map[string]struct {
		job
		want string
	}{
		"beside banked items":          {job{data: lines("old,p,q 0,0,1 1,1,0"), items: bank}, "true true [kept]"},
		"outweighed by banked items":   {job{data: lines(thin), items: bank}, "false false [kept]"},
		"the only tie to the bank":     {job{data: lines(thin), items: lines("item,a,b,answered old,1,0,1000")}, "true true [kept]"},
		"with too few to be estimated": {job{data: lines("old 0"), items: bank, purpose: response.Purpose{MinAnswers: 20}}, "true true [too-few kept]"},
	} {
		if it := c.read(t).Items[0]; fmt.Sprint(it.InPlay, it.Anchor, it.Flags) != c.want {
			t.Errorf("%s: got %+v", name, it)
		}
	}
	checkRefusals(t, []form{
		{"too few to connect the others", job{data: "old,p,q\n0,0,\n1,,1\n" + strings.Repeat(",0,\n,1,\n,,0\n,,1\n", 3), items: bank}, "2 sets"},
		{"no stand-in for anchors", job{data: lines("old 0 1"), items: lines("item,a,b,answered,fixed old,1,0,1000, core,1,0,,true")}, `any of the anchors … "core"`},
	})
}

func TestGroupsWeightsAndFrequencies(t *testing.T) {
	r := job{data: lines("p,g,n,w,sex 0,10,2,100,f 1,9,1,400,NA 1,10,1,200,m 0,9,0,900,f"),
		layout: layout{Group: "g", Frequency: "n", Weight: "w", Labels: []string{"sex"}}}.read(t)
	got := fmt.Sprint(r.Rows, r.Examinees, r.Mass, r.Groups, r.Labels["sex"], r.Items[0].Counts)
	if want := "4 4 4 [{9 1 2} {10 3 2}] [{f 2 1} {m 1 1}] [1 3]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	raw, err := r.load(t.Context(), 0)
	if err != nil {
		t.Fatal(err)
	}
	shard := raw.Code(r.Coding(r.Items))
	got = fmt.Sprint(shard.Group, shard.Frequency, shard.Weight, raw.Labels("sex", response.Names(r.Labels["sex"])))
	if want := fmt.Sprintf("[1 0 1 0] [2 1 1 0] [0.5 2 1 4.5] [0 %d 1 0]", response.NoLabel); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOptionsAndSubsets(t *testing.T) {
	r := job{data: lines("p,q,r c,1,0 A,0,1 8,1,1 b,1,"), items: lines("item,key p,B"), layout: layout{Omitted: []string{"8"}}}.read(t)
	var options []string
	for _, o := range r.Items[0].Options {
		options = append(options, fmt.Sprint(o.Code, ":", o.Category, o.Key, o.Omitted))
	}
	if got, want := strings.Join(options, ", "), "A:0 false false, b:1 true false, c:0 false false, 8:0 false true"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	subset := []response.Item{r.Items[2], r.Items[0]}
	if got, err := r.answers(t.Context(), r.OptionCoding(subset)); err != nil || got != "1:02 2:10 3:13 4:-1" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestScoringTakesOnlyCalibratedItemsInUse(t *testing.T) {
	r := job{data: lines("p,new,trial 1,1,0"), items: lines("item,a,b,use p,1,0, new,,, trial,1,0,pretest"), purpose: response.Purpose{Score: true}}.read(t)
	if items := r.InPlay(); len(items) != 1 || items[0].Name != "p" || !strings.HasSuffix(r.Warnings[0], "nobody's score: new") {
		t.Errorf("in play: %v; warnings: %q", items, r.Warnings)
	}
}

func TestFingerprint(t *testing.T) {
	plain := job{data: lines("p,q 0,0 1,1 1,1")}.read(t).Fingerprint
	if counted := (job{data: lines("q,p,n 1,1,2 0,0,1"), layout: layout{Frequency: "n"}}).read(t).Fingerprint; counted != plain {
		t.Error("a table of frequencies differs from its examinees")
	}
	if shuffled := (job{data: lines("p,q 0,1 1,0 1,1")}).read(t).Fingerprint; shuffled == plain {
		t.Error("other patterns with the same margins have the same fingerprint")
	}
	if rekeyed := (job{data: lines("p,q 0,0 1,1 1,1"), items: lines("item,key p,0")}).read(t).Fingerprint; rekeyed == plain {
		t.Error("another key has the same fingerprint")
	}
}

func TestWarnings(t *testing.T) {
	for want, j := range map[string]job{
		"count 9 as a wrong answer":         {data: lines("p 1 2 1 2 1 2 1 2 1 2 9"), items: lines("item,key p,1")},
		"everyone omitted p":                {data: "p,q\n" + strings.Repeat("8,1\n", 20), items: lines("item,a,b p,1,0 q,1,0"), layout: layout{Omitted: []string{"8"}}, purpose: response.Purpose{Score: true}},
		`"NA", which is taken as the name`:  {data: lines("p,g 0,NA 1,ZA"), layout: layout{Group: "g"}},
		`column "school" is taken as an it`: {data: lines("p,school 0,1 1,0")},
		`data.ignore names "q12"`:           {data: lines("q11 0 1"), layout: layout{Ignore: []string{"q12"}}},
	} {
		if got := j.read(t).Warnings; len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("got %q, want one with %q", got, want)
		}
	}
}

func TestCodesForNoAnswerAreNotCountedWrongInBulk(t *testing.T) {
	keys, scoring := lines("item,key,a,b p,A,1,0 q,B,1,0 r,3,1,0"), response.Purpose{Score: true}
	booklets := "p,q,r\n" + strings.Repeat("A,B,3\nC,A,1\n", 20) + strings.Repeat("A,9,2\n", 5)
	checkRefusals(t, []form{
		{"on one item", job{data: booklets, items: keys}, `row 42, column "q": found 9 … 11% of this item's … data.not_presented`},
		{"from one candidate", job{data: lines("p,q,r A,9,3"), items: keys, purpose: scoring}, `column "q": found 9 … 33% of all answers`},
		{"past the alternatives", job{data: lines("r 1 2 3 1 2 3 1 2 3 1 2 9"), items: keys, purpose: response.Purpose{Alternatives: 4}}, "found 9, but the item has 4 alternatives"},
	})
	job{data: booklets, items: keys, layout: layout{NotPresented: []string{"9"}}}.read(t)
	job{data: lines("sum 12 9 9"), items: lines("item,key sum,12")}.read(t)
	job{data: lines("digit 3 9 9"), items: lines("item,key,alternatives digit,3,10")}.read(t)
}

func TestColumnsAboutExamineesAreNoItems(t *testing.T) {
	rows := strings.Repeat("0,0,0,0\n1,0,0,1\n1,1,0,2\n1,1,1,3\n", 5)
	pcm := response.Purpose{DefaultModel: "pcm"}
	checkRefusals(t, []form{
		{"a total under any name", job{data: "p,q,r,punkte\n" + rows, purpose: pcm}, `column "punkte": the column is the total of the others … data.ignore`},
		{"a word among numbered items", job{data: lines("q1,q2,school 0,1,1 1,0,0")}, `column "school": by its name`},
	})
	job{data: "p,q,r,punkte\n" + rows, items: lines("item punkte"), purpose: pcm}.read(t)
}

func TestARowIsNotLostOnAnotherSpellingOfItsItem(t *testing.T) {
	data := lines("q1,q10,q.2 0,1,1 1,0,0")
	checkRefusals(t, []form{
		{"zeros", job{data: data, items: lines("item,a,b,fixed q01,1,0,true q10,1,0,true")}, `lacks "q1", but has "q01"`},
		{"punctuation", job{data: data, items: lines("item,use q-2,drop")}, `lacks "q.2", but has "q-2"`},
	})
	job{data: data, items: lines("item q01 q1 q100")}.read(t)
	job{data: lines("7,007 0,1 1,0"), items: lines("item 007")}.read(t)
}

func TestDesigns(t *testing.T) {
	apart := "p,q,r,s,g,w 0,1,,,north,1 1,0,,,north,1 ,,0,1,south,1 ,,1,0,south,1"
	groups, pooled := layout{Group: "g", Weight: "w"}, layout{Ignore: []string{"g", "w"}}
	anchors := func(names ...string) string {
		return lines("item,a,b,fixed " + strings.Join(names, ",1,0,true ") + ",1,0,true")
	}
	checkRefusals(t, []form{
		{"groups apart", job{data: lines(apart), layout: groups}, `("p" and "q", answered in "north"), ("r" and "s", answered in "south")`},
		{"items apart", job{data: lines(apart), layout: pooled}, "2 sets that no examinee and no anchor connects"},
		{"joined by someone who does not count", job{data: lines(apart + " 1,,1,,north,0"), layout: groups}, "2 sets"},
		{"joined by a constant item", job{data: lines("p,q,c 0,,1 1,,1 ,0,1 ,1,1")}, "2 sets"},
		{"anchors on one side", job{data: lines(apart), items: anchors("p"), layout: pooled}, `("p" and "q", with the anchors)`},
		{"a group without answers", job{data: lines("p,g 0,x 1,x ,y"), layout: layout{Group: "g"}}, `nobody who counts in group "y"`},
		{"a group without weight", job{data: lines("p,g,w 0,x,1 1,x,1 1,y,0"), layout: groups}, `nobody who counts in group "y"`},
		{"half an anchor", job{data: lines("p,q 0,0 1,1"), items: lines("item,model,a,b p,3pl,1,0 q,2pl,1,0"), purpose: response.Purpose{FixGiven: true}},
			`/items.csv, row 2: … item "p" has only some`},
		{"anchors nobody answered", job{data: lines("p 0 1"), items: anchors("old")}, `nobody answered any of the anchors … "old"`},
		{"nothing to estimate", job{data: lines("p,q 1,0 1,1"), purpose: response.Purpose{MinAnswers: 20}}, "2 have fewer than 20"},
	})
	job{data: lines(apart), items: anchors("p", "s"), layout: groups}.read(t)
	late := table("p,q", 1001, func(j int) string { return []string{"0,", ",0", "1,", ",1", "1,1"}[j%4+j/1000*4] })
	if r := (job{data: late}).read(t); len(r.steps) != 3 {
		t.Errorf("a design that only its last examinee connects took the steps %q", r.steps)
	}
}

func TestLargeDataTakeAFewBitsACell(t *testing.T) {
	const examinees, items = 2000, 60
	names := make([]string, items)
	for i := range names {
		names[i] = fmt.Sprint("q", i)
	}
	r := job{data: table(strings.Join(names, ","), examinees, func(j int) string {
		cells := make([]string, items)
		for i := range cells {
			cells[i] = []string{"0", "1", "1", "0", "1", "0", ""}[(j+i)%7]
		}
		return strings.Join(cells, ",")
	})}.read(t)
	want, _ := r.answers(t.Context(), r.Coding(r.Items))
	r.reader.Tighten()
	if got, err := r.answers(t.Context(), r.Coding(r.Items)); err != nil || got != want {
		t.Errorf("packed rows give other answers, or %v", err)
	}
	if raw, err := r.reader.Load(t.Context(), 0); err != nil || 8*raw.Size() > 4*examinees*items {
		t.Errorf("%d bytes, %v; want at most 4 bits a cell", raw.Size(), err)
	}
}
