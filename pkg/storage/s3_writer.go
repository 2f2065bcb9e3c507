package storage

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/base64"
	"time"

	"github.com/minio/minio-go/v7"
)

// An s3Writer sends a small file in one request, and a large one in parts that
// S3 shows only once the upload is completed.
type s3Writer struct {
	s3
	ctx         context.Context
	path        string
	bucket, key string
	buffer      []byte
	upload      string
	parts       []minio.CompletePart
	failed      error
}

func (s s3) Create(ctx context.Context, path string) (Writer, error) {
	bucket, key := splitS3(path)
	return &s3Writer{s3: s, ctx: ctx, path: path, bucket: bucket, key: key}, nil
}

// partSize grows, so that S3's 10,000 parts hold over 400 GB.
func (w *s3Writer) partSize() int { return 8<<20 + len(w.parts)<<13 }

func (w *s3Writer) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		if w.failed == nil && len(w.buffer) == w.partSize() {
			w.failed = s3Error("write", w.path, w.sendPart())
		}
		if w.failed != nil {
			return 0, w.failed
		}
		n := min(len(rest), w.partSize()-len(w.buffer))
		w.buffer, rest = append(w.buffer, rest[:n]...), rest[n:]
	}
	return len(data), nil
}

// checksum lets the server refuse a body that was damaged on its way.
func (w *s3Writer) checksum() string {
	sum := md5.Sum(w.buffer)
	return base64.StdEncoding.EncodeToString(sum[:])
}

func (w *s3Writer) sendPart() (err error) {
	if w.upload == "" {
		if w.upload, err = w.client.NewMultipartUpload(w.ctx, w.bucket, w.key, minio.PutObjectOptions{}); err != nil {
			return err
		}
	}
	part, err := w.client.PutObjectPart(w.ctx, w.bucket, w.key, w.upload, len(w.parts)+1,
		bytes.NewReader(w.buffer), int64(len(w.buffer)), minio.PutObjectPartOptions{Md5Base64: w.checksum(), DisableContentSha256: true})
	w.parts, w.buffer = append(w.parts, minio.CompletePart{PartNumber: part.PartNumber, ETag: part.ETag}), w.buffer[:0]
	return err
}

func (w *s3Writer) Commit() (err error) {
	switch {
	case w.failed != nil:
		return w.failed
	case w.upload == "":
		_, err = w.client.PutObject(w.ctx, w.bucket, w.key, bytes.NewReader(w.buffer), int64(len(w.buffer)),
			w.checksum(), "", minio.PutObjectOptions{DisableContentSha256: true})
	default:
		if err = w.sendPart(); err == nil {
			_, err = w.client.CompleteMultipartUpload(w.ctx, w.bucket, w.key, w.upload, w.parts, minio.PutObjectOptions{})
		}
	}
	if err == nil {
		w.upload, w.buffer = "", nil
	}
	return s3Error("write", w.path, err)
}

func (w *s3Writer) Abort() {
	if w.upload != "" {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(w.ctx), 5*time.Second)
		defer cancel()
		_ = w.client.AbortMultipartUpload(ctx, w.bucket, w.key, w.upload)
	}
	w.upload, w.buffer = "", nil
}
