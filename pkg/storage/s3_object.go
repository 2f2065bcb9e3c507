package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"sync"
	"time"

	"github.com/minio/minio-go/v7"
)

const (
	readAhead    = 8 << 20
	readTries    = 5           // in a row that bring nothing
	readPatience = time.Minute // for one request; the next goes on where it stopped
)

// An s3Object reads ranges of one version of a file.
type s3Object struct {
	s3
	ctx   context.Context
	close context.CancelFunc
	info  Info

	mu        sync.Mutex
	next, run int64 // where the last read ended, and how many bytes in a row led there
	ahead     []byte
}

func (s s3) Open(ctx context.Context, path string) (Object, error) {
	info, err := s.statFile(ctx, path)
	if err != nil {
		return nil, err
	}
	o := &s3Object{s3: s, info: info}
	o.ctx, o.close = context.WithCancel(ctx)
	return o, nil
}

func (o *s3Object) Info() Info { return o.info }

func (o *s3Object) Close() error {
	o.close()
	return nil
}

// ReadAt reads ahead of a caller that takes small pieces in order, by as much as it has taken.
func (o *s3Object) ReadAt(data []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, s3Error("read", o.info.Path, fs.ErrInvalid)
	}
	wanted := data[:max(0, min(int64(len(data)), o.info.Size-offset))]
	end := offset + int64(len(wanted))
	ahead, run := o.resume(offset)
	if have := copy(wanted, ahead); have == len(wanted) {
		ahead = ahead[have:]
	} else {
		ahead = make([]byte, min(run, max(0, readAhead-int64(len(wanted))), o.info.Size-end))
		if err := o.fetch(offset+int64(have), wanted[have:], ahead); err != nil {
			return 0, s3Error("read", o.info.Path, err)
		}
	}
	o.mu.Lock()
	o.next, o.run, o.ahead = end, run+int64(len(wanted)), ahead
	o.mu.Unlock()
	if len(wanted) < len(data) {
		return len(wanted), io.EOF
	}
	return len(wanted), nil
}

func (o *s3Object) resume(offset int64) (ahead []byte, run int64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if offset != o.next {
		return nil, 0
	}
	return o.ahead, o.run
}

// fetch fills two buffers from one range. The client retries a request, but not a body that breaks off.
func (o *s3Object) fetch(offset int64, first, second []byte) error {
	for futile := 0; ; {
		n, err := o.request(offset, first, second)
		if !errors.Is(err, errBrokeOff) || o.ctx.Err() != nil {
			return err
		}
		if futile++; n > 0 {
			futile = 0
		}
		if futile == readTries {
			return err
		}
		inFirst := min(n, len(first))
		offset, first, second = offset+int64(n), first[inFirst:], second[n-inFirst:]
	}
}

var errBrokeOff = errors.New("the answer broke off")

func (o *s3Object) request(offset int64, first, second []byte) (read int, err error) {
	var options minio.GetObjectOptions
	if err := options.SetRange(offset, offset+int64(len(first)+len(second))-1); err != nil {
		return 0, err
	}
	_ = options.SetMatchETag(o.info.Version) // fails only for a server without ETags
	ctx, cancel := context.WithTimeout(o.ctx, readPatience)
	defer cancel()
	bucket, key := splitS3(o.info.Path)
	body, object, _, err := o.client.GetObject(ctx, bucket, key, options)
	if err != nil {
		return 0, err
	}
	defer body.Close()
	if object.ETag != o.info.Version { // not every server honours If-Match
		return 0, errChanged
	}
	for _, buffer := range [][]byte{first, second} {
		n, err := io.ReadFull(body, buffer)
		if read += n; err != nil {
			return read, errors.Join(errBrokeOff, err)
		}
	}
	return read, nil
}
