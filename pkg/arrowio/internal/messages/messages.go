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
	dictionaryID     = 4
	dictionaryBatch  = 6

	schemaFields    = 6
	schemaMetadata  = 8
	fieldKind       = 8
	fieldType       = 10
	fieldDictionary = 12
	fieldChildren   = 14
	fieldMetadata   = 16
	unionTypeIDs    = 6

	footerSchema       = 6
	footerDictionaries = 8
	footerBatches      = 10
)

// The kinds of message, some kinds of field, and the size of a Block.
const (
	schemaMessage     = 1
	dictionaryMessage = 2
	batchMessage      = 3
	unionField        = 14
	binaryViewField   = 23
	stringViewField   = 24
	blockSize         = 24
)

var errCount = errors.New("its metadata claim more than they can hold")

// A Message describes a schema, a dictionary or a batch of rows.
type Message struct {
	BodySize int64
	IsBatch  bool
	Rows     int64 // of a batch or a dictionary
}

// A Parser reads the metadata of one file or stream, the schema first.
type Parser struct {
	views map[int64]int // how many arrays of views each dictionary has, and the rows
}

// rows takes the place of a dictionary's id for a batch of rows.
const rows = -1

// Message reads a message's metadata.
func (p *Parser) Message(data []byte) (Message, error) {
	root := rootOf(data)
	m := Message{BodySize: root.GetInt64Slot(messageBody, 0)}
	root.length(messageMetadata)
	switch header := root.child(messageHeader); root.GetByteSlot(messageKind, 0) {
	case schemaMessage:
		p.checkSchema(header)
	case dictionaryMessage:
		m.Rows = header.child(dictionaryBatch).batchRows(p.views[header.GetInt64Slot(dictionaryID, 0)])
	case batchMessage:
		m.IsBatch, m.Rows = true, header.batchRows(p.views[rows])
	}
	if *root.room < 0 || m.BodySize < 0 || m.Rows < 0 {
		return Message{}, errCount
	}
	return m, nil
}

// Footer returns where a file's dictionaries and batches start.
func (p *Parser) Footer(data []byte) (offsets []int64, err error) {
	root := rootOf(data)
	p.checkSchema(root.child(footerSchema))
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

func (p *Parser) checkSchema(schema table) {
	if p.views == nil {
		p.views = map[int64]int{}
	}
	schema.length(schemaMetadata)
	p.checkFields(schema, schemaFields, rows)
}

func (p *Parser) checkFields(parent table, slot flatbuffers.VOffsetT, parentHolder int64) {
	for n := range parent.length(slot) {
		field, holder := parent.at(parent.element(slot, n, flatbuffers.SizeUOffsetT)), parentHolder
		field.length(fieldMetadata)
		if field.Offset(fieldDictionary) != 0 {
			encoding := field.child(fieldDictionary)
			holder = encoding.GetInt64Slot(dictionaryID, 0)
			p.views[holder] = 0 // columns may share a dictionary
		}
		switch field.GetByteSlot(fieldKind, 0) {
		case unionField:
			field.child(fieldType).length(unionTypeIDs)
		case binaryViewField, stringViewField:
			p.views[holder]++
		}
		p.checkFields(field, fieldChildren, holder)
	}
}

// batchRows returns -1 unless each array of views has a possible number of buffers.
func (t table) batchRows(views int) int64 {
	buffers, counts := int64(t.length(batchBuffers)), t.length(batchViewBuffers)
	if counts < views {
		return -1
	}
	for n := range counts {
		if t.GetInt64(t.element(batchViewBuffers, n, flatbuffers.SizeInt64)) > buffers {
			return -1
		}
	}
	return t.GetInt64Slot(batchLength, 0)
}
