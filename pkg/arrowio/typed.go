package arrowio

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/big"
	"slices"
	"strconv"
	"time"
	"uuid"

	"github.com/apache/arrow-go/v18/arrow/float16"

	"github.com/thetagrid/thetagrid/pkg/arrowio/internal/pages"
)

// A spelling appends the text of a typed value, given its stored bytes. Parquet
// and Arrow share them, so that a value reads the same in both.
type spelling func(text, raw []byte) []byte

// typed is a list of values with their spelling, which is nil for text.
type typed struct {
	pages.Values
	spell spelling
}

func (t *typed) Len() int { return t.Count }

func (t *typed) text(n int, scratch *[]byte) []byte {
	if t.spell == nil {
		return t.At(n)
	}
	*scratch = t.spell((*scratch)[:0], t.At(n))
	return *scratch
}

// Booleans are spelled as R and spreadsheets do.
const (
	falseText = "FALSE"
	trueText  = "TRUE"
)

// booleans is the dictionary of a column of bits.
var booleans = &typed{
	Count: 2, Width: 1, Data: []byte{0, 1},
	spell: func(text, raw []byte) []byte {
		return append(text, [2]string{falseText, trueText}[raw[0]]...)
	},
}

// unsigned reads a little-endian number of 1, 2, 4 or 8 bytes.
func unsigned(raw []byte) uint64 {
	switch len(raw) {
	case 8:
		return binary.LittleEndian.Uint64(raw)
	case 4:
		return uint64(binary.LittleEndian.Uint32(raw))
	case 2:
		return uint64(binary.LittleEndian.Uint16(raw))
	}
	return uint64(raw[0])
}

func signed(raw []byte) int64 {
	unused := 64 - 8*len(raw)
	return int64(unsigned(raw)) << unused >> unused
}

func spellSigned(text, raw []byte) []byte   { return strconv.AppendInt(text, signed(raw), 10) }
func spellUnsigned(text, raw []byte) []byte { return strconv.AppendUint(text, unsigned(raw), 10) }

func spellFloat(text, raw []byte) []byte {
	switch bits := unsigned(raw); len(raw) {
	case 8:
		return appendFloat(text, math.Float64frombits(bits), 64)
	case 4:
		return appendFloat(text, float64(math.Float32frombits(uint32(bits))), 32)
	default:
		return appendFloat(text, float64(float16.FromBits(uint16(bits)).Float32()), 32)
	}
}

func spellUUID(text, raw []byte) []byte { return append(text, uuid.UUID(raw).String()...) }

// maxScale is the most decimals that Arrow's widest decimal has.
const maxScale = 76

// spellDecimal writes a two's complement number of 10^-scale, without trailing zeros.
func spellDecimal(scale int, bigEndian bool) spelling {
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return func(text, raw []byte) []byte {
		if !bigEndian {
			raw = slices.Clone(raw)
			slices.Reverse(raw)
		}
		number := new(big.Int).SetBytes(raw)
		if len(raw) > 0 && raw[0] >= 0x80 {
			number.Sub(number, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
		}
		text = append(text, new(big.Rat).SetFrac(number, unit).FloatString(scale)...)
		if scale > 0 {
			text = bytes.TrimSuffix(bytes.TrimRight(text, "0"), []byte("."))
		}
		return text
	}
}

// The layouts of dates and times, which are in UTC.
const (
	dateLayout      = time.DateOnly
	timeLayout      = "15:04:05.999999999"
	timestampLayout = dateLayout + " " + timeLayout
	day             = 24 * time.Hour
)

// spellTime writes a count of units since 1970.
func spellTime(unit time.Duration, layout string) spelling {
	return func(text, raw []byte) []byte {
		count := signed(raw)
		at := time.Unix(count*int64(unit/time.Second), 0)
		if perSecond := int64(time.Second / unit); perSecond > 1 {
			at = time.Unix(count/perSecond, count%perSecond*int64(unit))
		}
		return at.UTC().AppendFormat(text, layout)
	}
}
