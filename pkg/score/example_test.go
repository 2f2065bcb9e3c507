package score_test

import (
	"context"
	"fmt"
	"log"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/score"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// One examinee is scored from an items table.
func Example() {
	table, err := bank.Read(context.Background(), storage.New(), "testdata/items.csv", bank.Defaults{})
	if err != nil {
		log.Fatal(err)
	}
	_, items, err := table.Calibrated(bank.Score)
	if err != nil {
		log.Fatal(err)
	}
	scorer := score.New(score.Request{Items: items})

	// Items count from 0 in the table's order, and categories from the lowest.
	answers := []answer.Answer{{Item: 0, Category: 1}, {Item: 1, Category: 0}, {Item: 3, Category: 2}}
	for _, estimator := range []score.Estimator{score.EAP, score.WLE} {
		estimate := scorer.One(estimator, answers)
		fmt.Printf("%s %.3f ± %.3f\n", estimator, estimate.Ability, estimate.SE)
	}
	// Output:
	// eap 0.186 ± 0.643
	// wle 0.344 ± 0.922
}
