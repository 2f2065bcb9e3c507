// Package messages reads the flatbuffers that frame Arrow IPC: Message.fbs,
// Schema.fbs and File.fbs of the Arrow format.
//
// arrow-go gives a batch's length only by decoding the batch, and allocates
// whatever count a damaged schema claims. This package gives the lengths, and
// checks those counts first. Like the flatbuffers library, it panics on an
// offset that is out of range. It does no I/O.
package messages

import (
	"errors"

	flatbuffers "github.com/google/flatbuffers/go"
)

// The slots of the tables.
const (
	messageKind     = 6
	messageHeader   = 8
	messageBody     = 10
	messageMetadata = 12

	batchLength      = 4
	batchBuffers     = 8
	batchViewBuffers = 12
	dictionaryBatch  = 6

	schemaFields   = 6
	schemaMetadata = 8
	fieldKind      = 8
	fieldType      = 10
	fieldChildren  = 14
	fieldMetadata  = 16
	unionTypeIDs   = 6

	footerSchema       = 6
	footerDictionaries = 8
	footerBatches      = 10
)

// The kinds of message, the kind of a union field, and the size of a Block.
const (
	schemaMessage     = 1
	dictionaryMessage = 2
	batchMessage      = 3
	unionField        = 14
	blockSize         = 24
)

var errCount = errors.New("its metadata claim more than they can hold")

// A Message describes a schema, a dictionary or a batch of rows.
type Message struct {
	BodySize int64
	IsBatch  bool
	Rows     int64 // of a batch or a dictionary
}

// Parse reads a message's metadata.
func Parse(data []byte) (Message, error) {
	root := rootOf(data)
	m := Message{BodySize: root.GetInt64Slot(messageBody, 0)}
	root.length(messageMetadata)
	switch header := root.child(messageHeader); root.GetByteSlot(messageKind, 0) {
	case schemaMessage:
		header.checkSchema()
	case dictionaryMessage:
		m.Rows = header.child(dictionaryBatch).batchRows()
	case batchMessage:
		m.IsBatch, m.Rows = true, header.batchRows()
	}
	if *root.room < 0 || m.BodySize < 0 || m.Rows < 0 {
		return Message{}, errCount
	}
	return m, nil
}

// ParseFooter returns where a file's dictionaries and batches start.
func ParseFooter(data []byte) (offsets []int64, err error) {
	root := rootOf(data)
	root.child(footerSchema).checkSchema()
	for _, slot := range []flatbuffers.VOffsetT{footerDictionaries, footerBatches} {
		for n := range root.length(slot) {
			offsets = append(offsets, root.GetInt64(root.element(slot, n, blockSize)))
		}
	}
	if *root.room < 0 {
		return nil, errCount
	}
	return offsets, nil
}

// A table shares with all others of its buffer the room that is left for
// elements of vectors. That also ends a cycle of fields.
type table struct {
	flatbuffers.Table
	room *int
}

func rootOf(data []byte) table {
	return table{flatbuffers.Table{Bytes: data, Pos: flatbuffers.GetUOffsetT(data)}, new(min(len(data)/4, 1<<20))}
}

func (t table) at(offset flatbuffers.UOffsetT) table {
	t.Pos = t.Indirect(offset)
	return t
}

func (t table) child(slot flatbuffers.VOffsetT) table {
	return t.at(t.Pos + flatbuffers.UOffsetT(t.Offset(slot)))
}

// length returns the length of a vector, or 0 once there is no room.
func (t table) length(slot flatbuffers.VOffsetT) int {
	offset := flatbuffers.UOffsetT(t.Offset(slot))
	if offset == 0 {
		return 0
	}
	if *t.room -= t.VectorLen(offset); *t.room < 0 {
		return 0
	}
	return t.VectorLen(offset)
}

func (t table) element(slot flatbuffers.VOffsetT, n, size int) flatbuffers.UOffsetT {
	return t.Vector(flatbuffers.UOffsetT(t.Offset(slot))) + flatbuffers.UOffsetT(n*size)
}

func (t table) checkSchema() {
	t.length(schemaMetadata)
	t.checkFields(schemaFields)
}

func (t table) checkFields(slot flatbuffers.VOffsetT) {
	for n := range t.length(slot) {
		field := t.at(t.element(slot, n, flatbuffers.SizeUOffsetT))
		field.length(fieldMetadata)
		if field.GetByteSlot(fieldKind, 0) == unionField {
			field.child(fieldType).length(unionTypeIDs)
		}
		field.checkFields(fieldChildren)
	}
}

func (t table) batchRows() int64 {
	buffers := int64(t.length(batchBuffers))
	for n := range t.length(batchViewBuffers) {
		if t.GetInt64(t.element(batchViewBuffers, n, flatbuffers.SizeInt64)) > buffers {
			return -1
		}
	}
	return t.GetInt64Slot(batchLength, 0)
}
