package response

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/problem"
)

// Ids that rise through the data are distinct, which the survey shows at no
// cost. Otherwise shards send the hashes of their ids to a few of their number,
// which look for equal hashes, and then at the ids behind those.

// hashID is a variable so that a test can make hashes collide.
var hashID = xxh3.Hash

// An idRange is the first and last id of a shard.
type idRange struct {
	First, Last []byte
	Rising      bool
}

// compareIDs orders numbers by value, and ids of one length as text.
func compareIDs(a, b []byte) int {
	if len(a) != len(b) {
		return cmp.Compare(len(a), len(b))
	}
	return bytes.Compare(a, b)
}

func rangeOf(ids arrowio.Text) idRange {
	for j := 1; j < ids.Len(); j++ {
		if compareIDs(ids.At(j-1), ids.At(j)) >= 0 {
			return idRange{}
		}
	}
	return idRange{First: slices.Clone(ids.At(0)), Last: slices.Clone(ids.At(ids.Len() - 1)), Rising: true}
}

// disjoint reports whether the ranges prove that no id occurs twice.
func disjoint(ranges []idRange) bool {
	slices.SortFunc(ranges, func(a, b idRange) int { return compareIDs(a.First, b.First) })
	for n, r := range ranges {
		if !r.Rising || n > 0 && compareIDs(ranges[n-1].Last, r.First) >= 0 {
			return false
		}
	}
	return true
}

func (r *Reader) sendIDs(ctx context.Context, shard int, ids arrowio.Text) error {
	sections := make([][]byte, r.ids.Receivers)
	for n := range sections {
		sections[n] = make([]byte, 0, 9*ids.Len()/len(sections))
	}
	for j := range ids.Len() {
		hash := hashID(ids.At(j))
		to := r.ids.ReceiverOf(hash)
		sections[to] = binary.LittleEndian.AppendUint64(sections[to], hash)
	}
	return r.ids.Send(ctx, shard, sections)
}

// checkIDs refuses the repeated ids among those sent to a shard.
func (r *Reader) checkIDs(ctx context.Context, shard int, problems *problem.List) error {
	sections, err := r.ids.Receive(ctx, shard)
	if err != nil {
		return err
	}
	// A few at a time are enough for a message; more are looked at only if those were collisions.
	const batch = 10
	for suspects := repeatedHashes(sections); len(suspects) > 0; {
		some := suspects[:min(batch, len(suspects))]
		suspects = suspects[len(some):]
		if err := r.confirm(ctx, sections, some, problems); err != nil {
			return err
		}
		if problems.Err() != nil {
			problems.More += int64(len(suspects))
			break
		}
	}
	return nil
}

// repeatedHashes returns each hash that occurs more than once, in the order of the second occurrences.
func repeatedHashes(sections [][]byte) []uint64 {
	total := 0
	for _, section := range sections {
		total += len(section) / 8
	}
	// An open-addressed set. The lowest bit of an entry says that it has been
	// reported, and the next is set so that no entry is 0.
	table := make([]uint64, 1<<bits.Len(uint(total+total/4)))
	mask := uint64(len(table) - 1)
	var repeated []uint64
	for _, section := range sections {
		for ; len(section) > 0; section = section[8:] {
			key := hashKey(binary.LittleEndian.Uint64(section))
			at := key >> 2 & mask
			for table[at] != 0 && table[at]&^1 != key {
				at = (at + 1) & mask
			}
			switch table[at] {
			case 0:
				table[at] = key
			case key:
				table[at], repeated = key|1, append(repeated, key)
			}
		}
	}
	return repeated
}

func hashKey(hash uint64) uint64 { return hash&^1 | 2 }

// confirm reads the ids behind some hashes, and refuses each that is repeated, once.
func (r *Reader) confirm(ctx context.Context, sections [][]byte, suspects []uint64, problems *problem.List) error {
	seen := map[string][]place{}
	for shard, section := range sections {
		holds := false
		for ; len(section) > 0 && !holds; section = section[8:] {
			holds = slices.Contains(suspects, hashKey(binary.LittleEndian.Uint64(section)))
		}
		if !holds {
			continue
		}
		file := r.plan.Data.Chunks[shard].File
		batch, err := r.files.Read(ctx, r.plan.Data, shard, r.plan.Sources[file].Wants[:len(r.plan.Layout.ID)])
		if err != nil {
			return err
		}
		ids := joinIDs(batch.Cells)
		for j := range ids.Len() {
			if id := ids.At(j); slices.Contains(suspects, hashKey(hashID(id))) && len(seen[string(id)]) < 2 {
				seen[string(id)] = append(seen[string(id)], place{file, batch.Places.Row(j)})
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(seen)) {
		if places := seen[id]; len(places) == 2 && id != "" {
			problems.Add(r.plan.at(places[1], problem.Problem{Column: r.plan.Layout.ID[0], Value: id,
				Cause:  fmt.Sprintf("the id %q is also in %s", id, r.plan.refer(places[0], places[1])),
				Remedy: "remove one of the rows, or list all columns that make up the id in data.id; a file with a row per answer needs data.layout: long"}))
		}
	}
	return nil
}
