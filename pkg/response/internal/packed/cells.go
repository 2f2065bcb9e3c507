package packed

import (
	"encoding/binary"
	"slices"
)

// Cells is a list of values below 256, at 1, 2, 4 or 8 bits each.
type Cells struct {
	Len   int
	Width int    // bits per value
	Bits  []byte // the first value is in the lowest bits
}

// NewCells packs values that are all below limit.
func NewCells(values []uint8, limit int) Cells {
	width := 1
	for 1<<width < limit {
		width *= 2
	}
	if width == 8 {
		return Cells{Len: len(values), Width: width, Bits: slices.Clone(values)}
	}
	// Eight values make width bytes. The last store writes a whole word.
	data := make([]byte, (len(values)+7)/8*width+8)
	at, rest := 0, values
	for ; len(rest) >= 8; at, rest = at+width, rest[8:] {
		binary.LittleEndian.PutUint64(data[at:], squeeze(binary.LittleEndian.Uint64(rest), width))
	}
	var tail [8]byte
	copy(tail[:], rest)
	binary.LittleEndian.PutUint64(data[at:], squeeze(binary.LittleEndian.Uint64(tail[:]), width))
	return Cells{Len: len(values), Width: width, Bits: data[:(len(values)*width+7)/8]}
}

// squeeze moves the low width bits of each byte together.
func squeeze(word uint64, width int) uint64 {
	if width == 1 {
		return word * 0x0102040810204080 >> 56
	}
	gap := uint(8-width) & 7
	word = (word | word>>gap) & 0x00ff00ff00ff00ff
	word = (word | word>>(2*gap)) & 0x0000ffff0000ffff
	return (word | word>>(4*gap)) & 0xffffffff
}

// Translate returns table[v] for each value v. It reuses buffer if that is large enough.
func (c Cells) Translate(buffer, table []uint8) []uint8 {
	out := slices.Grow(buffer[:0], c.Len+Slack)[:c.Len+Slack]
	if c.Len < 256 { // too few to repay a table of whole bytes
		data, width, mask := c.Bits, c.Width, uint8(1<<c.Width-1)
		for n := range out[:c.Len] {
			out[n] = table[data[n*width>>3]>>(n*width&7)&mask]
		}
		return out[:c.Len]
	}
	var expanded [256]uint64
	c.expand(&expanded, table)
	at, step := 0, 8/c.Width
	for _, b := range c.Bits {
		binary.LittleEndian.PutUint64(out[at:at+8], expanded[b])
		at += step
	}
	return out[:c.Len]
}

// Slack is how many places past the last value Translate and [Rows.List] may overwrite.
const Slack = 8

// expand tabulates the translated values that each packed byte stands for.
func (c Cells) expand(expanded *[256]uint64, table []uint8) {
	for v, to := range table {
		expanded[v] = uint64(to)
	}
	for width, shift := c.Width, 8; width < 8; width, shift = 2*width, 2*shift {
		for b := 1<<(2*width) - 1; b >= 0; b-- { // downwards, as it reads the narrower table in place
			expanded[b] = expanded[b&(1<<width-1)] | expanded[b>>width]<<shift
		}
	}
}
