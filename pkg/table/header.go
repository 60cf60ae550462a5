package table

import (
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/pkg/fault"
)

// layout says where a file's table is.
type layout struct {
	header     []string // nil if there is none
	headerLine int
	start      int // the offset of the header or, without one there, of the first row
	line       int // the number of the row at start
}

func headerAt(r sampleRow) layout { return layout{r.cells, r.line, r.start, r.line} }
func dataAt(r sampleRow) layout   { return layout{start: r.start, line: r.line} }

// locate finds the header below any titles: by the names that the caller
// expects if it can, and else by the shape of the rows.
func (s *sample) locate(o Options) (layout, error) {
	if len(s.rows) == 0 {
		return layout{}, fault.New("", "the table is empty")
	}
	if strings.HasPrefix(s.rows[0].cells[0], "BehaviorSpace results") {
		return s.locateBehaviorSpace()
	}
	if s.wanted >= 2 || s.wanted == 1 && len(o.Want) == 1 && s.typical.numbers == 0 {
		return s.headerIn(slices.IndexFunc(s.rows, func(r sampleRow) bool { return r.wanted == s.wanted }), o)
	}
	if top := s.rows[0]; top.comment != "" && top.numbers > 0 { // even if a cell of it is no number
		if names, ok := s.commentedHeader(top, Options{Want: o.Want, Headerless: true}); ok {
			return layout{names, top.line - 1, top.start, top.line}, nil
		}
	}
	first := max(0, slices.IndexFunc(s.rows, s.looksLikeData))
	above := s.bestHeader(first)
	if above >= 0 && !s.isTitle(above, first) {
		if r := s.rows[above]; o.Headerless && r.wanted == 0 && r.cells[0] != "" && r.numbers > 0 {
			return dataAt(r), nil
		}
		return s.headerIn(above, o)
	}
	return s.locateAt(first, o)
}

// locateAt decides on the first row that looks like data, when no header
// stands above it.
func (s *sample) locateAt(first int, o Options) (layout, error) {
	r := s.rows[first]
	if names, ok := s.commentedHeader(r, o); ok {
		return layout{names, r.line - 1, r.start, r.line}, nil
	}
	switch {
	case r.wanted > 0 && !o.Headerless, r.numbers == 0 && (s.typical.numbers == 0 || !o.Headerless), isIndexHeader(r):
		return headerAt(r), nil
	case o.Headerless:
		return dataAt(r), nil
	case r.words > 0 && len(o.Want) == 0: // some names are numbers
		return headerAt(r), nil
	case first > 0:
		return s.headerIn(first-1, o)
	}
	return layout{}, fault.New("", "row %d holds numbers where the header should be; %s", r.line, adviseHeader(o))
}

func adviseHeader(o Options) string {
	if len(o.Want) == 0 {
		return "start the table with a row that names its columns"
	}
	return "start the table with a row that names its columns (" + list(o.Want) + ")"
}

// headerIn takes row i as the header, unless that would lose data above it or
// take units below it for data.
func (s *sample) headerIn(i int, o Options) (layout, error) {
	header := s.rows[i]
	for _, r := range s.rows[:i] {
		if r.allNumbers() && r.filled >= header.filled && !header.gap {
			return layout{}, fault.New("", "row %d holds numbers, but the header is below it, in row %d; move the header to the top", r.line, header.line)
		}
	}
	// Elsewhere Numbers refuses a row of units, but the ends of edges are text.
	if below := s.rows[i+1:]; o.Headerless && len(below) > 2 && below[0].numbers == 0 && !isUnits(below[0].cells) &&
		!slices.ContainsFunc(below[1:], func(r sampleRow) bool { return r.numbers < 2 }) {
		return layout{}, fault.New("", "row %d has words where the rows below have numbers; if it holds units, delete it", below[0].line)
	}
	return headerAt(header), nil
}

// looksLikeData reports whether r is all numbers, starts with one, or has no
// word where the typical row has a number.
func (s *sample) looksLikeData(r sampleRow) bool {
	if r.allNumbers() && (r.filled > 1 || len(r.cells) <= 2) {
		return true
	}
	if len(r.cells) != s.width || strings.HasSuffix(r.cells[0], ":") {
		return false
	}
	if isNumber(r.cells[0]) {
		return true
	}
	for j, cell := range r.cells {
		if isNumber(s.typical.cells[j]) && !isNumber(cell) && !isMissing(cell) {
			return false
		}
	}
	if s.typical.numbers == 0 {
		return r.filled >= min(2, s.typical.filled)
	}
	return r.numbers > 0 || r.filled > 1 && r.filled == s.typical.filled-s.typical.numbers
}

// bestHeader returns the likeliest header above row first, or -1. Of equals
// it takes the upper, as units stand below names, unless a gap or a colon
// marks the upper as a note.
func (s *sample) bestHeader(first int) int {
	rank := func(r sampleRow) []int { return []int{min(len(r.cells), s.width-1), r.wanted, r.words} }
	best, apart := -1, true
	for i, r := range s.rows[:first] {
		apart = apart || r.gap
		order := 1
		if best >= 0 {
			order = slices.Compare(rank(r), rank(s.rows[best]))
		}
		if order > 0 || order == 0 && apart {
			best, apart = i, strings.HasSuffix(r.cells[0], ":")
		}
	}
	return best
}

// isTitle reports whether row i, above the data that start at row first, is
// too small or too far away to be their header.
func (s *sample) isTitle(i, first int) bool {
	r := s.rows[i]
	if r.wanted > 0 || r.filled >= s.typical.filled || r.cells[0] == "" && r.filled == s.typical.filled-1 {
		return strings.HasSuffix(r.cells[0], ":") && s.rows[first].gap
	}
	return r.filled == 1 || strings.HasSuffix(r.cells[0], ":") || s.rows[first].gap && r.filled != s.typical.filled-1
}

// commentedHeader returns the names in the comment above r, which is where
// NumPy, gnuplot and COMSOL put them.
func (s *sample) commentedHeader(r sampleRow, o Options) ([]string, bool) {
	for _, separator := range []byte{s.separator, ',', ' '} {
		if lines := newScanner(r.comment, dialect{separator: separator}); lines.next() {
			names := describe(lines, o.folded())
			if separator == ' ' && len(names.cells) > len(r.cells) {
				names.cells = withoutUnits(names.cells)
			}
			if len(names.cells) == len(r.cells) && names.numbers == 0 && (names.wanted > max(r.wanted, 1) || r.numbers > 0 && !o.Headerless) {
				return names.cells, true
			}
		}
	}
	return nil, false
}

// isIndexHeader reports whether r is a blank corner and then column numbers,
// as pandas heads a matrix.
func isIndexHeader(r sampleRow) bool {
	return len(r.cells) > 1 && r.cells[0] == "" && counts(r.cells[1:])
}
