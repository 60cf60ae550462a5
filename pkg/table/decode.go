package table

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"io"
	"strings"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gamut-sim/gamut/pkg/fault"
)

// The limits of a table. They hold after decompression too.
const (
	MaxBytes   = 512 << 20
	MaxRows    = 10_000_000 // empty rows and comments count
	MaxColumns = 20_000
	MaxCells   = 50_000_000
)

// The first bytes of the formats that are not plain text.
const (
	gzipMagic      = "\x1f\x8b\x08"
	workbookMagic  = "PK\x03\x04"
	oldOfficeMagic = "\xd0\xcf\x11\xe0"
)

func tooLarge(limit int, unit string) error {
	return fault.New("", "the table is larger than the limit of %d %s", limit, unit)
}

func isGzip(data []byte) bool {
	return len(data) > len(gzipMagic) && bytes.HasPrefix(data, []byte(gzipMagic))
}

// UnzippedSize returns the bytes that a gzip file holds, and stops reading past
// limit. It gives 0 for any other file, and leaves a damaged one for [Read] to explain.
func UnzippedSize(file io.Reader, limit int64) (size int64) {
	if reader, err := gzip.NewReader(file); err == nil {
		size, _ = io.Copy(io.Discard, io.LimitReader(reader, limit+1))
	}
	return size
}

// gunzip unpacks data. It keeps nothing beyond the size that the file states,
// so one that passes limit bytes is refused without filling the memory.
func gunzip(data []byte, limit int) ([]byte, error) {
	// The stated size is wrong if the file is damaged or several were joined.
	// Deflate shrinks 1032 times at best.
	size := int64(binary.LittleEndian.Uint32(data[len(data)-4:]))
	if size > min(int64(limit), 1032*int64(len(data))) {
		size = 0
	}
	for {
		var unpacked bytes.Buffer
		var rest int64
		unpacked.Grow(int(size) + bytes.MinRead)
		reader, err := gzip.NewReader(bytes.NewReader(data))
		if err == nil {
			_, err = unpacked.ReadFrom(io.LimitReader(reader, size))
		}
		if err == nil {
			rest, err = io.Copy(io.Discard, io.LimitReader(reader, int64(limit)+1-size))
		}
		switch size += rest; {
		case err != nil:
			return nil, fault.New("", "the gzip file is damaged or cut short: %v", err)
		case size > int64(limit):
			return nil, tooLarge(limit>>20, "MiB, unpacked")
		case rest == 0:
			return unpacked.Bytes(), nil
		}
	}
}

// decode returns data as UTF-8 without a byte order mark. If data is that
// already, the text shares its memory.
func decode(data []byte) (string, error) {
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), unsafe.String(unsafe.SliceData(data), len(data)))
	if err != nil {
		return "", fault.New("", "the file is not text: %v", err)
	}
	if utf8.ValidString(text) && !strings.Contains(text, "\x00") {
		return text, nil
	}
	bad := strings.IndexFunc(text, func(r rune) bool { return r == utf8.RuneError || r == 0 })
	return "", fault.New("", `row %d has the byte 0x%02X, which is not UTF-8 text; save the file as "CSV UTF-8" or .xlsx`,
		1+strings.Count(text[:bad], "\n"), text[bad])
}

// graphFormats are the first words of files that look like tables of edges, but
// whose lines mean something else.
var graphFormats = map[string]string{
	"%%matrixmarket": "Matrix Market", "*vertices": "Pajek", "*network": "Pajek", "% bip ": "KONECT's bipartite",
}

func checkNotGraphFormat(text string) error {
	for start, name := range graphFormats {
		if len(text) >= len(start) && strings.EqualFold(text[:len(start)], start) {
			return fault.New("", "the file is in %s format, which is not a plain table; save it as CSV, for a network with the columns from and to", name)
		}
	}
	return nil
}
