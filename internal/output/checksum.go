package output

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/thetagrid/thetagrid/pkg/storage"
)

// Describe returns the size and SHA-256 of small inputs, such as a job file.
func Describe(ctx context.Context, store storage.Store, paths []string) ([]Input, error) {
	inputs := make([]Input, len(paths))
	for n, path := range paths {
		data, err := storage.ReadFile(ctx, store, path)
		if err != nil {
			return nil, err
		}
		inputs[n] = Input{Path: path, Size: int64(len(data)), Checksum: fmt.Sprintf("sha256:%x", sha256.Sum256(data))}
	}
	return inputs, nil
}
