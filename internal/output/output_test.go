package output_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/thetagrid/thetagrid/internal/output"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// publish runs a command whose every result holds the same text.
func publish(ctx context.Context, store storage.Store, plan output.Plan, text string) error {
	folder, err := output.Open(ctx, store, plan)
	if err != nil {
		return err
	}
	defer folder.Close(ctx)
	for _, name := range plan.Results {
		err := folder.Write(ctx, name, func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return err
		})
		if err != nil {
			return err
		}
	}
	_, err = folder.Publish(ctx, output.Record{Warnings: []string{text}})
	return err
}

func plan(folder string, results ...string) output.Plan {
	return output.Plan{Path: folder, Command: "calibrate", Results: results}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// contents returns every file below a folder, by name.
func contents(t *testing.T, folder string) map[string]string {
	t.Helper()
	infos, err := storage.New().List(t.Context(), folder)
	must(t, err)
	files := map[string]string{}
	for _, info := range infos {
		data, err := os.ReadFile(info.Path)
		must(t, err)
		files[filepath.ToSlash(info.Path[len(folder)+1:])] = string(data)
	}
	return files
}

func names(t *testing.T, folder string) string {
	t.Helper()
	return strings.Join(slices.Sorted(maps.Keys(contents(t, folder))), " ")
}

func TestStaleResultsGoAndTheUsersFilesStay(t *testing.T) {
	folder := t.TempDir()
	must(t, publish(t.Context(), storage.New(), plan(folder, "items.csv", "dif.csv", "edited.csv", "parts/1"), "old"))
	must(t, os.WriteFile(filepath.Join(folder, "notes.txt"), nil, 0o666))
	must(t, os.WriteFile(filepath.Join(folder, "edited.csv"), []byte("my own"), 0o666))
	must(t, publish(t.Context(), storage.New(), plan(folder, "items.csv"), "new"))
	if got, want := names(t, folder), "edited.csv items.csv notes.txt run.json"; got != want {
		t.Errorf("the folder holds %s, want %s", got, want)
	}
	if entries, _ := os.ReadDir(folder); len(entries) != 4 {
		t.Errorf("empty folders are left: %v", entries)
	}
}

func TestRefusals(t *testing.T) {
	for name, c := range map[string]struct {
		change func(folder string, plan *output.Plan) error
		says   string
	}{
		"an input": {func(folder string, p *output.Plan) error {
			p.Inputs = []string{folder + "/./items.csv"}
			return nil
		}, "this run reads the file"},
		"a stale input behind a link": {func(folder string, p *output.Plan) error {
			p.Results, p.Inputs = nil, []string{filepath.Join(folder, "bank.csv")}
			return os.Link(filepath.Join(folder, "items.csv"), p.Inputs[0])
		}, "this run reads the file"},
		"a file of the user's": {func(folder string, p *output.Plan) error {
			p.Results = []string{"scores.csv"}
			return os.WriteFile(filepath.Join(folder, "scores.csv"), []byte("mine"), 0o666)
		}, "no run.json lists"},
		"a folder of the user's": {func(folder string, p *output.Plan) error {
			p.Results = []string{"responses"}
			return storage.WriteFile(t.Context(), storage.New(), filepath.Join(folder, "responses", "real.csv"), nil)
		}, "real.csv"},
		"another program's run.json": {func(folder string, _ *output.Plan) error {
			return os.WriteFile(filepath.Join(folder, "run.json"), []byte(`{"loss": 1}`), 0o666)
		}, "not the record of a thetagrid run"},
		"a later format": {func(folder string, _ *output.Plan) error {
			return os.WriteFile(filepath.Join(folder, "run.json"), []byte(`{"program": "thetagrid", "format": 99}`), 0o666)
		}, "format 99"},
		"another command's result": {func(_ string, p *output.Plan) error {
			p.Command, p.Results = "information", []string{"information.csv"}
			return nil
		}, "holds the results of calibrate"},
		"a file as the folder": {func(folder string, p *output.Plan) error {
			p.Path = filepath.Join(folder, "items.csv")
			return nil
		}, "the output is a file"},
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			second := plan(folder, "items.csv")
			must(t, publish(t.Context(), storage.New(), second, "old"))
			must(t, c.change(folder, &second))
			before := contents(t, folder)
			err := publish(t.Context(), storage.New(), second, "new")
			if !problem.Is(err) || !strings.Contains(err.Error(), c.says) {
				t.Errorf("got %v, want a problem that says %q", err, c.says)
			}
			if after := contents(t, folder); !maps.Equal(before, after) {
				t.Errorf("the folder went from %v to %v", before, after)
			}
		})
	}
}

func TestARecordCannotNameFilesOutsideItsFolder(t *testing.T) {
	top := t.TempDir()
	record := `{"program": "thetagrid", "format": 1, "command": "calibrate", "files": [{"name": "../keep", "size": 0}]}`
	must(t, storage.WriteFile(t.Context(), storage.New(), filepath.Join(top, "out", "run.json"), []byte(record)))
	must(t, os.WriteFile(filepath.Join(top, "keep"), nil, 0o666))
	must(t, publish(t.Context(), storage.New(), plan(filepath.Join(top, "out"), "items.csv"), "new"))
	if got, want := names(t, top), "keep out/items.csv out/run.json"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// dying is a store whose process dies after a number of changes.
type dying struct {
	storage.Store
	left int
}

var errDead = errors.New("dead")

func (d *dying) change(do func() error) error {
	if d.left--; d.left < 0 {
		return errDead
	}
	return do()
}

func (d *dying) Create(ctx context.Context, path string) (w storage.Writer, err error) {
	err = d.change(func() error { w, err = d.Store.Create(ctx, path); return err })
	return w, err
}

func (d *dying) Rename(ctx context.Context, from, to string) error {
	return d.change(func() error { return d.Store.Rename(ctx, from, to) })
}

func (d *dying) Remove(ctx context.Context, path string) error {
	return d.change(func() error { return d.Store.Remove(ctx, path) })
}

func (d *dying) RemoveAll(ctx context.Context, path string) error {
	return d.change(func() error { return d.Store.RemoveAll(ctx, path) })
}

func TestDeathAtAnyStepNeverMixesRuns(t *testing.T) {
	const writes = 4 // two results, run.json and the journal
	for steps, died := 0, true; died; steps++ {
		folder := t.TempDir()
		must(t, publish(t.Context(), storage.New(), plan(folder, "items.csv", "dif.csv"), "old"))
		died = publish(t.Context(), &dying{storage.New(), steps}, plan(folder, "items.csv", "scores.csv"), "new") != nil

		record, err := output.ReadRecord(t.Context(), storage.New(), folder)
		if steps <= writes && (err != nil || record.Warnings[0] != "old") {
			t.Errorf("a write failed after %d steps and cost the earlier result: %v", steps, err)
		}
		for _, file := range record.Files {
			if got := contents(t, folder)[file.Name]; got != record.Warnings[0] {
				t.Errorf("after %d steps, the %s run.json lists %s, which holds %q", steps, record.Warnings[0], file.Name, got)
			}
		}

		next, err := output.Open(t.Context(), storage.New(), plan(folder))
		must(t, err)
		next.Sweep(t.Context())
		must(t, publish(t.Context(), storage.New(), plan(folder, "items.csv"), "third"))
		if got, want := names(t, folder), "items.csv run.json"; got != want {
			t.Errorf("after %d steps, the next run leaves %s, want %s", steps, got, want)
		}
	}
}

func TestARunThatPublishesNothingLeavesNothing(t *testing.T) {
	top := t.TempDir()
	folder, err := output.Open(t.Context(), storage.New(), plan(filepath.Join(top, "out")))
	must(t, err)
	must(t, folder.Write(t.Context(), "items.csv", func(io.Writer) error { return nil }))
	folder.Close(t.Context())
	if entries, _ := os.ReadDir(top); len(entries) > 0 {
		t.Errorf("left %v", entries)
	}
}

func ExampleDescribe() {
	ctx, store := context.Background(), storage.Memory()
	if err := storage.WriteFile(ctx, store, "a.csv", []byte("abc")); err != nil {
		fmt.Println(err)
	}
	fmt.Println(output.Describe(ctx, store, []string{"a.csv"}))
	// Output: [{a.csv 3 sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad}] <nil>
}

// The sample must stay readable for as long as the format is 1.
func TestFormat1IsRead(t *testing.T) {
	record, err := output.ReadRecord(t.Context(), storage.New(), filepath.Join("testdata", "format1"))
	must(t, err)
	if record.Command != "calibrate" || record.Examinees != 1000 || !record.Converged || record.Parameters != 10 ||
		record.AIC != 5337.61 || record.AnswersDigest == "" || record.Files[1] != (output.File{Name: "items.csv", Size: 330}) {
		t.Errorf("got %+v with %+v", record, record.Fit)
	}
}

func TestALockedFolderTakesOneRunAndIsSwept(t *testing.T) {
	ctx, path := t.Context(), t.TempDir()
	open := func() *output.Folder {
		folder, err := output.Open(ctx, storage.New(), plan(path))
		must(t, err)
		return folder
	}
	killed, first, second := open(), open(), open()
	must(t, killed.Write(ctx, "items.csv", func(io.Writer) error { return nil }))
	must(t, first.Lock(ctx))
	if err := second.Lock(ctx); err == nil || problem.Is(err) {
		t.Errorf("got %v, want a failure that is worth a retry", err)
	}
	second.Close(ctx)
	first.Close(ctx)
	if entries, _ := os.ReadDir(path); len(entries) > 0 {
		t.Errorf("left %v", entries)
	}
}

func TestARunThatWasTakenForDeadSparesItsSuccessorsResult(t *testing.T) {
	ctx, p := t.Context(), plan(t.TempDir(), "items.csv", "report.html")
	frozen, err := output.Open(ctx, storage.New(), p)
	must(t, err)
	must(t, frozen.Write(ctx, "items.csv", func(io.Writer) error { return nil }))

	successor, err := output.Open(ctx, storage.New(), p)
	must(t, err)
	successor.Sweep(ctx)
	must(t, publish(ctx, storage.New(), p, "new"))
	before := contents(t, p.Path)

	must(t, frozen.Write(ctx, "report.html", func(io.Writer) error { return nil }))
	if _, err := frozen.Publish(ctx, output.Record{}); err == nil || problem.Is(err) {
		t.Errorf("got %v, want a failure that is worth a retry", err)
	}
	frozen.Close(ctx)
	if after := contents(t, p.Path); !maps.Equal(before, after) {
		t.Errorf("the folder went from %v to %v", before, after)
	}
}

// volatile is a store that notes which files a power cut would empty.
type volatile struct {
	storage.Store
	synced map[string]bool
	lost   []string
}

func (v *volatile) Sync(ctx context.Context, path string) error {
	v.synced[path] = true
	return v.Store.Sync(ctx, path)
}

func (v *volatile) Rename(ctx context.Context, from, to string) error {
	if !v.synced[from] {
		v.lost = append(v.lost, to)
	}
	return v.Store.Rename(ctx, from, to)
}

func TestALongRunsResultsAreOnDiskBeforeTheyReplaceAny(t *testing.T) {
	store := &volatile{Store: storage.New(), synced: map[string]bool{}}
	must(t, publish(t.Context(), store, plan(t.TempDir(), "items.csv", "parts/1"), "new")) // started at the zero time
	if store.lost != nil {
		t.Errorf("a power cut would empty %v", store.lost)
	}
}

func TestAShortRunWaitsForTheDiskOnlyToReplaceAResult(t *testing.T) {
	p := plan(t.TempDir(), "items.csv")
	for _, replaces := range []bool{false, true} {
		store := &volatile{Store: storage.New(), synced: map[string]bool{}}
		folder, err := output.Open(t.Context(), store, p)
		must(t, err)
		must(t, folder.Write(t.Context(), "items.csv", func(io.Writer) error { return nil }))
		_, err = folder.Publish(t.Context(), output.Record{Started: time.Now()})
		must(t, err)
		folder.Close(t.Context())
		if safe := store.lost == nil; safe != replaces {
			t.Errorf("replacing: %t; a power cut would empty %v", replaces, store.lost)
		}
	}
}

func TestAResultThatIsOpenInASpreadsheetNeverCostsTheOthers(t *testing.T) {
	p := plan(t.TempDir(), "groups.csv", "items.csv")
	must(t, publish(t.Context(), storage.New(), p, "old"))
	open, err := os.Open(filepath.Join(p.Path, "items.csv"))
	must(t, err)
	defer open.Close()
	want := "new"
	if err := publish(t.Context(), storage.New(), p, "new"); err != nil {
		want = "old"
		if runtime.GOOS != "windows" || !strings.Contains(err.Error(), "open in another program") {
			t.Error(err)
		}
	}
	if got := contents(t, p.Path); got["groups.csv"] != want || got["items.csv"] != want || got["run.json"] == "" {
		t.Errorf("the folder holds %q", got)
	}
}
