package work

import (
	"bytes"
	"encoding"
	"encoding/gob"
	"fmt"
)

// A selfEncoding value does without gob, which would copy its bytes four more times.
type selfEncoding interface {
	encoding.BinaryAppender
	encoding.BinaryUnmarshaler
}

func appendEncoded[T any](data []byte, value *T) ([]byte, error) {
	if own, ok := any(value).(selfEncoding); ok {
		return own.AppendBinary(data)
	}
	buffer := bytes.NewBuffer(data)
	if err := gob.NewEncoder(buffer).Encode(value); err != nil {
		return nil, fmt.Errorf("encoding %T: %w", value, err)
	}
	return buffer.Bytes(), nil
}

func decode[T any](data []byte) (value T, err error) {
	if own, ok := any(&value).(selfEncoding); ok {
		err = own.UnmarshalBinary(data)
	} else {
		err = gob.NewDecoder(bytes.NewReader(data)).Decode(&value)
	}
	if err != nil {
		return value, fmt.Errorf("decoding %T: %w", value, err)
	}
	return value, nil
}
