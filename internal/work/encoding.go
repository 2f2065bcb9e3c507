package work

import (
	"bytes"
	"encoding/gob"
	"fmt"

	"github.com/thetagrid/thetagrid/pkg/fixed"
)

// bulkOf lists a value's long totals. They travel after its gob, which would copy them five more times.
func bulkOf[T any](value *T) []*fixed.Sums {
	if bulky, ok := any(value).(interface{ Bulk() []*fixed.Sums }); ok {
		return bulky.Bulk()
	}
	return nil
}

func appendEncoded[T any](data []byte, value *T) ([]byte, error) {
	var bulk []fixed.Sums
	for _, sums := range bulkOf(value) {
		own := *sums
		bulk, *sums = append(bulk, own), fixed.Sums{}
		defer func() { *sums = own }()
	}
	buffer := bytes.NewBuffer(data)
	if err := gob.NewEncoder(buffer).Encode(value); err != nil {
		return nil, fmt.Errorf("encoding %T: %w", value, err)
	}
	return fixed.Append(buffer.Bytes(), bulk...), nil
}

func decode[T any](data []byte) (value T, err error) {
	buffer := bytes.NewBuffer(data)
	err = gob.NewDecoder(buffer).Decode(&value)
	if err == nil {
		err = fixed.Read(buffer.Bytes(), bulkOf(&value)...)
	}
	if err != nil {
		return value, fmt.Errorf("decoding %T: %w", value, err)
	}
	return value, nil
}
