package response_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/thetagrid/thetagrid/pkg/response"
)

func TestWideFiles(t *testing.T) {
	byID := layout{ID: id}
	checkForms(t, []form{
		{"zeros and ones", job{data: lines("id,p,q a,0,1 b,1,0"), layout: byID}, "a:01 b:10"},
		{"numbered rows run on through the files", job{parts: []string{lines("p,q 0,1 1,0"), lines("p,q 1,1")}}, "1:01 2:10 3:11"},
		{"an empty row among answers is an examinee", job{data: lines("p,q 0,1 , 1,0")}, "1:01 2:-- 3:10"},
		{"an empty row among frequencies is none", job{data: lines("p,n 0,3 , 1,2"), layout: layout{Frequency: "n"}}, "1:0 2:1"},
		{"spellings of 0 and 1", job{data: lines("id;p;q a;0.0;TRUE b;1,0;false c;1.00;␣1␣"), layout: byID}, "a:01 b:10 c:11"},
		{"missing marks", job{data: lines("id,p,q a,0,1 b,1,0 c,NA,. d,,NaN"), layout: byID}, "a:01 b:10 c:-- d:--"},
		{"the job's columns in any case", job{data: lines("ID,School,p a,x,0 b,y,1"), layout: layout{ID: id, Ignore: []string{"school"}}}, "a:0 b:1"},
		{"parts in other orders, cases and items", job{parts: []string{lines("id,p,q a,0,1 b,1,0"), lines("Q,r,id 1,0,c 0,1,d")}, layout: byID},
			"a:01- b:10- c:-10 d:-01"},
		{"items that differ in case alone", job{data: lines("id,p,P a,0,1 b,1,0"), layout: byID}, "a:01 b:10"},
		{"composite ids stay apart", job{data: lines("s,n,p a|b,c,0 a,b|c,1"), layout: layout{ID: []string{"s", "n"}}}, `a\|b|c:0 a|b\|c:1`},
		{"ids are text", job{data: lines("id,p 007,0 7,1 7.0,1"), layout: byID}, "007:0 7.0:1 7:1"},
		{"keys", job{data: lines("id,p,q a,␣b,A b,C,e c,B,c"), items: lines("item,key Q,A|E p,B"), layout: byID}, "a:11 b:01 c:10"},
		{"a key of 1 fits 1.0 and TRUE", job{data: lines("id,p,q a,1.0,TRUE b,2.0,FALSE"), items: lines("item,key p,1 q,1"), layout: byID}, "a:11 b:00"},
		{"wide letters and loose accents", job{data: lines("id,e\u0301 a,Ｂ b,C"), items: lines("item,key é,B"), layout: byID}, "a:1 b:0"},
		{"half points with a decimal comma", job{data: lines("id;p a;0,0 b;0,5 c;1"), items: lines("item,codes p,0|0.5|1"), layout: byID, purpose: model("pcm")}, "a:0 b:1 c:2"},
		{"sodium is not missing", job{data: lines("id,p a,Na b,K c,NA"), items: lines("item,key p,K"), layout: byID}, "a:0 b:1 c:-"},
		{"a key of NA is an answer", job{data: lines("id,p a,NA b,K"), items: lines("item,key p,Na"), layout: byID}, "a:1 b:0"},
		{"FALSE is not the missing code 0", job{data: lines("id,p a,FALSE b,TRUE c,0"), layout: layout{ID: id, NotPresented: []string{"0"}}}, "a:0 b:1 c:-"},
		{"missing codes", job{data: lines("id,p,q a,8,1 b,1,9.0 c,0,0"), layout: layout{ID: id, Omitted: []string{"8"}, NotPresented: []string{"9"}}},
			"a:01 b:1- c:00"},
		{"an item's own missing codes", job{data: lines("id,p,q,r a,9,9,9 b,1,1,8 c,0,0,9"), items: lines("item,omitted,codes q,9, r,,8|9"),
			layout: layout{ID: id, NotPresented: []string{"9"}}}, "a:-01 b:110 c:001"},
		{"blanks as omissions", job{data: lines("id,p,q a,,1 b,1,NA c,1,"), layout: layout{ID: id, Omitted: []string{""}}}, "a:01 b:1- c:10"},
		{"ratings count from the lowest", job{data: lines("id,p a,2 b,4.0 c,3 d,8"), layout: layout{ID: id, Omitted: []string{"8"}}, purpose: model("graded")},
			"a:0 b:2 c:1 d:0"},
		{"ratings below zero", job{data: lines("id,p a,-1 b,1 c,0"), layout: byID, purpose: model("graded")}, "a:0 b:2 c:1"},
		{"declared and joined codes", job{data: lines("id,p a,never b,Often c,rarely d,ALWAYS"), items: lines("item,codes p,never|rarely+often|always"),
			layout: byID, purpose: model("gpcm")}, "a:0 b:1 c:1 d:2"},
		{"a keyed item in a polytomous test", job{data: lines("id,p,q a,A,0 b,B,2 c,C,1"), items: lines("item,key p,B"), layout: byID, purpose: model("pcm")},
			"a:00 b:12 c:01"},
		{"a dropped item is not read", job{data: lines("id,p,essay a,0,tl;dr b,1,yes"), items: lines("item,use essay,drop"), layout: byID}, "a:0 b:1"},
		{"an item that is called age", job{data: lines("id,age a,0 b,1"), items: lines("item age"), layout: byID}, "a:0 b:1"},
	})
}

func TestFormsAndNotReached(t *testing.T) {
	items := lines("item,forms p,A:1|B:3 q,A:2 r,A:3|B:1 s,B:2")
	data := lines("id,f,p,q,r,s a,A,1,,, b,b,,,1,NA c,A,,1,1, d,B,1,,,1 e,A,,9,, f,B,0,,0,0")
	forms := layout{ID: id, Form: "f", NotPresented: []string{"9"}}
	reached := forms
	reached.NotReached = true
	checkForms(t, []form{
		{"a blank on one's own form is an omission", job{data: data, items: items, layout: forms}, "a:100- b:0-10 c:011- d:1-01 e:0-0- f:0-00"},
		{"each form has its own end", job{data: data, items: items, layout: reached}, "a:1--- b:--1- c:011- d:1-01 e:---- f:0-00"},
		{"a form without places follows the columns", job{data: lines("id,f,q,p a,A,1, b,A,,1 c,A,0,0"), items: lines("item,forms p,A q,A"), layout: reached}, "a:1- b:01 c:00"},
		{"blanks that stay missing", job{data: lines("id,f,p,q a,A,1, b,A,0,1"), items: lines("item,forms p,A q,A"),
			layout: layout{ID: id, Form: "f", NotPresented: []string{""}}}, "a:1- b:01"},
		{"without forms the columns give the order", job{data: lines("id,p,q,r,s a,8,1,8,8 b,1,8,,8 c,0,8,1,0 d,1,1,0,1"),
			layout: layout{ID: id, Omitted: []string{"8"}, NotReached: true}}, "a:01-- b:1--- c:0010 d:1101"},
		{"an answer to a dropped item shows how far one came", job{data: lines("id,p,q a,8,1 b,1,8 c,8,8"), items: lines("item,use q,drop"),
			layout: layout{ID: id, Omitted: []string{"8"}, NotReached: true}}, "a:0 b:1 c:-"},
		{"a long file has no row for an omission", job{data: lines("id,f,item,x a,A,p,1 a,A,r,0 b,B,s,1 c,A,q,1"), items: items,
			layout: long(layout{Form: "f"})}, "a:100- b:0-01 c:010-"},
		{"not reached in a long file", job{data: lines("id,f,item,x a,A,p,1 a,A,r,1 b,B,s,1 c,A,q,1"), items: items,
			layout: long(layout{Form: "f", NotReached: true})}, "a:101- b:--01 c:01--"},
		{"strings follow their form", job{data: lines("id,f,x a,A,10␣ b,B,011 c,A,011"), items: items, layout: strung(layout{Form: "f"})}, "a:100- b:1-01 c:011-"},
	})
	checkRefusals(t, []form{
		{"an unknown form", job{data: lines("id,f,p a,A,1 b,C,0"), items: items, layout: forms}, `/r.csv, row 3, column "f": found "C" … "A" and "B"`},
		{"an answer off the form", job{data: lines("id,f,p,s a,A,1, b,A,0,1"), items: items, layout: forms}, `row 3, column "s": … took form "A"`},
		{"no forms in the table", job{data: data, layout: forms}, "data.form needs the items table"},
		{"an item without a place", job{data: data, items: lines("item,forms p,A:1 q,A"), layout: reached}, `item "q" has no place on form "A"`},
		{"two items in one place", job{data: data, items: lines("item,forms p,A:1 q,A:1"), layout: reached}, `"p" and "q" share place 1`},
		{"no order in a long file", job{data: data, layout: long(layout{NotReached: true})}, "needs the order of the items"},
		{"two orders of columns", job{parts: []string{lines("p,q 0,1"), lines("q,p 0,1")}, layout: layout{NotReached: true}}, "/1.csv: … another order"},
	})
}

func TestResponseStrings(t *testing.T) {
	items := lines("item p q r")
	checkForms(t, []form{
		{"zeros and blanks hold their places", job{data: lines("id,x a,001 b,␣10 c,1.␣ d, e,110"), items: items, layout: strung(layout{})},
			"a:001 b:-10 c:1-- d:--- e:110"},
		{"blanks as omissions", job{data: lines("id,x a,␣1␣ b,101"), items: items, layout: strung(layout{Omitted: []string{""}})}, "a:010 b:101"},
		{"spaces around and padding", job{data: lines("id,x a,␣010 b,10␣␣␣ c,101"), items: items, layout: strung(layout{})}, "a:010 b:10- c:101"},
		{"any letters, and a dropped place", job{data: lines("id,x a,Äxб b,b?В"), items: lines("item,key,use p,ä, q,,drop r,в,"), layout: strung(layout{})},
			"a:10 b:01"},
	})
	checkRefusals(t, []form{
		{"lost zeros", job{data: lines("id,x a,101 b,11"), items: items, layout: strung(layout{})}, `row 3, column "x": the string 11 has 2 characters … as text`},
		{"too long", job{data: lines("id,x a,1011"), items: items, layout: strung(layout{})}, "has 4 characters, but the items table calls for 3"},
		{"a stray character", job{data: lines("id,x a,101 b,090"), items: items, layout: strung(layout{})}, `row 3, column "x": item "q": found 9`},
		{"no table", job{data: lines("id,x a,101"), layout: strung(layout{})}, "need an items table"},
	})
}

// table writes a header and n rows.
func table(header string, n int, row func(j int) string) string {
	var text strings.Builder
	text.WriteString(header + "\n")
	for j := range n {
		text.WriteString(row(j) + "\n")
	}
	return text.String()
}

func TestRefusedCells(t *testing.T) {
	byID, weighted := layout{ID: id}, layout{ID: id, Weight: "w"}
	withColumn := func(name string, value func(j int) int) string {
		return table("p,q,"+name, 300, func(j int) string { return fmt.Sprintf("%d,%d,%d", 1+j%4, 1+j%3, value(j)) })
	}
	checkRefusals(t, []form{
		{"a stray code", job{data: lines("id,p,q a,0,1 b,1,9 c,0,9 d,1,0 e,1,1"), layout: byID}, `/r.csv, row 3, column "q": found 9, but a 2pl item takes 0 or 1 … data.omitted`},
		{"half a point", job{data: lines("id,p a,0 b,0.5 c,1"), layout: byID}, `row 3, column "p": found 0.5`},
		{"a leading zero", job{data: lines("id,p a,0 b,01 c,1"), layout: byID}, "found 01"},
		{"a thousand", job{data: lines("id;p a;0 b;1,000 c;1"), layout: byID}, `found "1,000"`},
		{"options without a key", job{data: lines("id,p a,A b,B c,C"), layout: byID}, `found "A", "B" and "C" … a key`},
		{"a gap in ratings", job{data: lines("p 1 2 3 9 2 -9"), purpose: model("graded")}, `row 5, column "p": found 9 … row 7, column "p": found -9 … from 1 to 3`},
		{"outside the codes", job{data: lines("p 1 2 5"), items: lines("item,codes p,1|2|3"), purpose: model("graded")}, "found 5, but the item's codes are 1|2|3"},
		{"thresholds without codes", job{data: lines("p 1 2 3"), items: lines("item,a,b1,b2 p,1,0,1"), purpose: model("graded")}, "state them under codes"},
		{"options in no order", job{data: lines("p A B C"), purpose: model("samejima-a")}, "needs the order of its options"},
		{"more options than alternatives", job{data: lines("p 1 2 9 3 9"), items: lines("item,key p,2"), purpose: response.Purpose{Alternatives: 3}},
			`row 4, column "p": found 9, but the item has 3 alternatives`},
		{"more than its own alternatives", job{data: lines("p A B C"), items: lines("item,key,alternatives p,A,2"), purpose: response.Purpose{Alternatives: 5}},
			"the item has 2 alternatives"},
		{"a forgotten id", job{data: withColumn("student", func(j int) int { return j })}, `column "student": there are more than 250 … data.id`},
		{"a forgotten age", job{data: withColumn("years", func(j int) int { return 14 + j%3 }), purpose: model("graded")}, `column "years": the values run from 14 to 16 … data.ignore`},
		{"a forgotten total", job{data: withColumn("sum", func(j int) int { return j % 40 }), purpose: model("graded")}, "from 0 to 39"},
		{"a slip in ignore", job{data: lines("p,treated 0,1 1,0"), layout: layout{Ignore: []string{"traeted"}}}, `while "treated" would be taken as an item`},
		{"a forgotten sex", job{data: lines("p,Sex 0,1 1,0")}, `column "Sex": … this is no item`},
		{"NA where blanks are omissions", job{data: lines("id,p a,NA b,1 c,0"), layout: layout{ID: id, Omitted: []string{""}}}, `row 2: … list "NA" under data.omitted`},
		{"a code with two meanings", job{data: lines("p 0"), layout: layout{Omitted: []string{"9"}, NotPresented: []string{"9.0"}}}, "both data.omitted and data.not_presented list 9"},
		{"no id", job{data: lines("id,p a,0 ,1"), layout: byID}, `row 3, column "id": found a blank in place of an id`},
		{"no such column", job{data: lines("pupil,p a,0"), layout: byID}, `data.id names the column "id", but the file has "pupil" and "p"`},
		{"one item in two columns", job{data: lines("p,P 0,1"), items: lines("item p")}, `are both the item "p"`},
		{"no rows", job{data: lines("id,p"), layout: byID}, "/r.csv"},
		{"no weight", job{data: lines("id,p,w a,0,1 b,1,"), layout: weighted}, `row 3, column "w": found a blank`},
		{"a negative weight", job{data: lines("id,p,w a,0,-2 b,1,1"), layout: weighted}, `row 2, column "w": found -2`},
		{"no weight above zero", job{data: lines("id,p,w a,0,0 b,1,0"), layout: weighted}, "above 0"},
		{"a fractional frequency", job{data: lines("p,w 0,1.5 1,1"), layout: layout{Frequency: "w"}}, "found 1.5 … data.weight"},
		{"no group", job{data: lines("p,g 0,x 1,"), layout: layout{Group: "g"}}, `row 3, column "g": the examinee has no group`},
		{"a group in two spellings", job{data: lines("p,g 0,North 1,north"), layout: layout{Group: "g"}}, `row 3, column "g": found both "North" and "north"`},
		{"a group with a stray period", job{data: lines("p,g 0,Czechia 1,Czechia."), layout: layout{Group: "g"}}, "may be one group or two"},
		{"a header among keyed answers", job{data: lines("q1,q2,q3 A,B,C q1,q2,q3 B,A,A"), items: lines("item,key q1,A q2,B q3,C")}, "row 3: … look like a header"},
		{"a second header", job{data: "q1,q2,q3\nWho?,What?,Why?\n" + strings.Repeat("A,B,C\nB,C,A\n", 10), items: lines("item,key q1,A q2,B q3,C")}, `row 2: found "Who?"`},
		{"a group called all", job{data: lines("p,g 0,x 1,all"), layout: layout{Group: "g"}}, "rename the group"},
		{"too many groups", job{data: table("p,g", 6000, func(j int) string { return fmt.Sprintf("%d,g%d", j%2, j) }), layout: layout{Group: "g"}}, "more than 5000"},
		{"problems of several kinds together", job{data: lines("id,p,w a,0,1 b,7,1 c,1, a,1,1"), layout: weighted}, `row 3, column "p" … row 4, column "w" … row 5, column "id"`},
		{"the rest are counted", job{data: table("id,p,w", 25, func(j int) string { return fmt.Sprintf("%d,%d,", j, j%2) }), layout: weighted}, "row 11, … and 15 more"},
	})
}

func TestKeyTablesForOtherData(t *testing.T) {
	scored := table("p,q,r,s,t", 40, func(j int) string { return fmt.Sprintf("%d,%d,1,0,1", j%2, j/2%2) })
	bank := lines("item,key,a,b p,2,1,0 q,3,1,0 r,4,1,0 s,1,1,0 t,3,1,0")
	scoring := response.Purpose{Score: true}
	checkRefusals(t, []form{
		{"other names", job{data: scored, items: lines("item,key p,1 item2,1 item3,0")}, "/items.csv … fits only 1 of the data's 5 items"},
		{"scored already", job{data: scored, items: lines("item,key p,2 q,3 r,1")}, `nobody chose the key of "p" and "q"`},
		{"letters for numbers, in one candidate", job{data: lines("p,q B,C"), items: bank, purpose: scoring}, "the keys do not fit the data"},
		{"scores for options, in one candidate", job{data: lines("p,q,r,s,t 1,0,1,1,0"), items: bank, purpose: scoring}, "the keys do not fit the data"},
		{"an item that the bank lacks", job{data: lines("p,z 2,1"), items: bank, purpose: scoring}, `column "z": the items table has no such item`},
		{"a table without parameters", job{data: lines("p 1"), items: lines("item p"), purpose: scoring}, "none of the items that were answered has parameters"},
	})
	checkForms(t, []form{
		{"one candidate who got all wrong", job{data: lines("p,q,s 1,1,2"), items: bank, purpose: scoring}, "1:000--"},
	})
	r := job{data: scored, items: lines("item,key p,1 q,0 r,0")}.read(t)
	if got := strings.Join(r.Warnings, "\n"); !strings.Contains(got, "nobody chose the key of r") || fmt.Sprint(r.Items[2].Flags) != "[constant check-key]" {
		t.Errorf("one odd key gave the warnings %q and the flags %v", got, r.Items[2].Flags)
	}
}
