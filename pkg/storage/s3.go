package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"

	"github.com/minio/minio-go/v7"
	"golang.org/x/sync/errgroup"

	"github.com/thetagrid/thetagrid/pkg/problem"
)

// s3 treats the keys that start with a name and a slash as a folder. Its client
// retries each request, with a growing pause.
type s3 struct{ client *minio.Core }

var errChanged = errors.New("the file has changed during the run")

// s3Error names the path, and matches the errors of a local disk where it can.
func s3Error(op, path string, err error) error {
	if err == nil {
		return nil
	}
	answer, _ := errors.AsType[minio.ErrorResponse](err)
	if answer.Code == minio.NoSuchBucket || answer.Code == minio.InvalidBucketName {
		return noBucket(path)
	}
	switch answer.StatusCode {
	case http.StatusNotFound:
		err = fs.ErrNotExist
	case http.StatusForbidden:
		err = fmt.Errorf("%w (%s); check the AWS credentials", fs.ErrPermission, answer.Code)
	case http.StatusPreconditionFailed:
		err = errChanged
	}
	return &fs.PathError{Op: op, Path: path, Err: err}
}

func noBucket(path string) error {
	return &problem.Problem{File: path, Local: true, Cause: "there is no such bucket", Remedy: "check its name and AWS_ENDPOINT_URL, or create it"}
}

func (s s3) statFile(ctx context.Context, path string) (Info, error) {
	bucket, key := splitS3(path)
	if key == "" || strings.HasSuffix(key, "/") {
		return Info{}, missing("stat", path)
	}
	object, err := s.client.StatObject(ctx, bucket, key, minio.StatObjectOptions{})
	return Info{Path: path, Size: object.Size, Version: object.ETag}, s3Error("stat", path, err)
}

func (s s3) Stat(ctx context.Context, path string) (Info, error) {
	file, fileErr := s.statFile(ctx, path)
	// A policy that allows only "name/*" forbids even asking for "name".
	if !errors.Is(fileErr, fs.ErrNotExist) && !errors.Is(fileErr, fs.ErrPermission) {
		return file, fileErr
	}
	found := false
	err := s.each(ctx, path, func(string, minio.ObjectInfo) bool { found = true; return false })
	switch {
	case err != nil:
		return Info{}, err
	case !found:
		return Info{}, fileErr
	}
	return Info{Path: path, Folder: true}, nil
}

// each visits the objects below a folder, page after page, until visit returns false.
func (s s3) each(ctx context.Context, folder string, visit func(path string, object minio.ObjectInfo) bool) error {
	bucket, prefix := splitS3(strings.TrimSuffix(folder, "/") + "/")
	for object := range s.client.ListObjectsIter(ctx, bucket, minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
		if object.Err != nil {
			return s3Error("list", folder, object.Err)
		}
		if !visit(s3Scheme+bucket+"/"+object.Key, object) {
			return nil
		}
	}
	return ctx.Err() // the client ends a cancelled listing in silence
}

func (s s3) List(ctx context.Context, folder string) ([]Info, error) {
	var files []Info
	err := s.each(ctx, folder, func(path string, object minio.ObjectInfo) bool {
		if !strings.HasSuffix(path, "/") { // consoles mark a folder with an empty object
			files = append(files, Info{Path: path, Size: object.Size, Version: strings.Trim(object.ETag, `"`)})
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	if files == nil {
		return nil, missing("list", folder)
	}
	sortByPath(files)
	return files, nil
}

// Sync has nothing to wait for: S3 confirms only what it has stored.
func (s3) Sync(context.Context, string) error { return nil }

func (s s3) Rename(ctx context.Context, from, to string) error {
	file, err := s.statFile(ctx, from)
	if err != nil {
		return err
	}
	var source minio.CopySrcOptions
	var target minio.CopyDestOptions
	source.Bucket, source.Object = splitS3(from)
	target.Bucket, target.Object = splitS3(to)
	const largestCopy = 5 << 30
	if file.Size <= largestCopy {
		_, err = s.client.Client.CopyObject(ctx, target, source)
	} else {
		_, err = s.client.ComposeObject(ctx, target, source)
	}
	if err != nil {
		return s3Error("rename", from, err)
	}
	return s.Remove(ctx, from)
}

func (s s3) Remove(ctx context.Context, path string) error {
	bucket, key := splitS3(path)
	if key == "" {
		return nil
	}
	return unlessMissing(s3Error("remove", path, s.client.RemoveObject(ctx, bucket, key, minio.RemoveObjectOptions{})))
}

func (s s3) RemoveAll(ctx context.Context, folder string) error {
	var paths []string
	err := s.each(ctx, folder, func(path string, _ minio.ObjectInfo) bool { paths = append(paths, path); return true })
	if err != nil {
		return unlessMissing(err)
	}
	removals, ctx := errgroup.WithContext(ctx)
	removals.SetLimit(16)
	for _, path := range paths {
		removals.Go(func() error { return s.Remove(ctx, path) })
	}
	return removals.Wait()
}
