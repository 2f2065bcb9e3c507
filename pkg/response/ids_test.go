package response_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/thetagrid/thetagrid/pkg/response"
)

func withIDs(n int, idOf func(j int) int) job {
	return job{data: table("id,p", n, func(j int) string { return fmt.Sprintf("%d,%d", idOf(j), j%2) }), layout: layout{ID: id}}
}

func TestRisingIDsNeedNoCheck(t *testing.T) {
	if r := withIDs(20_000, func(j int) int { return j }).read(t); r.plan.Shards() < 2 || len(r.steps) != 1 {
		t.Errorf("%d shards took the steps %q", r.plan.Shards(), r.steps)
	}
}

func TestRepeatedIDs(t *testing.T) {
	many := job{layout: layout{ID: id}}
	for n := range 70 {
		many.parts = append(many.parts, lines(fmt.Sprintf("id,p b%d,0 a%d,1", n, n%69)))
	}
	checkRefusals(t, []form{
		{"in one shard", job{data: lines("id,p a,0 b,1 a,1"), layout: layout{ID: id}}, `row 4, column "id": the id "a" is also in row 2`},
		{"in shards that each rise", job{parts: []string{lines("id,p a,0 b,1"), lines("id,p b,0 c,1")}, layout: layout{ID: id}}, `/1.csv, row 2 … row 3 of /0.csv`},
		{"far apart", withIDs(20_000, func(j int) int { return j % 19_999 }), `row 20001, column "id": the id "0" is also in row 2`},
		{"a file added twice", withIDs(2000, func(j int) int { return j % 1000 }), "and 990 more"},
		{"among many files", many, `/69.csv, row 3, column "id": the id "a0" is also in row 3 of /0.csv`},
		{"composite", job{data: lines("s,n,p 1,2,0 2,1,1 1,2,1"), layout: layout{ID: []string{"s", "n"}}}, `the id "1|2"`},
	})
}

func TestCollidingHashesAreNoRepeats(t *testing.T) {
	response.WeakenIDHash(t)
	if r := withIDs(3000, func(j int) int { return 5000 - j }).read(t); !slices.Contains(r.steps, "checking ids") {
		t.Errorf("the ids were not checked: %q", r.steps)
	}
	checkRefusals(t, []form{{"a repeat among collisions", withIDs(3000, func(j int) int { return max(5000-j, 2002) }), `the id "2002"`}})
}
