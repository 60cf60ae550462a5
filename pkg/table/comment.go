package table

import (
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/pkg/fault"
)

// startsComment reports whether a line that starts with text is a comment. A %
// needs a space or another % after it, as it also starts names such as %clay.
func (d dialect) startsComment(text string) bool {
	if text == "" || text[0] != '#' && (text[0] != '%' || !d.percentComments) {
		return false
	}
	apart := len(text) == 1 || strings.Contains(" \t\r\n"+text[:1], text[1:2])
	return apart || text[0] == '#' && !d.hashCells && !IsSpreadsheetError(text)
}

// holdsHashCells reports whether what starts a comment is also a cell of some
// row, as in a list of hashtags.
func (s *sample) holdsHashCells() bool {
	return slices.ContainsFunc(s.rows, func(r sampleRow) bool {
		return slices.ContainsFunc(r.cells, func(cell string) bool { return len(cell) > 1 && s.commentStarts[cell] })
	})
}

// checkComment refuses a comment that could as well be a row whose first cell
// starts with #: it has the usual width, and no word where rows have numbers.
func (s *sample) checkComment(lines *scanner) error {
	first := lines.raw(0)
	if s.width < 2 || lines.width() != s.width || first[0] != '#' || strings.HasPrefix(first, "# ") || strings.Trim(first, "#") == "" {
		return nil
	}
	filled := false
	for j := 1; j < s.width; j++ {
		cell := bare(lines.raw(j))
		if isNumber(s.typical.cells[j]) && !isNumber(cell) && !isMissing(cell) {
			return nil
		}
		filled = filled || cell != ""
	}
	if !filled {
		return nil
	}
	return fault.New("", "row %d, column 1: %s could be a cell or start a comment; quote a cell, and put a space after a comment's #", lines.line, show(first))
}

// checkPreamble refuses to skip lines that could be the first rows of a table
// which need not have a header.
func (s *sample) checkPreamble(text string, place layout) error {
	start := slices.IndexFunc(s.rows, func(r sampleRow) bool { return r.line == place.line })
	named, alike := s.rows[start].wanted > 0 || place.header != nil && place.headerLine < place.line, 0
	for i := start - 1; i >= 0 && !s.rows[i+1].gap && s.rows[i].filled == s.width && !strings.HasSuffix(s.rows[i].cells[0], ":"); i-- {
		if alike++; s.width > 1 && (alike > 1 || !named) {
			return fault.New("", "row %d could be a title or data; put an empty row below a title, or a header above the data", s.rows[i].line)
		}
	}
	for lines := newScanner(text[:place.start], s.dialect); !named && lines.next(); {
		if lines.comment {
			if err := s.checkComment(lines); err != nil {
				return err
			}
		}
	}
	return nil
}
