package work

import (
	"context"
	"fmt"
	"io"

	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/score"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// ScoresRequest says how to score, and how to write the scores.
type ScoresRequest struct {
	View    *View
	Scoring score.Request
	Groups  []string // their names, as the view numbers them
	Format  arrowio.Format
}

// Scored is what the scores pass tells the coordinator.
type Scored struct {
	Rows       int64
	Unanswered int64 // rows without an answer to an item that counts
}

func (s *Scored) merge(other Scored) {
	s.Rows += other.Rows
	s.Unanswered += other.Unanswered
}

// scores has each shard write its part of the scores file.
var scores = declare("scores", func(r *ScoresRequest) mapper[Scored] {
	scorer := score.New(r.Scoring)
	return func(ctx context.Context, s *shard, scored *Scored) error {
		answers, raw, err := s.answers(ctx, r.View)
		if err != nil {
			return err
		}
		ids := raw.IDs()
		found := scorer.Score(answers, ids.At)
		scored.Rows += int64(answers.Examinees)
		groups := make([]string, answers.Examinees)
		for j, answered := range found.Answered {
			groups[j] = r.Groups[answers.GroupOf(j)]
			if answered == 0 {
				scored.Unanswered++
			}
		}
		columns := []arrowio.Column{arrowio.TextColumn("id", ids), arrowio.StringColumn("group", groups), arrowio.IntColumn("answered", found.Answered)}
		for _, column := range found.Columns {
			columns = append(columns, arrowio.FloatColumn(column.Name, column.Values, column.Decimals))
		}
		part, err := arrowio.Encode(r.Format, columns)
		if err != nil {
			return err
		}
		return storage.WriteFile(ctx, s.parts, s.manifest.part("scores", s.number), part)
	}
}, (*Scored).merge)

// WriteScores has the workers score every examinee, and streams their parts to w
// as one file, in the order of the shards.
func WriteScores(ctx context.Context, job *Job, request ScoresRequest, w io.Writer) (Scored, error) {
	scored, err := scores.Run(ctx, job, request)
	if err != nil {
		return scored, err
	}
	file := arrowio.NewJoiner(w, request.Format)
	for number := range job.manifest.Plan.Shards() {
		if err := ctx.Err(); err != nil {
			return scored, err
		}
		part, err := storage.ReadFile(ctx, job.parts, job.manifest.part("scores", number))
		if err != nil {
			return scored, fmt.Errorf("%w; the coordinator and every worker must share the output folder", err)
		}
		if err := file.Add(part); err != nil {
			return scored, err
		}
	}
	return scored, file.Close()
}
