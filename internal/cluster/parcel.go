package cluster

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

// A parcel stands for bytes of any size. Few travel as the body of the message
// that names them. Many are pulled from their owner piece by piece, because NATS
// limits a message's size, and drops a receiver that has too much pushed at it.
type parcel struct {
	Size    int
	Subject string `json:",omitempty"` // where to pull; empty for a body
}

const (
	largestBody  = 256 << 10
	largestPiece = 512 << 10
)

// A depot serves the parcels of one process.
type depot struct {
	conn   *nats.Conn
	prefix string
	stock  sync.Map // subject → []byte
}

func openDepot(conn *nats.Conn) (*depot, error) {
	d := &depot{conn: conn, prefix: "thetagrid.parcels." + newID() + "."}
	_, err := conn.Subscribe(d.prefix+"*", d.serve)
	return d, err
}

// pack returns a parcel, and the body to send with it.
func (d *depot) pack(data []byte) (parcel, []byte) {
	if len(data) <= min(largestBody, int(d.conn.MaxPayload()/2)) {
		return parcel{Size: len(data)}, data
	}
	return d.shelve(data), nil
}

// shelve keeps the bytes for pulling until they are discarded.
func (d *depot) shelve(data []byte) parcel {
	p := parcel{Size: len(data), Subject: d.prefix + newID()}
	d.stock.Store(p.Subject, data)
	return p
}

func (d *depot) discard(p parcel) { d.stock.Delete(p.Subject) }

func (d *depot) stocked(subject string) []byte {
	stocked, _ := d.stock.Load(subject)
	data, _ := stocked.([]byte)
	return data
}

// serve answers an offset with the piece that starts there, or with nothing.
func (d *depot) serve(msg *nats.Msg) {
	data := d.stocked(msg.Subject)
	offset, err := strconv.Atoi(string(msg.Data))
	if err != nil || offset < 0 || offset > len(data) {
		offset = len(data)
	}
	_ = msg.Respond(data[offset:min(len(data), offset+min(largestPiece, int(d.conn.MaxPayload())))])
}

// errUndelivered is a fault of the network, for which no shard or worker is to blame.
var errUndelivered = errors.New("a parcel did not arrive")

// unpack returns a parcel's bytes, which the caller must not change. Each piece must arrive within the patience.
func (d *depot) unpack(ctx context.Context, p parcel, body []byte, patience time.Duration) ([]byte, error) {
	if p.Subject == "" {
		return body, nil
	}
	if data := d.stocked(p.Subject); data != nil {
		return data, nil // a coordinator shares its depot with the worker in its process
	}
	data := make([]byte, 0, max(0, min(p.Size, 1<<30)))
	for len(data) < p.Size {
		ctx, cancel := context.WithTimeout(ctx, patience)
		piece, err := d.conn.RequestWithContext(ctx, p.Subject, strconv.AppendInt(nil, int64(len(data)), 10))
		cancel()
		if err != nil {
			return nil, fmt.Errorf("%w: %w", errUndelivered, err)
		}
		if len(piece.Data) == 0 {
			return nil, errUndelivered
		}
		data = append(data, piece.Data...)
	}
	return data, nil
}
