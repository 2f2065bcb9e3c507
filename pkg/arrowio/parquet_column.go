package arrowio

import (
	"errors"
	"io"
	"sync"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"

	"github.com/thetagrid/thetagrid/pkg/arrowio/internal/pages"
	"github.com/thetagrid/thetagrid/pkg/arrowio/internal/recent"
)

const (
	wholeRowGroup = 16 << 20  // a row group up to this size is fetched in one request
	windowSize    = 256 << 10 // of a larger one, each column fetches at least this much
	headerRoom    = 16 << 10  // most page headers fit; statistics can make them longer
	keptPages     = 3
)

// A rowGroup is shared by the chunks that lie in it.
type rowGroup struct {
	columns []columnChunk
}

// A columnChunk is one column of a row group. It learns where its pages are as
// far as they are asked for, and keeps the last few decoded.
type columnChunk struct {
	pages.Column
	rows int64
	end  int64 // in the file

	mutex   sync.Mutex
	window  window
	next    int64      // where the first page that is not listed starts
	listed  []pageSite // data pages
	starts  []int64    // the first row of each, and of the next
	spell   spelling
	words   *typed
	decoded *recent.Cache[int, *pages.Page]
}

type window struct {
	offset int64
	bytes  []byte
}

type pageSite struct {
	pages.Header
	offset int64
}

func openRowGroup(s *source, file *parquetFile, n int) (*rowGroup, error) {
	described := file.RowGroups[n]
	group := &rowGroup{columns: make([]columnChunk, len(described.Columns))}
	start, end, nulls := s.file.Size, int64(0), pages.NewNulls()
	for leaf, chunk := range described.Columns {
		meta := chunk.MetaData
		if meta == nil || chunk.GetFilePath() != "" {
			return nil, errors.New("its data are in other files")
		}
		c := &group.columns[leaf]
		c.Column = pages.Column{
			Schema: file.Schema.Column(leaf), Codec: compress.Compression(meta.Codec),
			MaxSize: int(min(maxPage, expansionLimit(s.file.Size))), Nulls: nulls,
		}
		if c.next = meta.DataPageOffset; 0 < meta.GetDictionaryPageOffset() && meta.GetDictionaryPageOffset() < c.next {
			c.next = meta.GetDictionaryPageOffset()
		}
		c.rows, c.end = described.NumRows, min(c.next+meta.TotalCompressedSize, s.file.Size)
		start, end = min(start, c.next), max(end, c.end)
	}
	if end-start <= wholeRowGroup {
		bytes, err := s.read(start, end-start)
		if err != nil {
			return nil, err
		}
		for leaf := range group.columns {
			group.columns[leaf].window = window{start, bytes}
		}
	}
	return group, nil
}

// read hands some of the column's rows to the target.
func (c *columnChunk) read(s *source, t target, rows span, work *scratch) error {
	starts, words, err := c.list(s, t.name, rows.to)
	if err != nil {
		return err
	}
	return eachSpan(starts, rows, func(n int, rows span) error {
		page, err := c.decoded.Get(n, func() (*pages.Page, error) { return c.decode(s, n) })
		if err != nil {
			return err
		}
		from := page.Before(int(rows.from))
		present, count := presentRows(page.Present, int(rows.from), rows.count(), rows.first, &work.rows)
		switch {
		case count == 0:
			return nil
		case page.Indices == nil:
			t.addValues(&typed{page.Plain, c.spell}, valueSet{rowSet: present, count: count, from: from}, work)
			return nil
		case words == nil:
			return errIndex
		case page.Indices.Width <= 8:
			indices, err := page.Indices.Bytes(from, count, &work.bytes)
			if err != nil {
				return err
			}
			return t.addSmall(words, indices, page.Indices.Width, present)
		}
		indices, err := page.Indices.Words(from, count, &work.words)
		if err != nil {
			return err
		}
		return addIndexed(t.builder, words, indices, present)
	})
}

// list reads page headers until they cover the rows before end. It returns the
// first row of each page, and the dictionary.
func (c *columnChunk) list(s *source, name string, end int64) ([]int64, *typed, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.starts == nil {
		var ok bool
		if c.spell, ok = parquetSpelling(c.Schema); !ok {
			return nil, nil, notCells(s.file, name)
		}
		if c.Schema.PhysicalType() == parquet.Types.Boolean {
			c.words = booleans
		}
		c.starts, c.decoded = []int64{0}, recent.New[int, *pages.Page](keptPages)
	}
	for c.starts[len(c.listed)] < end {
		if err := c.listPage(s); err != nil {
			return nil, nil, err
		}
	}
	return c.starts, c.words, nil
}

func (c *columnChunk) listPage(s *source) error {
	header, err := c.header(s)
	if err != nil {
		return err
	}
	size := int64(header.Size + header.BodySize)
	switch {
	case header.IsDictionary() && c.words == nil:
		stored, err := c.fetch(s, c.next, size)
		if err != nil {
			return err
		}
		values, err := c.Dictionary(&header, stored)
		if err != nil {
			return err
		}
		c.words = &typed{values, c.spell}
	case header.IsData():
		end := c.starts[len(c.listed)] + int64(header.Values)
		if end > c.rows {
			return errors.New("the pages hold more rows than their row group")
		}
		c.listed, c.starts = append(c.listed, pageSite{header, c.next}), append(c.starts, end)
	}
	c.next += size
	return nil
}

func (c *columnChunk) header(s *source) (pages.Header, error) {
	for room := int64(headerRoom); ; room *= 32 {
		bytes, err := c.fetch(s, c.next, min(room, c.end-c.next))
		if err != nil {
			return pages.Header{}, err
		}
		if header, err := pages.ReadHeader(bytes); err == nil || room > min(c.end-c.next, wholeRowGroup/2) {
			return header, err
		}
	}
}

func (c *columnChunk) decode(s *source, n int) (*pages.Page, error) {
	site, stored, err := c.fetchPage(s, n)
	if err != nil {
		return nil, err
	}
	return c.Decode(&site.Header, stored)
}

func (c *columnChunk) fetchPage(s *source, n int) (pageSite, []byte, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	site := c.listed[n]
	stored, err := c.fetch(s, site.offset, int64(site.Size+site.BodySize))
	return site, stored, err
}

// fetch returns bytes of the column. The caller holds the mutex.
func (c *columnChunk) fetch(s *source, offset, size int64) ([]byte, error) {
	if size <= 0 || size > c.end-offset {
		return nil, io.ErrUnexpectedEOF
	}
	if w := c.window; offset < w.offset || offset+size > w.offset+int64(len(w.bytes)) {
		bytes, err := s.read(offset, min(max(size+headerRoom, windowSize), c.end-offset))
		if err != nil {
			return nil, err
		}
		c.window = window{offset, bytes}
	}
	return c.window.bytes[offset-c.window.offset:][:size], nil
}
