package arrowio

import (
	"bytes"

	"github.com/zeebo/xxh3"
)

// A Dictionary numbers texts in the order of their first appearance. Unlike a
// map, it makes no allocation for a text. The zero Dictionary is empty.
type Dictionary struct {
	Texts Text   // by number
	slots []slot // open addressing, at most half full
}

type slot struct {
	hash   uint32
	number int32 // from 1; 0 marks a free slot
}

// Number returns the number of a text, adding it if it is new.
func (d *Dictionary) Number(text []byte) int32 {
	if 2*d.Texts.Len() >= len(d.slots) {
		d.grow()
	}
	hash, mask := uint32(xxh3.Hash(text)), uint32(len(d.slots)-1)
	for at := hash & mask; ; at = (at + 1) & mask {
		s := &d.slots[at]
		if s.number == 0 {
			d.Texts.Append(text)
			*s = slot{hash, int32(d.Texts.Len())}
			return s.number - 1
		}
		if s.hash == hash && bytes.Equal(d.Texts.At(int(s.number-1)), text) {
			return s.number - 1
		}
	}
}

func (d *Dictionary) grow() {
	old := d.slots
	d.slots = make([]slot, max(16, 4*len(old)))
	mask := uint32(len(d.slots) - 1)
	for _, s := range old {
		if s.number == 0 {
			continue
		}
		at := s.hash & mask
		for d.slots[at].number != 0 {
			at = (at + 1) & mask
		}
		d.slots[at] = s
	}
}
