package response

import (
	"cmp"
	"context"
	"fmt"

	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/problem"
)

// A Step is one look at every shard. It travels by gob.
type Step struct {
	Kind      stepKind
	Coding    *Coding // connectStep and reachStep: the items in play
	Examinees int     // connectStep: how many of each shard to look at
}

type stepKind uint8

const (
	regroupStep stepKind = iota + 1
	surveyStep
	sendIDsStep
	checkIDsStep
	connectStep
	reachStep
)

// String says what the step does, for a display of progress.
func (s Step) String() string {
	switch s.Kind {
	case regroupStep:
		return "grouping answers by examinee"
	case sendIDsStep, checkIDsStep:
		return "checking ids"
	case connectStep, reachStep:
		return "checking the design"
	}
	return "reading"
}

// Findings are what a step found in some shards. They travel by gob, and merge
// to the same in any order. The zero Findings are those of no shard.
type Findings struct {
	Survey      survey
	Connections connections
	Answered    bitSet
	Problems    problem.List
}

// Merge adds the findings of other shards.
func (f *Findings) Merge(other *Findings) {
	f.Survey.merge(&other.Survey)
	f.Connections.merge(other.Connections)
	f.Answered.merge(other.Answered)
	f.Problems.Merge(other.Problems)
}

// Do does a step on one shard. If it needs the shard it calls load, which may
// keep what [Reader.Load] returns. Faults of the data go into the findings, so
// that those of all shards are reported together. One that another reader may
// not meet is an error.
func (r *Reader) Do(ctx context.Context, step Step, shard int, load func() (*Raw, error)) (*Findings, error) {
	var found Findings
	err := r.do(ctx, step, shard, load, &found)
	if problems, ok := problem.As(err); ok && !problems.First[0].Local {
		found.Problems.Merge(problems)
		return &found, nil
	}
	return &found, err
}

func (r *Reader) do(ctx context.Context, step Step, shard int, load func() (*Raw, error), found *Findings) error {
	switch step.Kind {
	case regroupStep:
		return r.regroup(ctx, shard, &found.Problems)
	case checkIDsStep:
		return r.checkIDs(ctx, shard, &found.Problems)
	}
	raw, err := load()
	if err != nil {
		return err
	}
	switch step.Kind {
	case surveyStep:
		found.Survey = raw.held.survey()
		found.Problems.Merge(raw.held.Problems)
	case sendIDsStep:
		return r.sendIDs(ctx, shard, raw.held.IDs)
	case connectStep:
		found.Connections = raw.connect(step.Coding, step.Examinees)
	case reachStep:
		found.Answered = raw.answeredByGroups(step.Coding)
	default:
		return fmt.Errorf("response: unknown step %d", step.Kind)
	}
	return nil
}

// A Pass has [Reader.Do] do a step on every shard once, and merges the findings.
type Pass func(ctx context.Context, step Step) (*Findings, error)

// A Purpose says what the answers are read for.
type Purpose struct {
	Score        bool   // nothing is estimated: the items table must know every item
	DefaultModel string // of items for which the table names none
	Alternatives int    // the most options of a keyed item, where its row does not say; 0: any number
	MinAnswers   int    // the fewest answers from which an item is estimated
	FixGiven     bool   // every row that has parameters is an anchor
}

// Examine reads all the data through pass, and returns what it holds or why it
// is refused. The items table is the one that the plan was made with.
func Examine(ctx context.Context, plan *Plan, table *bank.Table, purpose Purpose, pass Pass) (*Codebook, error) {
	if plan.Layout.Shape == Long {
		if _, err := clean(pass(ctx, Step{Kind: regroupStep})); err != nil {
			return nil, err
		}
	}
	found, err := pass(ctx, Step{Kind: surveyStep})
	if err != nil {
		return nil, err
	}
	// Without every row, any further verdict might be wrong.
	if plan.Layout.Shape != Long && found.Survey.Rows < plan.Rows() || found.Survey.Rows == 0 {
		return nil, cmp.Or(found.Problems.Err(), fmt.Errorf("response: the survey saw only %d rows", found.Survey.Rows))
	}
	if plan.Layout.Shape != Long && !disjoint(found.Survey.IDs) {
		if _, err := clean(pass(ctx, Step{Kind: sendIDsStep})); err != nil {
			return nil, err
		}
		checked, err := pass(ctx, Step{Kind: checkIDsStep})
		if err != nil {
			return nil, err
		}
		found.Problems.Merge(checked.Problems)
	}
	book, err := newCodebook(plan, cmp.Or(table, &bank.Table{}), purpose, found)
	if err != nil || purpose.Score {
		return book, err
	}
	if err := book.checkDesign(ctx, pass); err != nil {
		return nil, err
	}
	return book, nil
}

// clean turns the problems that a pass found into its error.
func clean(found *Findings, err error) (*Findings, error) {
	if err != nil {
		return nil, err
	}
	return found, found.Problems.Err()
}
