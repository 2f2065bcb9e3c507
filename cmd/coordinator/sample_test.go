package main

import (
	"strconv"
	"testing"

	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/simulate"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// A sample is simulated answers, as the cells of a wide file.
type sample struct {
	items   []string
	answers [][]string // by examinee
}

// drawSample draws examinees from N(mean, 1), who answer every item of a table.
func drawSample(t *testing.T, itemsTable string, examinees int, mean float64, seed uint64) sample {
	t.Helper()
	store := storage.Memory()
	if err := storage.WriteFile(t.Context(), store, "/items.csv", []byte(itemsTable)); err != nil {
		t.Fatal(err)
	}
	table, err := bank.Read(t.Context(), store, "/items.csv", bank.Defaults{})
	if err != nil {
		t.Fatal(err)
	}
	rows, items, err := table.Calibrated(bank.Score)
	if err != nil {
		t.Fatal(err)
	}
	design := simulate.Design{Items: items, Populations: []grid.Normal{{Mean: mean, SD: 1}}, Guessing: grid.ChanceGuessing(4), Seed: seed}
	s := sample{answers: make([][]string, examinees)}
	for _, column := range design.Draw(examinees).Shard.Columns {
		s.items = append(s.items, rows[column.Item].Name)
		for j, category := range column.Categories {
			s.answers[j] = append(s.answers[j], strconv.Itoa(int(category)))
		}
	}
	return s
}
