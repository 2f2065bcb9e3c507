package response_test

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/thetagrid/thetagrid/pkg/bank"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/response"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// A job is some files and what to make of them.
type job struct {
	data    string   // /r.csv
	parts   []string // or /0.csv, /1.csv and so on
	items   string
	layout  response.Layout
	purpose response.Purpose // the model is 2pl unless set
}

// A reading is a job that has been examined.
type reading struct {
	*response.Codebook
	plan   *response.Plan
	reader *response.Reader
	steps  []string
}

// overTheWire returns a value as the other end of a connection gets it.
func overTheWire[T any](value *T) (*T, error) {
	var wire bytes.Buffer
	if err := gob.NewEncoder(&wire).Encode(value); err != nil {
		return nil, err
	}
	received := new(T)
	return received, gob.NewDecoder(&wire).Decode(received)
}

func (j job) examine(ctx context.Context) (*reading, error) {
	store, files := storage.Memory(), map[string]string{"/r.csv": j.data}
	if j.parts != nil {
		clear(files)
		for n, part := range j.parts {
			files[fmt.Sprintf("/%d.csv", n)] = part
		}
	}
	j.layout.Files = slices.Sorted(maps.Keys(files))
	files["/items.csv"] = j.items
	for path, text := range files {
		if err := storage.WriteFile(ctx, store, path, []byte(text)); err != nil {
			return nil, err
		}
	}
	if j.purpose.DefaultModel == "" {
		j.purpose.DefaultModel = "2pl"
	}
	var table *bank.Table
	if j.items != "" {
		var err error
		if table, err = bank.Read(ctx, store, "/items.csv", bank.Defaults{Model: j.purpose.DefaultModel, D: 1}); err != nil {
			return nil, err
		}
	}
	return examine(ctx, store, j.layout, table, j.purpose)
}

// examine plays coordinator and worker, with gob between them and no cache.
func examine(ctx context.Context, store storage.Store, layout response.Layout, table *bank.Table, purpose response.Purpose) (*reading, error) {
	plan, err := response.NewPlan(ctx, store, layout, table)
	if err != nil {
		return nil, err
	}
	sent, err := overTheWire(plan)
	if err != nil {
		return nil, err
	}
	r := &reading{plan: plan, reader: response.NewReader(sent, store, storage.Memory(), "/work")}
	r.Codebook, err = response.Examine(ctx, plan, table, purpose, func(ctx context.Context, step response.Step) (*response.Findings, error) {
		r.steps = append(r.steps, step.String())
		sent, err := overTheWire(&step)
		if err != nil {
			return nil, err
		}
		var sum response.Findings
		for shard := plan.Shards() - 1; shard >= 0; shard-- {
			found, err := r.reader.Do(ctx, *sent, shard, func() (*response.Raw, error) { return r.load(ctx, shard) })
			if err == nil {
				found, err = overTheWire(found)
			}
			if err != nil {
				return nil, err
			}
			sum.Merge(found)
		}
		return &sum, nil
	})
	return r, err
}

// load returns a shard that has been spilled and read back.
func (r *reading) load(ctx context.Context, shard int) (*response.Raw, error) {
	raw, err := r.reader.Load(ctx, shard)
	if err != nil {
		return nil, err
	}
	return overTheWire(raw)
}

func (j job) read(t *testing.T) *reading {
	t.Helper()
	r, err := j.examine(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// answers writes out every examinee as "id:01-", with a character for each item
// of the codebook: its category, or a dash. The examinees are sorted.
func (r *reading) answers(ctx context.Context, coding *response.Coding) (string, error) {
	var lines []string
	for shard := range r.plan.Shards() {
		raw, err := r.load(ctx, shard)
		if err != nil {
			return "", err
		}
		ids, answers := raw.IDs(), raw.Code(coding).ByExaminee()
		for j := range raw.Examinees() {
			row := bytes.Repeat([]byte{'-'}, len(coding.Items))
			for _, a := range answers.Of(j) {
				row[a.Item] = '0' + a.Category
			}
			lines = append(lines, fmt.Sprintf("%s:%s", ids.At(j), row))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, " "), nil
}

// A form is a way to write answers, and what they should be read as.
type form struct {
	name string
	job  job
	want string
}

func checkForms(t *testing.T, forms []form) {
	for _, f := range forms {
		t.Run(f.name, func(t *testing.T) {
			r := f.job.read(t)
			if got, err := r.answers(t.Context(), r.Coding(r.Items)); err != nil || got != f.want {
				t.Errorf("got %s, %v; want %s", got, err, f.want)
			}
		})
	}
}

// checkRefusals takes each want as parts of the message, with " … " between them.
func checkRefusals(t *testing.T, forms []form) {
	for _, f := range forms {
		t.Run(f.name, func(t *testing.T) {
			_, err := f.job.examine(t.Context())
			problems, ok := problem.As(err)
			if !ok {
				t.Fatalf("got %v, want a refusal", err)
			}
			for part := range strings.SplitSeq(f.want, " … ") {
				if !strings.Contains(err.Error(), part) {
					t.Errorf("the message lacks %q:\n%v", part, err)
				}
			}
			for _, p := range problems.First {
				if p.Remedy == "" {
					t.Errorf("no remedy: %v", &p)
				}
			}
		})
	}
}

// lines writes a table that is given on one line, with spaces between rows and ␣ for a space.
func lines(rows string) string {
	return strings.NewReplacer(" ", "\n", "␣", " ").Replace(rows) + "\n"
}

type layout = response.Layout

var id = []string{"id"}

func long(l layout) layout {
	l.Shape, l.Item, l.Response = response.Long, "item", "x"
	if l.ID == nil {
		l.ID = id
	}
	return l
}

func strung(l layout) layout {
	l.Shape, l.ID, l.Response = response.Strings, id, "x"
	return l
}

func model(name string) response.Purpose { return response.Purpose{DefaultModel: name} }
