package storage_test

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/thetagrid/thetagrid/internal/s3test"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func confined(t *testing.T, allowed ...string) storage.Store {
	store, err := storage.Confined(allowed)
	must(t, err)
	return store
}

func inEveryStore(t *testing.T, test func(t *testing.T, store storage.Store, folder string)) {
	s3test.Start(t, nil)
	allowed := t.TempDir()
	t.Run("local", func(t *testing.T) { test(t, storage.New(), t.TempDir()) })
	t.Run("confined", func(t *testing.T) { test(t, confined(t, allowed), allowed) })
	t.Run("memory", func(t *testing.T) { test(t, storage.Memory(), "work") })
	t.Run("s3", func(t *testing.T) { test(t, storage.New(), s3test.Bucket+"/2027") })
}

func TestAFileAppearsWholeOrNotAtAll(t *testing.T) {
	inEveryStore(t, func(t *testing.T, store storage.Store, folder string) {
		ctx, path := t.Context(), storage.Join(folder, "new", "a b+ü%.csv")
		must(t, storage.WriteFile(ctx, store, path, nil))
		old := []byte{}
		for _, data := range [][]byte{noise(10), noise(17 << 20)} {
			for _, commit := range []bool{false, true} {
				w, err := store.Create(ctx, path)
				must(t, err)
				_, err = w.Write(data)
				must(t, err)
				if files, _ := store.List(ctx, folder); len(files) != 1 || files[0].Size != int64(len(old)) {
					t.Fatalf("before the commit the folder holds %v", files)
				}
				if commit {
					must(t, w.Commit())
					old = data
				}
				w.Abort()
				if got, err := storage.ReadFile(ctx, store, path); err != nil || !bytes.Equal(got, old) {
					t.Fatalf("read %d bytes (%v), want %d", len(got), err, len(old))
				}
			}
		}
	})
}

func TestReadsKeepTheContractOfTheIOPackage(t *testing.T) {
	inEveryStore(t, func(t *testing.T, store storage.Store, folder string) {
		path, data := storage.Join(folder, "f"), noise(300)
		must(t, storage.WriteFile(t.Context(), store, path, data))
		object, err := store.Open(t.Context(), path)
		must(t, err)
		defer object.Close()
		must(t, iotest.TestReader(storage.Reader(object), data))
		if n, err := object.ReadAt(make([]byte, 9), 295); n != 5 || !errors.Is(err, io.EOF) {
			t.Errorf("past the end: %d, %v", n, err)
		}
	})
}

func TestFolders(t *testing.T) {
	inEveryStore(t, func(t *testing.T, store storage.Store, folder string) {
		ctx, at := t.Context(), func(name string) string { return storage.Join(folder, name) }
		for _, name := range []string{"d/b", "d/a/z", "d2/x"} {
			must(t, storage.WriteFile(ctx, store, at(name), []byte(name)))
		}
		must(t, store.Rename(ctx, at("d/b"), at("d/c/b")))
		files, err := store.List(ctx, at("d"))
		must(t, err)
		first, _ := store.Stat(ctx, at("d/a/z"))
		second, _ := store.Stat(ctx, at("d/c/b"))
		if !slices.Equal(files, []storage.Info{first, second}) || first.Size != 5 || first.Version == "" {
			t.Errorf("listed %v, want %v and %v", files, first, second)
		}
		if info, err := store.Stat(ctx, at("d")); err != nil || !info.Folder {
			t.Errorf("the folder is %v, %v", info, err)
		}
		for range 2 {
			must(t, store.RemoveAll(ctx, at("d")))
			must(t, store.Remove(ctx, at("d/a/z")))
		}
		_, openErr := store.Open(ctx, at("d/a/z"))
		_, statErr := store.Stat(ctx, at("d"))
		_, listErr := store.List(ctx, at("d"))
		for _, err := range []error{openErr, statErr, listErr} {
			if !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("after removal: %v", err)
			}
		}
		_, err = store.Stat(ctx, at("d2/x"))
		must(t, err)
	})
}

func TestAWorkerKeepsToWhatIsAllowed(t *testing.T) {
	s3test.Start(t, nil)
	ctx, top, anywhere := t.Context(), t.TempDir(), storage.New()
	in, out := filepath.Join(top, "in"), filepath.Join(top, "in-not")
	for _, path := range []string{in + "/data", out + "/data", s3test.Bucket + "/in/data", s3test.Bucket + "/in-not/data"} {
		must(t, storage.WriteFile(ctx, anywhere, path, []byte("kept")))
	}
	for link, target := range map[string]string{
		"in/away": out, "in/up": "..", "in/file": out + "/data", "in/dangling": out + "/new", "in/near": in + "/data", "alias": in,
	} {
		if err := os.Symlink(target, filepath.Join(top, link)); err != nil {
			t.Skip("no symbolic links:", err)
		}
	}
	if _, err := storage.Confined([]string{in + "/data"}); !problem.Is(err) {
		t.Errorf("a file is allowed as a folder: %v", err)
	}
	store := confined(t, filepath.Join(top, "alias"), s3test.Bucket+"/in/")
	for _, path := range []string{in + "/data", in + "/near", top + "/alias/data", in + "/up/in/data", s3test.Bucket + "/in/data"} {
		if _, err := storage.ReadFile(ctx, store, path); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
	if _, err := storage.ReadFile(ctx, store, in+"/file"); !problem.Is(err) {
		t.Errorf("a link to a file outside: %v", err)
	}
	if storage.WriteFile(ctx, store, in+"/dangling/x", nil) == nil {
		t.Error("wrote through a dangling link")
	}
	for _, folder := range []string{out, in + "/../in-not", in + "/away", in + "/up/in-not", s3test.Bucket + "/in-not", s3test.Bucket + "/in/../in-not"} {
		path, inside := folder+"/data", in+"/data"
		if storage.IsS3(path) {
			inside = s3test.Bucket + "/in/data"
		}
		_, openErr := store.Open(ctx, path)
		_, listErr := store.List(ctx, folder)
		for n, err := range []error{
			openErr, listErr, storage.WriteFile(ctx, store, path, nil), storage.WriteFile(ctx, store, folder+"/sub/new", nil),
			store.Sync(ctx, path), store.Remove(ctx, path), store.RemoveAll(ctx, path), store.Rename(ctx, path, inside), store.Rename(ctx, inside, path),
		} {
			if !problem.Is(err) {
				t.Errorf("%s, operation %d: %v", folder, n, err)
			}
		}
	}
	if files, _ := anywhere.List(ctx, out); len(files) != 1 || files[0].Size != 4 {
		t.Errorf("outside there is now %v", files)
	}
}

func TestListSurvivesLinksInACircleOrToNothing(t *testing.T) {
	folder := t.TempDir()
	must(t, storage.WriteFile(t.Context(), storage.New(), filepath.Join(folder, "sub", "f"), nil))
	if err := os.Symlink(folder, filepath.Join(folder, "sub", "top")); err != nil {
		t.Skip("no symbolic links:", err)
	}
	must(t, os.Symlink("nothing", filepath.Join(folder, ".#lock")))
	if files, err := storage.New().List(t.Context(), folder); err != nil || len(files) != 1 {
		t.Errorf("listed %v, %v", files, err)
	}
	must(t, os.Symlink("nothing", filepath.Join(folder, "part-2.csv")))
	if _, err := storage.New().List(t.Context(), folder); err == nil {
		t.Error("a part that is missing goes unnoticed")
	}
}
