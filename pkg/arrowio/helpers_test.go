package arrowio_test

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// A grid is a table as text, with the names in its first row.
type grid [][]string

// gridOf splits rows at spaces and cells at commas.
func gridOf(text string) (g grid) {
	for row := range strings.FieldsSeq(text) {
		g = append(g, strings.Split(row, ","))
	}
	return g
}

// storeOf returns a store that holds files, given as path and content in turn.
func storeOf(t testing.TB, files ...string) storage.Store {
	store := storage.Memory()
	for file := range slices.Chunk(files, 2) {
		if err := storage.WriteFile(t.Context(), store, file[0], []byte(file[1])); err != nil {
			t.Fatal(err)
		}
	}
	return store
}

// A reading is what came of reading a dataset.
type reading struct {
	data   *arrowio.Dataset
	grid   grid    // under the first file's names
	places []int64 // of each row
}

// read reads every chunk as workers do: from a dataset that came by gob, in no
// order, on several goroutines. It fails unless all forms give the same cells.
func read(ctx context.Context, store storage.Store, options arrowio.Options, patterns ...string) (reading, error) {
	opened, err := arrowio.NewReader(store).Open(ctx, patterns, options)
	if err != nil {
		return reading{}, err
	}
	var wire bytes.Buffer
	r := reading{data: new(arrowio.Dataset), grid: grid{opened.Files[0].Columns}}
	if err := gob.NewEncoder(&wire).Encode(opened); err != nil {
		return r, err
	}
	if err := gob.NewDecoder(&wire).Decode(r.data); err != nil {
		return r, err
	}
	r.grid, r.places = append(r.grid, make(grid, opened.Rows())...), make([]int64, opened.Rows())
	reader := arrowio.NewReader(store)
	var group errgroup.Group
	group.SetLimit(3)
	for _, chunk := range rand.New(rand.NewPCG(1, 2)).Perm(len(opened.Chunks)) {
		if chunk == 5 {
			reader.Release() // at any time
		}
		group.Go(func() error { return r.readChunk(ctx, reader, chunk) })
	}
	return r, group.Wait()
}

func (r *reading) readChunk(ctx context.Context, reader *arrowio.Reader, chunk int) error {
	c := r.data.Chunks[chunk]
	names := r.data.Files[c.File].Columns
	var wants []arrowio.Want
	for column := range names {
		for _, form := range []arrowio.Form{arrowio.AsText, arrowio.AsLabels, arrowio.AsCodes} {
			wants = append(wants, arrowio.Want{Column: column, Form: form})
		}
	}
	batch, err := reader.Read(ctx, r.data, chunk, wants)
	if err != nil {
		return err
	}
	rows := r.grid[1+c.First:][:batch.Rows]
	for n := range rows {
		rows[n], r.places[int(c.First)+n] = make([]string, len(r.grid[0])), batch.Places.Row(n)
	}
	for column, name := range names {
		cells, err := agreed(batch.Cells[3*column].Text, batch.Cells[3*column+1].Labels, batch.Cells[3*column+2].Codes)
		if err != nil || len(cells) != len(rows) {
			return fmt.Errorf("column %q has %d cells in %d rows: %w", name, len(cells), len(rows), err)
		}
		for n, at := 0, slices.Index(r.grid[0], name); at >= 0 && n < len(rows); n++ {
			rows[n][at] = cells[n]
		}
	}
	return nil
}

func agreed(text arrowio.Text, labels arrowio.Labels, codes arrowio.Codes) ([]string, error) {
	cells, coded, distinct := make([]string, text.Len()), make([]string, text.Len()), map[string]bool{}
	for n, code := range codes.Cells {
		if codes.Rows != nil {
			n = int(codes.Rows[n])
		}
		coded[n] = codes.Texts[code]
	}
	for n := range cells {
		cells[n] = string(text.At(n))
		distinct[cells[n]] = true
		if label := string(labels.Texts.At(int(labels.Cells[n]))); label != cells[n] || !codes.TooMany && coded[n] != cells[n] {
			return nil, fmt.Errorf("row %d is %q as text, %q as a label and %q as a code", n, cells[n], label, coded[n])
		}
	}
	if len(distinct) != labels.Texts.Len() {
		return nil, fmt.Errorf("%d texts have %d labels", len(distinct), labels.Texts.Len())
	}
	delete(distinct, "")
	complete := len(codes.Cells) == len(cells) || len(codes.Cells) == 0
	if codes.TooMany && len(distinct) < arrowio.MaxCodes/2 || complete != (codes.Rows == nil) || slices.Contains(codes.Texts, "") {
		return nil, fmt.Errorf("%d texts have the codes %+v", len(distinct), codes)
	}
	return cells, nil
}

// expect reads the patterns, and compares.
func expect(t testing.TB, store storage.Store, options arrowio.Options, want grid, patterns ...string) reading {
	t.Helper()
	got, err := read(t.Context(), store, options, patterns...)
	if err != nil {
		t.Fatal(err)
	}
	for n := range min(len(want), len(got.grid)) {
		if !slices.Equal(got.grid[n], want[n]) {
			t.Fatalf("row %d is %q, want %q", n, got.grid[n], want[n])
		}
	}
	if len(got.grid) != len(want) {
		t.Fatalf("got %d rows, want %d", len(got.grid)-1, len(want)-1)
	}
	return got
}

// refused checks that err is a problem that says all the phrases.
func refused(t testing.TB, err error, phrases ...string) {
	t.Helper()
	if !problem.Is(err) {
		t.Fatalf("got %v, want a problem that says %q", err, phrases)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Errorf("%q does not say %q", err, phrase)
		}
	}
}

// refusal returns the error of reading one file.
func refusal(t testing.TB, path, content string, options arrowio.Options) error {
	_, err := read(t.Context(), storeOf(t, path, content), options, path)
	return err
}
