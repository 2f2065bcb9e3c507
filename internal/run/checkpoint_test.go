package run

import (
	"bytes"
	"encoding/gob"
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/thetagrid/thetagrid/pkg/calibrate"
	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/item/itemtest"
	"github.com/thetagrid/thetagrid/pkg/simulate"
)

var update = flag.Bool("update", false, "write the sample of a checkpoint again")

// Builds without a version cannot tell their checkpoints apart, and gob passes over fields that it does not know.
func TestAStoredCheckpointResumes(t *testing.T) {
	const sample, after = "testdata/checkpoint.gob", 2
	items := itemtest.Mixed(rand.New(rand.NewPCG(1, 2)), 6, item.TwoPL)
	shard := simulate.Design{Items: items, Populations: []grid.Normal{{SD: 1}}, Seed: 1}.Draw(2000).Shard
	data, design := calibrate.InMemory(slices.Repeat([]item.Model{item.TwoPL}, len(items)), shard)
	fresh, err := calibrate.Fit(t.Context(), data, design, calibrate.Options{AfterIteration: func(i calibrate.Iteration, state *calibrate.State) error {
		if !*update || i.Number != after {
			return nil
		}
		var stored bytes.Buffer
		if err := gob.NewEncoder(&stored).Encode(checkpoint{State: state}); err != nil {
			return err
		}
		return os.WriteFile(sample, stored.Bytes(), 0o666)
	}})
	if err != nil {
		t.Fatal(err)
	}

	stored, err := os.ReadFile(sample)
	if err != nil {
		t.Fatal(err)
	}
	var saved checkpoint
	if err := gob.NewDecoder(bytes.NewReader(stored)).Decode(&saved); err != nil || len(saved.State.Iterations) != after {
		t.Fatalf("the sample is no longer read: %v", err)
	}
	resumed, err := calibrate.Fit(t.Context(), data, design, calibrate.Options{Resume: saved.State})
	if err != nil {
		t.Fatal(err)
	}
	if !resumed.Converged || !(math.Abs(resumed.LogLikelihood-fresh.LogLikelihood) < 1e-4) {
		t.Errorf("resumed, the log-likelihood is %g; afresh, %g", resumed.LogLikelihood, fresh.LogLikelihood)
	}
}
