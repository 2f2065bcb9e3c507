package storage

import (
	"context"
	"fmt"
	"sync"

	"github.com/minio/minio-go/v7/pkg/s3utils"
)

// New returns the store of this machine's files and of s3:// paths. S3's address
// and credentials come from the AWS_ variables and files, when first needed.
func New() Store { return newRouter(wholeDisk{}, func(string) bool { return true }) }

// A router sends each path to the store that holds it.
type router struct {
	local    Store
	s3       func() (Store, error)
	allowsS3 func(path string) bool
}

func newRouter(d disk, allowsS3 func(string) bool) router {
	return router{local: local{d}, s3: sync.OnceValues(connectS3), allowsS3: allowsS3}
}

func (r router) route(path string) (Store, error) {
	switch {
	case !IsS3(path):
		return r.local, nil
	case !r.allowsS3(path):
		return nil, notAllowed(path)
	}
	if bucket, _ := splitS3(path); s3utils.CheckValidBucketName(bucket) != nil {
		return nil, noBucket(path)
	}
	return r.s3()
}

func (r router) Open(ctx context.Context, path string) (Object, error) {
	s, err := r.route(path)
	if err != nil {
		return nil, err
	}
	return s.Open(ctx, path)
}

func (r router) Stat(ctx context.Context, path string) (Info, error) {
	s, err := r.route(path)
	if err != nil {
		return Info{}, err
	}
	return s.Stat(ctx, path)
}

func (r router) List(ctx context.Context, folder string) ([]Info, error) {
	s, err := r.route(folder)
	if err != nil {
		return nil, err
	}
	return s.List(ctx, folder)
}

func (r router) Create(ctx context.Context, path string) (Writer, error) {
	s, err := r.route(path)
	if err != nil {
		return nil, err
	}
	return s.Create(ctx, path)
}

func (r router) Sync(ctx context.Context, path string) error {
	s, err := r.route(path)
	if err != nil {
		return err
	}
	return s.Sync(ctx, path)
}

func (r router) Rename(ctx context.Context, from, to string) error {
	if IsS3(from) != IsS3(to) {
		return fmt.Errorf("cannot rename %s to %s, which is in another store", from, to)
	}
	if _, err := r.route(to); err != nil {
		return err
	}
	s, err := r.route(from)
	if err != nil {
		return err
	}
	return s.Rename(ctx, from, to)
}

func (r router) Remove(ctx context.Context, path string) error {
	s, err := r.route(path)
	if err != nil {
		return err
	}
	return s.Remove(ctx, path)
}

func (r router) RemoveAll(ctx context.Context, folder string) error {
	s, err := r.route(folder)
	if err != nil {
		return err
	}
	return s.RemoveAll(ctx, folder)
}
