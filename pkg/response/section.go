package response

import (
	"encoding/binary"
	"math"

	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/response/internal/packed"
)

// A section holds the rows of one chunk of a long file that belong to one
// shard. It is a series of blocks, each after its length in four bytes: the
// rows' places, then the columns in the order of [logTable]. It is not written
// by gob, whose copies would double the time that a long file takes.
type section []byte

// A logTable is some rows of a long file.
type logTable struct {
	labels  []arrowio.Labels // id, item, response, then the layout's columns of labels
	numbers [2][]float64     // frequency and weight, or nil
}

// write appends some rows of a table.
func (s *section) write(table *logTable, places arrowio.Places, rows []int32, picker *picker) {
	s.block(func(data []byte) []byte {
		for _, run := range places.Runs {
			data = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(data, uint64(run.From)), uint64(run.Seen))
		}
		return data
	})
	s.block(packed.Ints(rows).Append)
	for _, labels := range table.labels {
		picked := picker.pick(labels, rows)
		s.block(packed.Ints(picked.Texts.Offsets).Append)
		s.block(func(data []byte) []byte { return append(data, picked.Texts.Bytes...) })
		s.block(packed.Ints(picked.Cells).Append)
	}
	for _, numbers := range table.numbers {
		s.block(func(data []byte) []byte {
			for _, x := range pick(numbers, rows) {
				data = binary.LittleEndian.AppendUint64(data, math.Float64bits(x))
			}
			return data
		})
	}
}

func (s *section) block(write func(data []byte) []byte) {
	start := len(*s)
	*s = write(append(*s, 0, 0, 0, 0))
	binary.LittleEndian.PutUint32((*s)[start:], uint32(len(*s)-start-4))
}

// next takes the first block off the section.
func (s *section) next() []byte {
	end := 4 + int(binary.LittleEndian.Uint32(*s))
	block := (*s)[4:end]
	*s = (*s)[end:]
	return block
}

func (s *section) nextPlaces() (places arrowio.Places, rows packed.View) {
	for data := s.next(); len(data) > 0; data = data[16:] {
		places.Runs = append(places.Runs, arrowio.Run{From: int(binary.LittleEndian.Uint64(data)), Seen: int64(binary.LittleEndian.Uint64(data[8:]))})
	}
	return places, packed.NewView(s.next())
}

func (s *section) nextLabels() (texts arrowio.Text, cells packed.View) {
	texts.Offsets = packed.NewView(s.next()).Ints()
	texts.Bytes = s.next()
	return texts, packed.NewView(s.next())
}

// nextNumbers appends a block of numbers to others.
func (s *section) nextNumbers(numbers []float64) []float64 {
	for data := s.next(); len(data) > 0; data = data[8:] {
		numbers = append(numbers, math.Float64frombits(binary.LittleEndian.Uint64(data)))
	}
	return numbers
}
