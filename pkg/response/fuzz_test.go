package response_test

import (
	"testing"

	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/response"
)

// Any data are refused, or coded into just the counts that the codebook states.
func FuzzExamine(f *testing.F) {
	items := lines("item,forms,key,codes,a,b p,A:1|B:2,,,1,0 q,A:2,B,,, r,B:1,,0|1,,")
	f.Add(lines("id,f,g,w,p,q,r a,A,n,1,1,B, b,B,s,2,0,,1 c,A,s,0,8,C,"), items, uint16(0b0111_1100))
	f.Add(lines("id,f,g,w,item,x a,A,n,1,p,1 b,B,n,1,r,0 a,A,n,1,q,B b,B,n,1,p,0"), items, uint16(0b1111_1101))
	f.Add(lines("id,f,x a,A,1B b,B,0␣"), items, uint16(0b1_0000_0110))
	f.Add(lines("id,p,q a,1,2 b,2,0 c,3,1"), "", uint16(6<<9))
	f.Fuzz(func(t *testing.T, data, items string, choices uint16) {
		l := []layout{{ID: id}, long(layout{}), strung(layout{}), {}}[choices&3]
		on := func(bit int) bool { return choices>>bit&1 != 0 }
		for bit, choose := range []func(){
			func() { l.Form = "f" }, func() { l.Group = "g" }, func() { l.Weight = "w" },
			func() { l.Omitted = []string{"8", ""} }, func() { l.NotReached = true }, func() { l.Repeats = response.KeepLast },
		} {
			if on(2 + bit) {
				choose()
			}
		}
		models := item.Names()
		r, err := job{data: data, items: items, layout: l, purpose: response.Purpose{Score: on(8), DefaultModel: models[int(choices>>9)%len(models)]}}.examine(t.Context())
		if err != nil {
			if !problem.Is(err) {
				t.Fatalf("not a refusal: %v", err)
			}
			return
		}
		inPlay := r.InPlay()
		for shard := range r.plan.Shards() {
			raw, err := r.load(t.Context(), shard)
			if err != nil {
				t.Fatal(err)
			}
			coded := raw.Code(r.Coding(inPlay))
			for _, column := range coded.Columns {
				for n, category := range column.Categories {
					inPlay[column.Item].Counts[category] -= coded.Mass(column.Row(n))
				}
			}
		}
		for _, it := range inPlay {
			for category, left := range it.Counts {
				if !(left > -1e-9*r.Mass && left < 1e-9*r.Mass) {
					t.Errorf("item %q, category %d: the codebook is off by %g", it.Name, category, left)
				}
			}
		}
	})
}
