package pages

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
)

var errSize = errors.New("a page does not unpack to the size that it claims")

// unpack verifies a page's body and returns it uncompressed, with slack.
func (c *Column) unpack(h *Header, body []byte) ([]byte, error) {
	if h.hasChecksum && crc32.ChecksumIEEE(body) != h.checksum {
		return nil, errors.New("a page does not match its checksum")
	}
	if h.unpackedSize > c.MaxSize {
		return nil, fmt.Errorf("a page claims to unpack to %d bytes, and at most %d are read from this file", h.unpackedSize, c.MaxSize)
	}
	data := make([]byte, h.unpackedSize, h.unpackedSize+slack)
	levels := copy(data, body[:h.repeatsSize+h.levelsSize]) // version 2 never compresses them
	codec := c.Codec
	if h.stored {
		codec = compress.Codecs.Uncompressed
	}
	if levels == len(data) {
		return data, nil
	}
	return data, decompress(codec, data[levels:], body[levels:])
}

// decompress fills out exactly.
func decompress(kind compress.Compression, out, packed []byte) error {
	// Snappy and zstd would allocate whatever size their own header claims.
	switch kind {
	case compress.Codecs.Uncompressed:
		if copy(out, packed); len(packed) != len(out) {
			return errSize
		}
		return nil
	case compress.Codecs.Snappy:
		if size, err := snappy.DecodedLen(packed); err != nil || size != len(out) {
			return errSize
		}
	case compress.Codecs.Zstd:
		var frame zstd.Header
		if err := frame.Decode(packed); err != nil || frame.FrameContentSize > uint64(len(out)) {
			return errSize
		}
	case compress.Codecs.Lz4:
		if decompressHadoop(out, packed) == nil {
			return nil
		}
		kind = compress.Codecs.Lz4Raw // as older writers in C++ and Python meant it
	}
	codec, err := compress.GetCodec(kind)
	if err != nil {
		return err
	}
	unpacked, err := compress.Decode(codec, out, packed)
	if err == nil && len(unpacked) != len(out) {
		return errSize
	}
	if err == nil && len(out) > 0 && &unpacked[0] != &out[0] {
		copy(out, unpacked)
	}
	return err
}

// decompressHadoop reads LZ4 as Spark writes it: frames that give their
// unpacked and packed sizes before a raw block.
func decompressHadoop(out, packed []byte) error {
	for len(out) > 0 {
		if len(packed) < 8 {
			return errSize
		}
		size, end := int(binary.BigEndian.Uint32(packed)), 8+int(binary.BigEndian.Uint32(packed[4:]))
		if size > len(out) || end > len(packed) {
			return errSize
		}
		if err := decompress(compress.Codecs.Lz4Raw, out[:size], packed[8:end]); err != nil {
			return err
		}
		out, packed = out[size:], packed[end:]
	}
	return nil
}
