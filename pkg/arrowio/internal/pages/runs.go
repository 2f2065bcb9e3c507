package pages

import (
	"encoding/binary"
	"errors"
	"slices"
	"sort"
	"sync"
)

var errRuns = errors.New("a page holds fewer values than it claims")

// slack is the spare capacity behind a page, so that any byte starts a word.
const slack = 8

// Runs is a list of small numbers in Parquet's hybrid of run lengths and bit
// packing. It is safe for concurrent use.
type Runs struct {
	Width int // bits in a number

	data  []byte // with slack
	mutex sync.Mutex
	marks []mark // starts of runs that have been seen, rising
}

// A mark is the start of a run.
type mark struct{ first, offset int }

// markSpacing bounds the numbers that a reader skips twice.
const markSpacing = 8192

func (r *Runs) word(offset int) uint64 { return binary.LittleEndian.Uint64(r.data[offset : offset+8]) }

// run reads the run at an offset. Its count is 0 if there is none, or it is damaged.
func (r *Runs) run(offset int) (count, body, end int, packed bool) {
	if offset >= len(r.data) {
		return 0, 0, 0, false
	}
	header, size := uint64(r.data[offset]), 1
	if header >= 0x80 {
		if header, size = binary.Uvarint(r.data[offset:]); size <= 0 || header >= 1<<32 {
			return 0, 0, 0, false
		}
	}
	count, body, packed = int(header>>1), offset+size, header&1 != 0
	if end = body + (r.Width+7)>>3; packed {
		count, end = 8*count, body+count*r.Width
	}
	if end > len(r.data) {
		if !packed {
			return 0, 0, 0, false
		}
		count = 8 * (len(r.data) - body) / r.Width // some writers do not pad the last run
	}
	return count, body, end, packed
}

// seek returns the run that holds a number, or the end of the runs.
func (r *Runs) seek(number int) (at mark) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if after := sort.Search(len(r.marks), func(n int) bool { return r.marks[n].first > number }); after > 0 {
		at = r.marks[after-1]
	}
	for marked := at.first; ; {
		count, _, end, _ := r.run(at.offset)
		if count == 0 || at.first+count > number {
			return at
		}
		if at = (mark{at.first + count, end}); at.first-marked >= markSpacing {
			marked = at.first
			r.insert(at)
		}
	}
}

func (r *Runs) insert(at mark) {
	if n, found := slices.BinarySearchFunc(r.marks, at, func(a, b mark) int { return a.first - b.first }); !found {
		r.marks = slices.Insert(r.marks, n, at)
	}
}

// stop notes where a reader ended, since the next will start there.
func (r *Runs) stop(at mark) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.insert(at)
}

// Bytes returns n numbers of at most 8 bits, from a position on. It keeps them
// in scratch.
func (r *Runs) Bytes(from, n int, scratch *[]uint8) ([]uint8, error) {
	// Numbers are stored eight at a time, with room to overshoot at both ends.
	*scratch = slices.Grow((*scratch)[:0], n+40)
	out := (*scratch)[:n+40]
	width := uint(r.Width) & 15
	four, two, one := uint64(1)<<(4*width)-1, (uint64(1)<<(2*width)-1)*(1<<32+1), (uint64(1)<<width-1)*0x0001000100010001
	for at := r.seek(from); ; {
		count, body, end, packed := r.run(at.offset)
		if count == 0 {
			return nil, errRuns
		}
		to, last := 8+at.first-from, 8+min(at.first+count-from, n)
		if packed {
			if skipped := (8 - to) >> 3; skipped > 0 {
				to, body = to+8*skipped, body+r.Width*skipped
			}
			for ; to < last; to, body = to+8, body+r.Width {
				w := r.word(body)
				w = w&four | (w>>(4*width)&four)<<32
				w = w&two | (w>>(2*width)&two)<<16
				binary.LittleEndian.PutUint64(out[to:to+8], w&one|(w>>width&one)<<8)
			}
		} else {
			w := (r.word(body) & one & 0xff) * 0x0101010101010101
			for to = max(to, 8); to < last; to += 32 {
				block := (*[32]uint8)(out[to:])
				binary.LittleEndian.PutUint64(block[0:], w)
				binary.LittleEndian.PutUint64(block[8:], w)
				binary.LittleEndian.PutUint64(block[16:], w)
				binary.LittleEndian.PutUint64(block[24:], w)
			}
		}
		if last == 8+n {
			r.stop(at)
			return out[8:last], nil
		}
		at = mark{at.first + count, end}
	}
}

// Words is Bytes for numbers of at most 32 bits.
func (r *Runs) Words(from, n int, scratch *[]uint32) ([]uint32, error) {
	*scratch = slices.Grow((*scratch)[:0], n)
	out := (*scratch)[:n]
	for at := r.seek(from); ; {
		count, body, end, packed := r.run(at.offset)
		if count == 0 {
			return nil, errRuns
		}
		last := min(at.first+count-from, n)
		if run := out[max(at.first-from, 0):last]; packed {
			unpackWords(run, r.data[:cap(r.data)], 8*body+max(from-at.first, 0)*r.Width, r.Width)
		} else {
			value := uint32(r.word(body) & (1<<r.Width - 1))
			for n := range run {
				run[n] = value
			}
		}
		if last == n {
			r.stop(at)
			return out, nil
		}
		at = mark{at.first + count, end}
	}
}

func unpackWords(out []uint32, data []byte, bit, width int) {
	mask := uint64(1)<<width - 1
	for n := range out {
		out[n] = uint32(binary.LittleEndian.Uint64(data[bit>>3:bit>>3+8]) >> (bit & 7) & mask)
		bit += width
	}
}

// bitmap returns the first n numbers, of one bit each, as a bitmap. It is nil
// if one run says that all are 1.
func (r *Runs) bitmap(n int) ([]uint64, error) {
	if count, body, _, packed := r.run(0); n == 0 || !packed && count >= n && r.data[body] == 1 {
		return nil, nil
	}
	words := make([]uint64, n/64+2)
	for at, offset := 0, 0; at < n; {
		count, body, end, packed := r.run(offset)
		if count == 0 {
			return nil, errRuns
		}
		last, step := min(at+count, n), 8
		bits := r.word(body)
		if !packed {
			bits, step = -(bits & 1), 0
		}
		for bits != 0 || packed {
			if last-at < 64 {
				bits &= 1<<(last-at) - 1
			}
			words[at>>6] |= bits << (at & 63)
			words[at>>6+1] |= bits >> 1 >> (63 - at&63)
			if at += 64; at >= last {
				break
			}
			if body += step; packed {
				bits = r.word(body)
			}
		}
		at, offset = last, end
	}
	return words, nil
}
