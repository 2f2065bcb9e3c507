package work

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/thetagrid/thetagrid/internal/cluster"
	"github.com/thetagrid/thetagrid/internal/proctest"
	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/estep"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/response"
	"github.com/thetagrid/thetagrid/pkg/score"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

const (
	examinees = 9000
	plenty    = 1 << 30
)

// A rig is an examined job on an embedded broker.
type rig struct {
	*Job
	service *Service
	book    *response.Codebook
	close   func()
}

func must[T any](t *testing.T) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func newRig(t *testing.T, memory int64) rig { return newRigOn(t, cluster.Config{}, memory) }

func newRigOn(t *testing.T, config cluster.Config, memory int64) rig {
	ctx, store, folder := t.Context(), storage.New(), t.TempDir()
	text, random := []byte("id,q1,q2,q3\n"), rand.New(rand.NewPCG(1, 2))
	for j := range examinees {
		text = fmt.Appendf(text, "s%d,%d,%d,%d\n", examinees-j, random.IntN(2), random.IntN(2), j%2)
	}
	path := filepath.Join(folder, "answers.csv")
	if err := storage.WriteFile(ctx, store, path, text); err != nil {
		t.Fatal(err)
	}
	plan := must[*response.Plan](t)(response.NewPlan(ctx, store, response.Layout{Files: []string{path}, ID: []string{"id"}}, nil))
	r := rig{service: NewService(store, memory)}
	coordinator := must[*cluster.Coordinator](t)(cluster.Connect(ctx, config, r.service))
	r.close = sync.OnceFunc(coordinator.Close)
	t.Cleanup(r.close)
	r.Job = must[*Job](t)(Begin(ctx, coordinator, r.service, Manifest{Plan: plan, Folder: folder}, cluster.Spec{Name: folder}))
	r.book = must[*response.Codebook](t)(response.Examine(ctx, plan, nil, response.Purpose{DefaultModel: "2pl"},
		func(ctx context.Context, step response.Step) (*response.Findings, error) {
			found, err := Examine.Run(ctx, r.Job, step)
			return &found, err
		}))
	return r
}

// test returns the view and the starting values of some of the items.
func (r rig) test(t *testing.T, items []response.Item) (*View, []item.Item) {
	var started []item.Item
	for _, it := range items {
		started = append(started, item.Start(item.TwoPL, 1, it.Counts, 0))
	}
	return must[*View](t)(NewView(r.book.Coding(items))), started
}

func (r rig) count(t *testing.T, items []response.Item) []float64 {
	view, started := r.test(t, items)
	request := estep.Request{Items: started, Populations: []grid.Normal{grid.Standard}, Grid: grid.Even(-4, 4, 17), Mass: examinees}
	return must[estep.Counts](t)(Count.Run(t.Context(), r.Job, Viewed[estep.Request]{view, request})).Cells.Floats()
}

func (r rig) spilled(t *testing.T) int {
	files, _ := r.service.store.List(t.Context(), filepath.Join(r.manifest.Folder, "spilled"))
	return len(files)
}

func TestMemoryChangesNoCount(t *testing.T) {
	roomy := newRig(t, plenty)
	want := roomy.count(t, roomy.book.Items)
	if total := floats.Sum(want[:17]); !(math.Abs(total-examinees) < 1e-6) || roomy.spilled(t) > 0 {
		t.Errorf("%g examinees were counted, and %d shards spilled", total, roomy.spilled(t))
	}
	for _, memory := range []int64{0, 150_000} {
		tight := newRig(t, memory)
		for range 2 {
			if !slices.Equal(tight.count(t, tight.book.Items), want) {
				t.Errorf("the counts differ with %d bytes", memory)
			}
		}
		if tight.spilled(t) == 0 {
			t.Errorf("nothing is spilled with %d bytes", memory)
		}
	}
}

func TestAnotherViewIsPackedAfresh(t *testing.T) {
	used, fresh := newRig(t, plenty), newRig(t, plenty)
	used.count(t, used.book.Items[:2])
	if !slices.Equal(used.count(t, used.book.Items[1:]), fresh.count(t, fresh.book.Items[1:])) {
		t.Error("the counts depend on the pass before")
	}
}

func TestAJobGivesItsMemoryBack(t *testing.T) {
	r := newRig(t, plenty)
	left := func() int64 { return r.service.raw.left.Load() + r.service.packed.left.Load() }
	r.count(t, r.book.Items)
	r.count(t, r.book.Items[1:])
	during := left()
	r.close()
	if during >= plenty || left() != plenty {
		t.Errorf("of %d bytes, %d were left during the job and %d after", plenty, during, left())
	}
}

func TestScoresComeInInputOrder(t *testing.T) {
	r := newRig(t, plenty)
	view, items := r.test(t, r.book.Items)
	var file bytes.Buffer
	scored := must[Scored](t)(WriteScores(t.Context(), r.Job, ScoresRequest{
		View: view, Scoring: score.Request{Items: items, Estimators: []score.Estimator{score.EAP}}, Groups: []string{"all"}, Format: arrowio.CSV,
	}, &file))
	lines := strings.Fields(file.String())
	if shards := r.manifest.Plan.Shards(); shards < 2 || scored.Rows != examinees || len(lines) != 1+examinees {
		t.Fatalf("%d shards gave %d rows and %d lines", shards, scored.Rows, len(lines))
	}
	for j, line := range lines[1:] {
		if want := fmt.Sprintf("s%d,all,3,", examinees-j); !strings.HasPrefix(line, want) {
			t.Fatalf("got %s, want %s…", line, want)
		}
	}
}

func TestAnUnknownPassIsNamed(t *testing.T) {
	_, err := Pass[int, int]{name: "later"}.Run(t.Context(), newRig(t, plenty).Job, 1)
	if err == nil || !strings.Contains(err.Error(), `no pass "later"`) {
		t.Errorf("got %v", err)
	}
}

func TestAWorkerThatMayNotReadTheDataLeavesItToOthers(t *testing.T) {
	address := proctest.FreeAddress(t)
	var serving sync.WaitGroup
	t.Cleanup(serving.Wait)
	for _, store := range []storage.Store{storage.New(), must[storage.Store](t)(storage.Confined([]string{t.TempDir()})), storage.Memory()} {
		worker := cluster.NewWorker(cluster.WorkerConfig{URL: address, Threads: 1}, NewService(store, plenty))
		serving.Go(func() { _ = worker.Serve(t.Context()) })
	}
	if r := newRigOn(t, cluster.Config{Listen: address, Workers: 3}, plenty); r.book.Examinees != examinees {
		t.Errorf("found %g examinees", r.book.Examinees)
	}
}
