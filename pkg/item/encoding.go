package item

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
)

// MarshalBinary writes the model's name, the number of categories, D and the
// coefficients, so that an item can travel to a worker.
func (it Item) MarshalBinary() ([]byte, error) {
	if it.Model == nil {
		return nil, nil
	}
	data := append([]byte(it.Model.Traits().Name), 0, byte(it.Categories))
	data = binary.LittleEndian.AppendUint64(data, math.Float64bits(it.D))
	return binary.Append(data, binary.LittleEndian, it.Coefficients)
}

// UnmarshalBinary reads what MarshalBinary wrote.
func (it *Item) UnmarshalBinary(data []byte) error {
	if len(data) == 0 {
		*it = Item{}
		return nil
	}
	name, data, _ := bytes.Cut(data, []byte{0})
	model, known := Lookup(string(name))
	if !known || len(data) < 9 || data[0] < 2 {
		return fmt.Errorf("item: cannot decode an item of model %q", name)
	}
	*it = blank(model, math.Float64frombits(binary.LittleEndian.Uint64(data[1:])), int(data[0]))
	_, err := binary.Decode(data[9:], binary.LittleEndian, it.Coefficients)
	return err
}
