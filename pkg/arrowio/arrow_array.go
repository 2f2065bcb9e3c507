package arrowio

import (
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

var errNotCells = errors.New("not a column of cells")

// addArray takes some rows of an Arrow array.
func (b *builder) addArray(column arrow.Array, rows span, work *scratch) error {
	if column.DataType().ID() == arrow.NULL {
		return nil
	}
	var bitmap []byte
	if column.NullN() > 0 {
		bitmap = column.NullBitmapBytes()
	}
	present, count := presentRows(bitmap, column.Data().Offset()+int(rows.from), rows.count(), rows.first, &work.rows)
	set := valueSet{rowSet: present, count: count, from: int(rows.from), spaced: true}
	indexed, ok := column.(*array.Dictionary)
	if !ok {
		values, err := arrayEntries(column)
		if err == nil {
			b.addValues(values, set, work)
		}
		return err
	}
	words, err := arrayEntries(indexed.Dictionary())
	if err != nil {
		return err
	}
	work.words = work.words[:0]
	for n := range count {
		work.words = append(work.words, uint32(indexed.GetValueIndex(set.index(n))))
	}
	return addIndexed(b, nullable{words, indexed.Dictionary()}, work.words, present)
}

// arrayEntries returns an array's values. What it gives for a null is undefined.
func arrayEntries(column arrow.Array) (entries, error) {
	count, spell := column.Len(), arrowSpelling(column.DataType())
	switch column := column.(type) {
	case array.ExtensionArray:
		values, err := arrayEntries(column.Storage())
		if fixed, ok := values.(*typed); ok && column.ExtensionType().ExtensionName() == "arrow.uuid" {
			fixed.spell = spellUUID
		}
		return values, err
	case *array.Null:
		return texts{count, func(int) string { return "" }}, nil
	case *array.Boolean:
		return texts{count, func(n int) string {
			if column.Value(n) {
				return trueText
			}
			return falseText
		}}, nil
	case interface{ Value(int) string }:
		return texts{count, column.Value}, nil
	case interface{ ValueString(int) string }:
		return texts{count, column.ValueString}, nil
	}
	fixed, ok := column.DataType().(arrow.FixedWidthDataType)
	if !ok || spell == nil && fixed.ID() != arrow.FIXED_SIZE_BINARY || fixed.Bytes() < 1 {
		return nil, errNotCells
	}
	values := &typed{Count: count, Width: fixed.Bytes(), spell: spell}
	if data := column.Data(); count > 0 {
		values.Data = data.Buffers()[1].Bytes()[data.Offset()*values.Width:]
	}
	return values, nil
}

func arrowSpelling(kind arrow.DataType) spelling {
	switch kind := kind.(type) {
	case arrow.DecimalType:
		if 0 <= kind.GetScale() && kind.GetScale() <= maxScale {
			return spellDecimal(int(kind.GetScale()), false)
		}
	case *arrow.Date32Type:
		return spellTime(day, dateLayout)
	case *arrow.Date64Type:
		return spellTime(arrow.Millisecond.Multiplier(), dateLayout)
	case *arrow.TimestampType:
		return spellTime(kind.Unit.Multiplier(), timestampLayout)
	case *arrow.Time32Type:
		return spellTime(kind.Unit.Multiplier(), timeLayout)
	case *arrow.Time64Type:
		return spellTime(kind.Unit.Multiplier(), timeLayout)
	}
	switch id := kind.ID(); {
	case arrow.IsSignedInteger(id) || id == arrow.DURATION:
		return spellSigned
	case arrow.IsUnsignedInteger(id):
		return spellUnsigned
	case id == arrow.FLOAT16 || id == arrow.FLOAT32 || id == arrow.FLOAT64:
		return spellFloat
	}
	return nil
}

// texts is a list of values that are strings.
type texts struct {
	count int
	at    func(n int) string
}

func (t texts) Len() int { return t.count }

func (t texts) text(n int, scratch *[]byte) []byte {
	*scratch = append((*scratch)[:0], t.at(n)...)
	return *scratch
}

// nullable is a dictionary, whose words may themselves be null.
type nullable struct {
	entries
	array arrow.Array
}

func (d nullable) text(n int, scratch *[]byte) []byte {
	if d.array.IsNull(n) {
		return nil
	}
	return d.entries.text(n, scratch)
}
