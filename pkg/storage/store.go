package storage

import (
	"context"
	"io"
)

// A Store holds files by path. It is safe for concurrent use. A missing path
// gives an error that matches fs.ErrNotExist.
type Store interface {
	// Open opens a file for reading.
	Open(ctx context.Context, path string) (Object, error)
	// Stat describes a file or a folder.
	Stat(ctx context.Context, path string) (Info, error)
	// List returns the files at any depth below a folder, sorted by path.
	List(ctx context.Context, folder string) ([]Info, error)
	// Create starts a file, and any folders above it. What the path held
	// before stays until the Writer commits.
	Create(ctx context.Context, path string) (Writer, error)
	// Sync returns once a file would survive the loss of its machine.
	Sync(ctx context.Context, path string) error
	// Rename moves a file, replacing any at the destination in one step.
	Rename(ctx context.Context, from, to string) error
	// Remove deletes a file or an empty folder. A missing one is no error.
	Remove(ctx context.Context, path string) error
	// RemoveAll deletes a folder and all below it. A missing one is no error.
	RemoveAll(ctx context.Context, folder string) error
}

// Info describes a file or a folder.
type Info struct {
	Path    string
	Size    int64
	Version string // changes when the file does: a modification time or an ETag
	Folder  bool
}

// An Object is an open file. ReadAt may be called concurrently.
type Object interface {
	io.ReaderAt
	io.Closer
	Info() Info
}

// A Writer is a file in the making.
type Writer interface {
	io.Writer
	// Commit makes the whole file appear under its path.
	Commit() error
	// Abort discards the file. After Commit it does nothing, so defer it.
	Abort()
}

// Reader reads an object from its start to its end.
func Reader(o Object) *io.SectionReader { return io.NewSectionReader(o, 0, o.Info().Size) }

// ReadFile returns a file's contents.
func ReadFile(ctx context.Context, s Store, path string) ([]byte, error) {
	o, err := s.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer o.Close()
	data := make([]byte, o.Info().Size)
	if _, err := io.ReadFull(Reader(o), data); err != nil {
		return nil, err
	}
	return data, nil
}

// WriteFile replaces a file's contents in one step.
func WriteFile(ctx context.Context, s Store, path string, data []byte) error {
	w, err := s.Create(ctx, path)
	if err != nil {
		return err
	}
	defer w.Abort()
	if _, err := w.Write(data); err != nil {
		return err
	}
	return w.Commit()
}
