package work

import (
	"context"

	"github.com/thetagrid/thetagrid/pkg/estep"
)

// Count is the E-step.
var Count = declare("count", func(r *Viewed[estep.Request]) mapper[estep.Counts] {
	return overPatterns(r.View, r.Request.Layout(), estep.NewTables(r.Request).Add)
}, (*estep.Counts).Merge)

// overPatterns is the mapper of a pass that reads only the packed form.
func overPatterns[Sum any](view *View, layout estep.Layout, add func(*Sum, *estep.Patterns)) mapper[Sum] {
	return func(ctx context.Context, s *shard, total *Sum) error {
		patterns, err := s.patterns(ctx, view, layout)
		if err == nil {
			add(total, patterns)
		}
		return err
	}
}
