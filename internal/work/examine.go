package work

import (
	"context"

	"github.com/thetagrid/thetagrid/pkg/response"
)

// Examine does one step of [response.Examine]: it regroups long files, surveys
// the answers, looks for repeated ids or checks the design.
var Examine = declare("examine", func(step *response.Step) mapper[response.Findings] {
	return func(ctx context.Context, s *shard, total *response.Findings) error {
		found, err := s.reader.Do(ctx, *step, s.number, func() (*response.Raw, error) { return s.raw(ctx) })
		total.Merge(found)
		return err
	}
}, func(total *response.Findings, part response.Findings) { total.Merge(&part) })
