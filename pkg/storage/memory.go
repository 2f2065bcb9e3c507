package storage

import (
	"bytes"
	"context"
	"strconv"
	"sync"
)

// Memory returns an empty store that keeps its files in this process.
func Memory() Store { return &memory{files: map[string]memoryFile{}} }

type memory struct {
	mu      sync.RWMutex
	files   map[string]memoryFile
	commits int
}

type memoryFile struct {
	data    []byte
	version int
}

func (f memoryFile) info(path string) Info {
	return Info{Path: path, Size: int64(len(f.data)), Version: strconv.Itoa(f.version)}
}

type memoryObject struct {
	*bytes.Reader
	info Info
}

func (o memoryObject) Info() Info   { return o.info }
func (o memoryObject) Close() error { return nil }

func (m *memory) Open(_ context.Context, path string) (Object, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	file, ok := m.files[path]
	if !ok {
		return nil, missing("open", path)
	}
	return memoryObject{bytes.NewReader(file.data), file.info(path)}, nil
}

func (m *memory) Stat(ctx context.Context, path string) (Info, error) {
	if o, err := m.Open(ctx, path); err == nil {
		return o.Info(), nil
	}
	if _, err := m.List(ctx, path); err != nil {
		return Info{}, missing("stat", path)
	}
	return Info{Path: path, Folder: true}, nil
}

func (m *memory) List(_ context.Context, folder string) ([]Info, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	var files []Info
	for path, file := range m.files {
		if Below(folder, path) {
			files = append(files, file.info(path))
		}
	}
	if files == nil {
		return nil, missing("list", folder)
	}
	sortByPath(files)
	return files, nil
}

func (m *memory) Create(_ context.Context, path string) (Writer, error) {
	return &memoryWriter{store: m, path: path}, nil
}

// Sync has no disk to wait for.
func (*memory) Sync(context.Context, string) error { return nil }

func (m *memory) Rename(_ context.Context, from, to string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	file, ok := m.files[from]
	if !ok {
		return missing("rename", from)
	}
	delete(m.files, from)
	m.files[to] = file
	return nil
}

func (m *memory) Remove(_ context.Context, path string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.files, path)
	return nil
}

func (m *memory) RemoveAll(_ context.Context, folder string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for path := range m.files {
		if path == folder || Below(folder, path) {
			delete(m.files, path)
		}
	}
	return nil
}

type memoryWriter struct {
	data  []byte
	store *memory
	path  string
}

func (w *memoryWriter) Write(data []byte) (int, error) {
	w.data = append(w.data, data...)
	return len(data), nil
}

func (w *memoryWriter) Commit() error {
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	w.store.commits++
	w.store.files[w.path] = memoryFile{w.data, w.store.commits}
	return nil
}

func (w *memoryWriter) Abort() {}
