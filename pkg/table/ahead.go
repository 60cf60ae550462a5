package table

import (
	"strings"

	"github.com/gamut-sim/gamut/internal/parallel"
)

// bytesPerTask is how much text one goroutine splits at a time.
const bytesPerTask = 1 << 19

// A stretch is some whole lines of a file.
type stretch struct {
	start, end int // in the text
	row, rows  int // in the table, if each line is a row
	plain      bool
}

// readAhead takes the rows to come on all cores, and moves lines past them. It
// guesses that each line is one valid row, and leaves to its caller all from the
// first stretch where that is not so.
func (t *Table) readAhead(lines *scanner) {
	stretches := t.stretches(lines.position)
	cuts, stride := t.cuts[:cap(t.cuts)], t.width+1
	parallel.Each(len(stretches), 1, func(_, i, _ int) {
		s := &stretches[i]
		own := newScanner(t.text[:s.end], t.dialect)
		own.position = s.start
		for row := s.row; row < s.row+s.rows; row++ {
			if !own.next() || own.comment || own.problem != "" || own.width() != t.width {
				return
			}
			copy(cuts[row*stride:], own.cuts)
		}
		s.plain = own.position == s.end && own.line == s.rows
	})
	for _, s := range stretches {
		if !s.plain {
			return
		}
		for range s.rows {
			lines.line++
			t.lines = append(t.lines, int32(lines.line))
		}
		t.cuts, lines.position = cuts[:t.Len()*stride], s.end
	}
}

// stretches cuts the text from an offset on, within the room that was reserved.
func (t *Table) stretches(start int) (all []stretch) {
	for row := t.Len(); start+bytesPerTask < len(t.text); {
		end := start + strings.LastIndexByte(t.text[start:start+bytesPerTask], '\n') + 1
		rows := strings.Count(t.text[start:end], "\n")
		if rows == 0 || row+rows >= cap(t.lines) {
			break
		}
		all = append(all, stretch{start: start, end: end, row: row, rows: rows})
		start, row = end, row+rows
	}
	return all
}
