package estep

import (
	"bytes"
	"encoding/gob"
)

// AppendBinary appends the counts, so that they can travel from a worker.
func (c Counts) AppendBinary(data []byte) (_ []byte, err error) {
	if data, err = c.Fit.AppendBinary(data); err == nil {
		data, err = c.Cells.AppendBinary(data)
	}
	if err != nil || len(c.Forms) == 0 {
		return data, err
	}
	buffer := bytes.NewBuffer(data)
	err = gob.NewEncoder(buffer).Encode(c.Forms)
	return buffer.Bytes(), err
}

// MarshalBinary returns what AppendBinary appends.
func (c Counts) MarshalBinary() ([]byte, error) { return c.AppendBinary(nil) }

// UnmarshalBinary reads what MarshalBinary wrote.
func (c *Counts) UnmarshalBinary(data []byte) (err error) {
	*c = Counts{}
	if data, err = c.Fit.Cut(data); err == nil {
		data, err = c.Cells.Cut(data)
	}
	if err != nil || len(data) == 0 {
		return err
	}
	return gob.NewDecoder(bytes.NewReader(data)).Decode(&c.Forms)
}
