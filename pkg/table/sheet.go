package table

import (
	"encoding/json"
	"io"
	"math"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/internal/parallel"
)

// Column is one column of a [Sheet]. Either Numbers or Text is set.
type Column struct {
	Name    string
	Numbers []float64 // NaN is written blank
	Text    []string
}

// Sheet is a table to write. Its columns are all of one length.
type Sheet []Column

// cellsPerTask is how many cells one goroutine takes at a time.
const cellsPerTask = 1 << 15

// Len returns the number of rows.
func (s Sheet) Len() int {
	if len(s) == 0 {
		return 0
	}
	return max(len(s[0].Numbers), len(s[0].Text))
}

// Pick returns a copy of the listed rows.
func (s Sheet) Pick(rows []int) Sheet {
	picked := make(Sheet, len(s))
	for j, c := range s {
		picked[j] = Column{c.Name, pick(c.Numbers, rows), pick(c.Text, rows)}
	}
	return picked
}

func pick[T any](cells []T, rows []int) []T {
	if cells == nil {
		return nil
	}
	return lists.Pick(cells, rows)
}

// CSV returns the sheet as comma-separated UTF-8. Numbers take their shortest
// exact form. Text that a spreadsheet would run as a formula gets a leading
// apostrophe, which [Read] takes off again.
func (s Sheet) CSV() []byte { return s.csv().bytes() }

// WriteCSV writes what [Sheet.CSV] returns, and holds little of it at a time.
func (s Sheet) WriteCSV(w io.Writer) error { return s.csv().stream(w) }

// WriteJSON is the same for [Sheet.MarshalJSON].
func (s Sheet) WriteJSON(w io.Writer) error { return s.json().stream(w) }

func (s Sheet) csv() encoding {
	var header []byte
	for j, c := range s {
		if j > 0 {
			header = append(header, ',')
		}
		header = appendText(header, c.Name)
	}
	return encoding{s, append(header, '\n'), nil, func(line []byte, i int) []byte {
		start := len(line)
		for j := range s {
			if j > 0 {
				line = append(line, ',')
			}
			if c := &s[j]; c.Text != nil {
				line = appendText(line, c.Text[i])
			} else if !math.IsNaN(c.Numbers[i]) {
				line = appendNumber(line, c.Numbers[i])
			}
		}
		if len(line)-start == len(s)-1 {
			line = slices.Insert(line, start, '"', '"') // readers skip a row of bare commas
		}
		return append(line, '\n')
	}}
}

// MarshalJSON returns an array with an object for each row. A number that is
// not finite is null.
func (s Sheet) MarshalJSON() ([]byte, error) { return s.json().bytes(), nil }

func (s Sheet) json() encoding {
	keys := make([][]byte, len(s))
	for j, c := range s {
		keys[j] = append(appendJSON(nil, c.Name), ':')
	}
	return encoding{s, []byte("["), []byte("]"), func(object []byte, i int) []byte {
		if i > 0 {
			object = append(object, ',')
		}
		object = append(object, '{')
		for j := range s {
			if j > 0 {
				object = append(object, ',')
			}
			object = append(object, keys[j]...)
			if c := &s[j]; c.Text != nil {
				object = appendJSON(object, c.Text[i])
			} else if x := c.Numbers[i]; !numeric.Finite(x) {
				object = append(object, "null"...)
			} else {
				object = appendNumber(object, x)
			}
		}
		return append(object, '}')
	}}
}

// An encoding is a sheet as text: head, every row and tail.
type encoding struct {
	sheet      Sheet
	head, tail []byte
	appendRow  func(dst []byte, i int) []byte
}

func (e encoding) bytes() []byte {
	// Unlike a slice, a builder does not clear its memory first, on one core.
	var text strings.Builder
	text.Grow(e.likelySize())
	text.Write(e.head)
	e.encode(0, e.sheet.Len(), e.grain(), func(block []byte) { text.Write(block) })
	text.Write(e.tail)
	return unsafe.Slice(unsafe.StringData(text.String()), text.Len())
}

// likelySize errs a little on the large side, so that the text seldom moves.
func (e encoding) likelySize() int {
	const stride = 101 // a prime seldom falls in step with a grid
	var row []byte
	size, n := 0, e.sheet.Len()
	for i := 0; i < n; i += stride {
		row = e.appendRow(row[:0], n-1-i)
		size += len(row) * min(stride, n-i)
	}
	return len(e.head) + size + size/16 + len(e.tail)
}

// grain returns how many rows one goroutine takes at a time: fewer where names or
// labels are long.
func (e encoding) grain() int {
	const bytesPerCell = 24
	width := 0
	for _, c := range e.sheet {
		longest := bytesPerCell
		for _, text := range c.Text {
			longest = max(longest, len(text))
		}
		width += max(longest, len(c.Name))
	}
	return cellsPerTask*bytesPerCell/(width+1) + 1
}

// stream writes a few blocks at a time, so that no core waits for a slow writer.
func (e encoding) stream(w io.Writer) error {
	n, grain, page := e.sheet.Len(), e.grain(), slices.Clone(e.head)
	rows := grain * min(4*parallel.Workers(), 16)
	for from := 0; from < n; from += rows {
		e.encode(from, min(from+rows, n), grain, func(block []byte) { page = append(page, block...) })
		if _, err := w.Write(page); err != nil {
			return err
		}
		page = page[:0]
	}
	_, err := w.Write(append(page, e.tail...))
	return err
}

// encode makes blocks of rows on all cores, which take turns to hand them over.
func (e encoding) encode(from, to, grain int, take func(block []byte)) {
	taken := make([]sync.WaitGroup, (to-from+grain-1)/grain)
	for block := range taken {
		taken[block].Add(1)
	}
	scratch := make([][]byte, parallel.Workers())
	parallel.Each(to-from, grain, func(worker, lo, hi int) {
		block, text := lo/grain, scratch[worker][:0]
		defer taken[block].Done()
		for i := lo; i < hi; i++ {
			text = e.appendRow(text, from+i)
		}
		if scratch[worker] = text; block > 0 {
			taken[block-1].Wait()
		}
		take(text)
	})
}

func appendJSON(dst []byte, text string) []byte {
	quoted, _ := json.Marshal(text) // a string always encodes
	return append(dst, quoted...)
}
