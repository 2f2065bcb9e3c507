package work

import (
	"context"

	"github.com/thetagrid/thetagrid/pkg/diagnose"
)

// Diagnose is any pass of the diagnostics. Its view must code options, not categories.
var Diagnose = declare("diagnose", func(r *Viewed[*diagnose.Request]) mapper[diagnose.Sums] {
	tables := diagnose.NewTables(r.Request)
	return func(ctx context.Context, s *shard, total *diagnose.Sums) error {
		options, raw, err := s.answers(ctx, r.View)
		if err != nil {
			return err
		}
		shard := diagnose.Shard{Options: options}
		for _, comparison := range r.Request.Test.Comparisons {
			shard.Labels = append(shard.Labels, raw.Labels(comparison.By, comparison.Groups))
		}
		tables.Add(total, shard)
		return nil
	}
}, (*diagnose.Sums).Merge)
