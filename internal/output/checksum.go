package output

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"strings"

	"github.com/thetagrid/thetagrid/pkg/storage"
)

// Describe returns the size and checksum of each input: the SHA-256 of a local
// file, and the ETag of an S3 object, which spares a download.
func Describe(ctx context.Context, store storage.Store, paths []string) ([]Input, error) {
	inputs, buffer := make([]Input, len(paths)), make([]byte, 64<<10)
	for n, path := range paths {
		var err error
		if inputs[n], err = describe(ctx, store, path, buffer); err != nil {
			return nil, err
		}
	}
	return inputs, nil
}

func describe(ctx context.Context, store storage.Store, path string, buffer []byte) (Input, error) {
	object, err := store.Open(ctx, path)
	if err != nil {
		return Input{}, err
	}
	defer object.Close()
	info := object.Info()
	if storage.IsS3(path) {
		return Input{Path: path, Size: info.Size, Checksum: "etag:" + strings.Trim(info.Version, `"`)}, nil
	}
	const piece = 64 << 20 // between looks at ctx
	hash := sha256.New()
	for at := int64(0); at < info.Size; at += piece {
		if err := ctx.Err(); err != nil {
			return Input{}, err
		}
		if _, err := io.CopyBuffer(hash, io.NewSectionReader(object, at, piece), buffer); err != nil {
			return Input{}, err
		}
	}
	return Input{Path: path, Size: info.Size, Checksum: "sha256:" + hex.EncodeToString(hash.Sum(nil))}, nil
}
