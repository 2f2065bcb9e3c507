package arrowio_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/thetagrid/thetagrid/internal/s3test"
	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// inFolder makes a new folder that holds the files the working directory.
func inFolder(t *testing.T, files ...string) storage.Store {
	t.Chdir(t.TempDir())
	store := storage.New()
	for n := 0; n < len(files); n += 2 {
		if err := storage.WriteFile(t.Context(), store, files[n], []byte(files[n+1])); err != nil {
			t.Fatal(err)
		}
	}
	return store
}

func TestFoldersGlobsAndPartitions(t *testing.T) {
	typed := encode(t, arrowio.Parquet, arrowio.FloatColumn("q1", []float64{1}, 0), arrowio.StringColumn("id", []string{"b"}))
	store := inFolder(t,
		"d/land=A%20T/part-0.csv", "id,q1,q2\na,0,1\n",
		"d/land=A%20T/.part-0.csv.crc", "crc",
		"d/land=B/part-0.parquet", typed,
		"d/land=C/own.csv", "land;id\nown;c\n",
		"d/land=__HIVE_DEFAULT_PARTITION__/000000_0", "q2,id\n0,d\n",
		"d/land=B/no-rows.csv", "id,q1\n",
		"d/_SUCCESS", "", "d/_temporary/0/part-9.csv", "id\nx\n", "d/README.txt", "Notes", "d/~$open.xlsx", "lock",
		"odd [1]/r.csv", "id\ne\n")
	header := []string{"id", "q1", "q2", "land"}
	all := grid{header, {"a", "0", "1", "A T"}, {"b", "1", "", "B"}, {"c", "", "", "own"}, {"d", "", "0", ""}}
	here, _ := os.Getwd()
	for _, patterns := range [][]string{{"d"}, {"d/"}, {"./d/*"}, {filepath.Join(here, "d")}, {"d/**"}, {"d/*/*.csv", "d"}} {
		want := all
		if len(patterns) > 1 {
			want = grid{header, all[1], all[3], all[2], all[4]}
		}
		expect(t, store, arrowio.Options{}, want, patterns...)
	}
	expect(t, store, arrowio.Options{}, all[:2], "**/part-0.csv")
	expect(t, store, arrowio.Options{}, gridOf("id e"), "odd [1]/r.csv")
	expect(t, store, arrowio.Options{}, gridOf("id e"), "odd [1]/*.csv")
}

func TestMissingDataIsRefused(t *testing.T) {
	store := inFolder(t, "none/_SUCCESS", "", "delta/_delta_log/0.json", "{}", "delta/p.csv", clean,
		"parts/a.csv", clean, "parts/b.csv", "", "parts/c.sav", "SPSS")
	for pattern, says := range map[string][]string{
		"r.csv": {"r.csv", "no such file"}, "none": {"none", "no data file"}, "*.tsv": {"*.tsv", "matches"},
		"absent/*.csv": {"matches"}, "delta": {"Delta"}, "parts": {"b.csv", "empty", "c.sav", "SPSS"},
	} {
		_, err := read(t.Context(), store, arrowio.Options{}, pattern)
		refused(t, err, says...)
	}
}

func TestAFileThatChangesIsNamed(t *testing.T) {
	store := inFolder(t, "r.csv", clean)
	reader := arrowio.NewReader(store)
	data, err := reader.Open(t.Context(), []string{"r.csv"}, arrowio.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile("r.csv", []byte(clean+"x,1,1,1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err = reader.Read(t.Context(), data, 0, nil)
	refused(t, err, "r.csv", "changed during the run")
	if err := os.Remove("r.csv"); err != nil {
		t.Fatal(err)
	}
	_, err = reader.Read(t.Context(), data, 0, nil)
	refused(t, err, "r.csv", "has gone")
}

func TestChecksumIsOfTheFileAsStored(t *testing.T) {
	for _, content := range []string{"\ufeffid\rx\r", gzipped(clean), encode(t, arrowio.Parquet, arrowio.IntColumn("n", []int{1}))} {
		got, err := read(t.Context(), storeOf(t, "r", content), arrowio.Options{}, "r")
		if want := fmt.Sprintf("xxh3:%016x", xxh3.HashString(content)); err != nil || got.data.Files[0].Checksum != want {
			t.Errorf("got %+v (%v), want %s", got.data, err, want)
		}
	}
}

var errDisk = errors.New("the disk failed")

// watched is a store that counts its reads, and can fail from one of them on.
type watched struct {
	storage.Store
	failFrom int // counted from 1

	mutex          sync.Mutex
	reads, largest int
}

type watchedObject struct {
	storage.Object
	*watched
}

func (w *watched) Open(ctx context.Context, path string) (storage.Object, error) {
	object, err := w.Store.Open(ctx, path)
	return watchedObject{object, w}, err
}

func (w watchedObject) ReadAt(buffer []byte, offset int64) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.reads, w.largest = w.reads+1, max(w.largest, len(buffer))
	if w.failFrom > 0 && w.reads >= w.failFrom {
		return 0, errDisk
	}
	return w.Object.ReadAt(buffer, offset)
}

func TestAFailureOfTheStoreIsNoFaultOfTheFile(t *testing.T) {
	for _, content := range []string{clean, gzipped(clean), fixture(t, "pandas.parquet"), fixture(t, "polars.arrow"), fixture(t, "openpyxl.xlsx")} {
		for reads := 1; ; reads++ {
			store := &watched{Store: storeOf(t, "r", content), failFrom: reads}
			_, err := read(t.Context(), store, arrowio.Options{}, "r")
			if store.reads < reads {
				break
			}
			if !errors.Is(err, errDisk) || problem.Is(err) {
				t.Errorf("%.8q, at read %d: got %v", content, reads, err)
			}
		}
	}
}

func TestGlobsAndPartitionsOnS3(t *testing.T) {
	s3test.Start(t, nil)
	store, root := storage.New(), s3test.Bucket
	for path, content := range map[string]string{
		"/d/day=1/a.csv.gz": gzipped("id\na\n"), "/d/day=2/b": encode(t, arrowio.Parquet, arrowio.StringColumn("id", []string{"b"})), "/d/_SUCCESS": "",
	} {
		if err := storage.WriteFile(t.Context(), store, root+path, []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
	for _, pattern := range []string{"", "/d", "/d/", "/d/day=*/*", "/*"} {
		expect(t, store, arrowio.Options{}, gridOf("id,day a,1 b,2"), root+pattern)
	}
}
