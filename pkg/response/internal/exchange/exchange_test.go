package exchange

import (
	"errors"
	"fmt"
	"testing"

	"github.com/thetagrid/thetagrid/pkg/storage"
)

func TestSectionsArriveWholeOrNotAtAll(t *testing.T) {
	ctx, e := t.Context(), Exchange{Store: storage.New(), Folder: t.TempDir(), Shards: 3, Receivers: 2}
	for sender, sections := range [][][]byte{{[]byte("a"), nil}, {[]byte("b"), []byte("cd")}, {nil, nil}} {
		if err := e.Send(ctx, sender, sections); err != nil {
			t.Fatal(err)
		}
	}
	for shard, want := range []string{`[]`, `["a" "b" ""]`, `["" "cd" ""]`} {
		if got, err := e.Receive(ctx, shard); err != nil || fmt.Sprintf("%q", got) != want {
			t.Errorf("shard %d got %q, %v; want %s", shard, got, err, want)
		}
	}
	file, err := storage.ReadFile(ctx, e.Store, e.path(1))
	if err != nil {
		t.Fatal(err)
	}
	short := file[: len(file)-1 : len(file)-1]
	for _, damaged := range [][]byte{short, append(short, 'x')} {
		if err := storage.WriteFile(ctx, e.Store, e.path(1), damaged); err != nil {
			t.Fatal(err)
		}
		if _, err := e.Receive(ctx, 2); !errors.Is(err, errDamaged) {
			t.Errorf("got %v from a damaged file", err)
		}
	}
}
