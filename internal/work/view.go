package work

import (
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/thetagrid/thetagrid/pkg/response"
)

// A View is a coding as requests carry it. It stays encoded until a worker meets
// a shard that it has not packed, which in most passes is never.
type View struct {
	Encoded []byte
	Digest  uint64

	once    sync.Once
	decoded response.Coding
	err     error
}

// NewView returns the view of a coding.
func NewView(coding *response.Coding) (*View, error) {
	encoded, err := appendEncoded(nil, coding)
	return &View{Encoded: encoded, Digest: xxh3.Hash(encoded)}, err
}

func (v *View) coding() (*response.Coding, error) {
	v.once.Do(func() { v.decoded, v.err = decode[response.Coding](v.Encoded) })
	return &v.decoded, v.err
}

// Viewed is a request of the mathematics, with the view that numbers the answers for it.
type Viewed[Request any] struct {
	View    *View
	Request Request
}
