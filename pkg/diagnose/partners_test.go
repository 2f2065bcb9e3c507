package diagnose

import (
	"reflect"
	"slices"
	"testing"

	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/simulate"
)

func TestPartnersMergeInAnyOrder(t *testing.T) {
	const items = 3 * allPairsUpTo
	design := simulate.Design{Items: slices.Repeat([]item.Item{twoPL(1, 0)}, items), Missing: 0.985}
	merged := func(order ...int) (total [][]partner) {
		for _, part := range order {
			total = mergePartners(total, findPartners(design.DrawPart(part, 300).Shard, items))
		}
		return total
	}
	one, other := merged(0, 1, 2), merged(2, 0, 1)
	if !reflect.DeepEqual(one, other) {
		t.Error("the order of the shards changes the partners")
	}
	if pairs := newPairing(items, one); pairs.len() > mostPairs || pairs.len() < mostPairs/2 {
		t.Errorf("%d pairs are examined", pairs.len())
	}
}

func TestALargeBankKeepsThePairsThatWereAnswered(t *testing.T) {
	const items, examinees = 1200, 12_000
	design := simulate.Design{Items: slices.Repeat([]item.Item{twoPL(1.5, 0)}, items)}
	design.Booklets = slices.Collect(slices.Chunk(seeded(1).Perm(items), 30))
	sample, passage := design.Draw(examinees), simulate.Design{Seed: 9}.Draw(examinees).Abilities
	pair := []int{slices.Min(design.Booklets[0]), slices.Max(design.Booklets[0])}
	for _, i := range pair {
		redraw(sample.Shard, i, design.Items[i], func(j int) float64 { return sample.Abilities[j] + 3*passage[j] })
	}
	result := mustRun(t, trueTest(design.Items, sample.Shard), Shard{Options: sample.Shard})
	if len(result.Pairs) == 0 || result.Pairs[0].First != pair[0] || result.Pairs[0].Second != pair[1] || !result.Dimensions.Unidimensional {
		t.Errorf("the pairs are %v, want %v first; eigenvalue %.2f", result.Pairs, pair, result.Dimensions.Eigenvalue)
	}
}

// Under half of the pairs are kept here, and they must stand for the rest.
func TestASecondAbilityShowsInALargeScatteredBank(t *testing.T) {
	const items, examinees = 2000, 12_000
	design := simulate.Design{Items: slices.Repeat([]item.Item{twoPL(1.8, 0)}, items), Missing: 0.98}
	sample, other := design.Draw(examinees), simulate.Design{Seed: 9}.Draw(examinees).Abilities
	test := trueTest(design.Items, sample.Shard)
	if d := mustRun(t, test, Shard{Options: sample.Shard}).Dimensions; !d.Unidimensional {
		t.Errorf("one ability has the eigenvalue %.2f, with noise %.2f", d.Eigenvalue, d.Noise)
	}
	for i := 0; i < items; i += 2 {
		redraw(sample.Shard, i, design.Items[i], func(j int) float64 { return 0.6*sample.Abilities[j] + 0.8*other[j] })
	}
	if d := mustRun(t, test, Shard{Options: sample.Shard}).Dimensions; d.Unidimensional {
		t.Errorf("two abilities have the eigenvalue %.2f, with noise %.2f", d.Eigenvalue, d.Noise)
	}
}
