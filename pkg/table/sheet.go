package table

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/pkg/internal/lists"
	"github.com/gamut-sim/gamut/pkg/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/internal/parallel"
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
func (s Sheet) CSV() []byte {
	var header []byte
	for j, c := range s {
		if j > 0 {
			header = append(header, ',')
		}
		header = appendText(header, c.Name)
	}
	return s.encode(append(header, '\n'), nil, func(line []byte, i int) []byte {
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
	})
}

// MarshalJSON returns an array with an object for each row. A number that is
// not finite is null.
func (s Sheet) MarshalJSON() ([]byte, error) {
	keys := make([][]byte, len(s))
	for j, c := range s {
		keys[j] = append(appendJSON(nil, c.Name), ':')
	}
	return s.encode([]byte("["), []byte("]"), func(object []byte, i int) []byte {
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
	}), nil
}

// encode joins head, every row and tail. It encodes the rows on all cores.
func (s Sheet) encode(head, tail []byte, appendRow func(dst []byte, i int) []byte) []byte {
	grain := cellsPerTask/(len(s)+1) + 1
	parts := make([][]byte, 1+(s.Len()+grain-1)/grain)
	parts[0] = head
	scratch := make([][]byte, parallel.Workers())
	parallel.Each(s.Len(), grain, func(worker, lo, hi int) {
		part := scratch[worker][:0]
		for i := lo; i < hi; i++ {
			part = appendRow(part, i)
		}
		scratch[worker], parts[1+lo/grain] = part, bytes.Clone(part)
	})
	return bytes.Join(append(parts, tail), nil)
}

func appendJSON(dst []byte, text string) []byte {
	quoted, _ := json.Marshal(text) // a string always encodes
	return append(dst, quoted...)
}
