package exchange

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"strconv"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/thetagrid/thetagrid/pkg/storage"
)

// concurrentReads hides the latency of an object store.
const concurrentReads = 8

var errDamaged = errors.New("it is damaged")

// An Exchange is a folder of files from shards, of which all send and some receive.
type Exchange struct {
	Store     storage.Store
	Folder    string
	Shards    int
	Receivers int // from 1 to Shards; they are spread evenly among the shards
}

// ReceiverOf maps a hash onto a receiver, by its high bits.
func (e Exchange) ReceiverOf(hash uint64) int {
	high, _ := bits.Mul64(hash, uint64(e.Receivers))
	return int(high)
}

func (e Exchange) path(sender int) string { return storage.Join(e.Folder, strconv.Itoa(sender)) }

// An entry of a file's table says where a section is, and what it hashes to.
type entry struct{ From, To, Hash uint64 }

const entrySize = 24

// Send writes a sender's file: a table, then a section for each receiver.
// Sending again replaces the file whole.
func (e Exchange) Send(ctx context.Context, sender int, sections [][]byte) error {
	table, end := make([]entry, len(sections)), uint64(entrySize*len(sections))
	for n, section := range sections {
		table[n] = entry{From: end, To: end + uint64(len(section)), Hash: xxh3.Hash(section)}
		end = table[n].To
	}
	file, err := binary.Append(make([]byte, 0, end), binary.LittleEndian, table)
	if err != nil {
		return err
	}
	for _, section := range sections {
		file = append(file, section...)
	}
	return storage.WriteFile(ctx, e.Store, e.path(sender), file)
}

// Receive returns what each shard sent to this one, exactly as it was sent,
// or nothing if this one is no receiver.
func (e Exchange) Receive(ctx context.Context, shard int) ([][]byte, error) {
	receiver := shard * e.Receivers / e.Shards
	if (shard+1)*e.Receivers/e.Shards == receiver {
		return nil, nil
	}
	sections := make([][]byte, e.Shards)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentReads)
	for sender := range sections {
		group.Go(func() (err error) {
			if sections[sender], err = e.read(ctx, sender, receiver); err != nil {
				return fmt.Errorf("reading the work file %s: %w", e.path(sender), err)
			}
			return nil
		})
	}
	return sections, group.Wait()
}

func (e Exchange) read(ctx context.Context, sender, receiver int) ([]byte, error) {
	file, err := e.Store.Open(ctx, e.path(sender))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var where entry
	if err := binary.Read(io.NewSectionReader(file, entrySize*int64(receiver), entrySize), binary.LittleEndian, &where); err != nil {
		return nil, err
	}
	if where.From > where.To || where.To > uint64(file.Info().Size) {
		return nil, errDamaged
	}
	section := make([]byte, where.To-where.From)
	if _, err := io.ReadFull(io.NewSectionReader(file, int64(where.From), int64(len(section))), section); err != nil {
		return nil, err
	}
	if xxh3.Hash(section) != where.Hash {
		return nil, errDamaged
	}
	return section, nil
}
