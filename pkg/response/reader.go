package response

import (
	"context"

	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/response/internal/exchange"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// roomyRows is how many row numbers all shards may list before memory matters more than speed.
const roomyRows = 16 << 20

// How many rows one shard receives from all others.
const (
	fewestReceived = 1 << 15
	mostReceived   = 1 << 21
)

// A Reader reads the shards of one plan on a worker. It is safe for concurrent use.
type Reader struct {
	plan      *Plan
	files     *arrowio.Reader
	rules     ruleIndex
	rows, ids exchange.Exchange
	roomyRows int // one shard's share
}

// NewReader returns a reader of the plan's files in data. Long files and the
// check for repeated ids pass through a folder in work, which all workers of
// the job must share, and which must stay until the job ends.
func NewReader(plan *Plan, data, work storage.Store, folder string) *Reader {
	// Every receiver reads from every shard, so there are no more of them than cores and memory call for.
	among := func(name string, receivers int64) exchange.Exchange {
		return exchange.Exchange{Store: work, Folder: storage.Join(folder, name), Shards: plan.Shards(), Receivers: int(min(receivers, int64(plan.Shards())))}
	}
	rows := plan.Rows()
	return &Reader{
		plan: plan, files: arrowio.NewReader(data), rules: plan.Rules.index(), roomyRows: roomyRows / max(plan.Shards(), 1),
		rows: among("rows", max(min(1+rows/fewestReceived, 256), 1+rows/mostReceived)),
		ids:  among("ids", 1+rows/mostReceived),
	}
}

// Release frees what the reader has cached of the files. It can still read.
func (r *Reader) Release() { r.files.Release() }

// Load reads a shard. For a long file, [Examine] must have run or be running.
func (r *Reader) Load(ctx context.Context, shard int) (*Raw, error) {
	load := r.loadRows
	if r.plan.Layout.Shape == Long {
		load = r.loadLong
	}
	s, err := load(ctx, shard)
	if err != nil {
		return nil, err
	}
	return s.finish(), nil
}

// loadRows reads a chunk in which each row is an examinee.
func (r *Reader) loadRows(ctx context.Context, shard int) (*sheet, error) {
	chunk := &r.plan.Data.Chunks[shard]
	source := &r.plan.Sources[chunk.File]
	batch, err := r.files.Read(ctx, r.plan.Data, shard, source.Wants)
	if err != nil {
		return nil, err
	}
	s := r.newSheet(batch.Rows, func(j int) place { return place{chunk.File, batch.Places.Row(j)} })
	s.First = chunk.First
	about, answers := r.plan.Layout.split(batch.Cells)
	s.setIDs(about.ids)
	s.describe(about)
	if r.plan.Layout.Shape == Strings {
		s.addStrings(answers[0].Text)
		return s, nil
	}
	for n, name := range source.Items {
		s.addColumn(name, answers[n].Codes, chunk.File)
	}
	return s, nil
}
