package calibrate

import (
	"context"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/covariance"
	"github.com/thetagrid/thetagrid/pkg/estep"
	"github.com/thetagrid/thetagrid/pkg/item"
)

// InMemory returns the data and the design for calibrating shards that are in
// memory, with one model per item. The design holds what the answers tell; anchors,
// priors and the guessing distribution are the caller's to add.
func InMemory(models []item.Model, shards ...*answer.Shard) (Data, Design) {
	design := Design{Groups: []Group{{Name: "1"}}}
	for i, model := range models {
		design.Items = append(design.Items, Item{Name: strconv.Itoa(i + 1), Model: model, Counts: make([]float64, 2)})
	}
	for _, shard := range shards {
		unweighted := answer.Shard{Frequency: shard.Frequency}
		design.Weighted = design.Weighted || shard.Weight != nil
		design.MostAnswers = max(design.MostAnswers, int(slices.Max(append(shard.Answered(), 0))))
		for j := range shard.Examinees {
			for len(design.Groups) <= shard.GroupOf(j) {
				design.Groups = append(design.Groups, Group{Name: strconv.Itoa(len(design.Groups) + 1)})
			}
			group := &design.Groups[shard.GroupOf(j)]
			group.Examinees, group.Mass = group.Examinees+unweighted.Mass(j), group.Mass+shard.Mass(j)
		}
		for _, column := range shard.Columns {
			it := &design.Items[column.Item]
			for n, category := range column.Categories {
				for len(it.Counts) <= int(category) {
					it.Counts = append(it.Counts, 0)
				}
				it.Answered += unweighted.Mass(column.Row(n))
				it.Counts[category] += shard.Mass(column.Row(n))
			}
		}
	}
	return &memoryData{shards: shards, patterns: make([]*estep.Patterns, len(shards))}, design
}

type memoryData struct {
	shards   []*answer.Shard
	patterns []*estep.Patterns
}

func (m *memoryData) Count(ctx context.Context, request estep.Request) (estep.Counts, error) {
	return sumShards(ctx, m, request.Layout(), estep.NewTables(request).Add, (*estep.Counts).Merge)
}

func (m *memoryData) Inform(ctx context.Context, request covariance.Request) (covariance.Sums, error) {
	return sumShards(ctx, m, request.Layout(), covariance.NewTables(request).Add, (*covariance.Sums).Merge)
}

func sumShards[Sum any](ctx context.Context, m *memoryData, layout estep.Layout, add func(*Sum, *estep.Patterns), merge func(*Sum, Sum)) (Sum, error) {
	var (
		total   Sum
		merging sync.Mutex
		threads errgroup.Group
	)
	threads.SetLimit(runtime.GOMAXPROCS(0))
	for s, shard := range m.shards {
		threads.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			if m.patterns[s] == nil {
				m.patterns[s] = estep.Pack(shard, layout)
			}
			var sum Sum
			add(&sum, m.patterns[s])
			merging.Lock()
			defer merging.Unlock()
			merge(&total, sum)
			return nil
		})
	}
	err := threads.Wait()
	return total, err
}
