// Package exchange moves data between shards through a folder that every
// worker can reach. Each sender writes one file with a section per receiver,
// and each receiver reads its section of every file.
package exchange

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/thetagrid/thetagrid/pkg/storage"
)

// concurrentReads hides the latency of an object store.
const concurrentReads = 8

// An Exchange is a folder of senders' files.
type Exchange struct {
	Store  storage.Store
	Folder string
}

func (e Exchange) path(sender int) string { return storage.Join(e.Folder, strconv.Itoa(sender)) }

// Send writes a sender's file: the offsets of its sections, then the sections.
// Sending again replaces the file whole.
func (e Exchange) Send(ctx context.Context, sender int, sections [][]byte) error {
	end := 8 * (len(sections) + 1)
	offsets := binary.LittleEndian.AppendUint64(nil, uint64(end))
	for _, section := range sections {
		end += len(section)
		offsets = binary.LittleEndian.AppendUint64(offsets, uint64(end))
	}
	file := append(make([]byte, 0, end), offsets...)
	for _, section := range sections {
		file = append(file, section...)
	}
	return storage.WriteFile(ctx, e.Store, e.path(sender), file)
}

// Receive returns the receiver's section from each of the senders.
func (e Exchange) Receive(ctx context.Context, senders, receiver int) ([][]byte, error) {
	sections := make([][]byte, senders)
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
	var span [16]byte
	if _, err := io.ReadFull(io.NewSectionReader(file, 8*int64(receiver), 16), span[:]); err != nil {
		return nil, err
	}
	from, to := binary.LittleEndian.Uint64(span[:]), binary.LittleEndian.Uint64(span[8:])
	if from > to || to > uint64(file.Info().Size) {
		return nil, io.ErrUnexpectedEOF
	}
	section := make([]byte, to-from)
	_, err = io.ReadFull(io.NewSectionReader(file, int64(from), int64(len(section))), section)
	return section, err
}
