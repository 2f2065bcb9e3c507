package adaptive_test

import (
	"fmt"
	"log"

	"github.com/thetagrid/thetagrid/pkg/adaptive"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/score"
)

// A delivery service runs one test. Its examinee solves every item below b = 1.
func Example() {
	var items []item.Item
	for tenths := -30.0; tenths <= 30; tenths++ {
		it, err := item.New(item.Ogive, 1, []item.Parameter{{Name: "a", Value: 1.2}, {Name: "b", Value: tenths / 10}})
		if err != nil {
			log.Fatal(err)
		}
		items = append(items, it)
	}
	plan, err := adaptive.NewPool(items, grid.Standard, grid.Guessing{}).Plan(adaptive.Design{Estimator: score.WLE, Rule: adaptive.Xi, SE: 0.35})
	if err != nil {
		log.Fatal(err)
	}

	test := plan.Start(1)
	for i, ok := test.Next(); ok; i, ok = test.Next() {
		category := 0
		if i < 40 {
			category = 1
		}
		if err := test.Record(i, category); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Printf("%.2f ± %.2f after %d items\n", test.Estimate().Ability, test.Estimate().SE, len(test.Answers()))
	// Output: 0.98 ± 0.33 after 11 items
}
