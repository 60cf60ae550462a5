package table

import (
	"strings"

	"github.com/gamut-sim/gamut/pkg/fault"
)

// scanner splits text into rows and cells. Unlike encoding/csv it copies
// nothing: a row is a list of offsets into the text.
type scanner struct {
	text      string
	separator byte // a space stands for any run of spaces and tabs
	ends      [256]bool
	position  int
	row
}

// row is one row of a file. Cell j is text[cuts[j]:cuts[j+1]-1], with its
// padding and quotes.
type row struct {
	line    int // as a spreadsheet counts: a quoted line break starts no row
	cuts    []uint32
	comment bool   // it starts with #, and quotes in it mean nothing
	problem string // why it could not be split, if so
	at      int    // the cell that has the problem
}

func newScanner(text string, separator byte) *scanner {
	s := &scanner{text: text, separator: separator}
	s.ends['\n'], s.ends['\r'], s.ends[separator] = true, true, true
	if separator == ' ' {
		s.ends['\t'] = true
	}
	return s
}

// next moves to the next row that is not empty, and reports whether there is
// one. It gives up after [MaxRows].
func (s *scanner) next() bool {
	for s.position < len(s.text) && s.line <= MaxRows {
		s.split()
		if !s.empty() {
			return true
		}
	}
	return false
}

func (s *scanner) split() {
	s.row = row{line: s.line + 1, cuts: s.cuts[:0]}
	text, i := s.text, s.skipPadding(s.position)
	s.comment = strings.HasPrefix(text[i:], "#") && !isSpreadsheetError(text[i:])
	for {
		if len(s.cuts) <= MaxColumns {
			s.cuts = append(s.cuts, uint32(i))
		}
		if i = s.skipPadding(i); i < len(text) && text[i] == '"' && !s.comment {
			i = s.skipQuoted(i)
		}
		for i < len(text) && !s.ends[text[i]] {
			i++
		}
		if s.separator == ' ' {
			i = s.skipPadding(i)
		}
		if i == len(text) || text[i] == '\n' || text[i] == '\r' {
			break
		}
		if s.separator != ' ' {
			i++
		}
	}
	s.cuts = append(s.cuts, uint32(i+1))
	if strings.HasPrefix(text[i:], "\r\n") {
		i++
	}
	s.position = i + 1
}

func (s *scanner) skipPadding(i int) int {
	for i < len(s.text) && (s.text[i] == ' ' || s.text[i] == '\t' && s.separator != '\t') {
		i++
	}
	return i
}

// skipQuoted returns the offset after the quoted text that starts at i.
func (s *scanner) skipQuoted(i int) int {
	for i < len(s.text) && s.text[i] == '"' { // a doubled quote closes and opens again
		length := strings.IndexByte(s.text[i+1:], '"')
		if length < 0 {
			s.problem, s.at = "a quote opens here and never closes", len(s.cuts)-1
			return len(s.text)
		}
		i += length + 2
	}
	after := s.skipPadding(i)
	if after < len(s.text) && !s.ends[s.text[after]] && (s.separator != ' ' || after == i) && s.problem == "" {
		s.problem, s.at = `text follows the closing quote; write a quote within quotes as ""`, len(s.cuts)-1
	}
	return i
}

// empty reports whether the row holds nothing. A lone "" is a row of missing
// values, as pandas and [Sheet.CSV] write one.
func (s *scanner) empty() bool {
	quoted := 0
	for j := range s.width() {
		switch s.raw(j) {
		case "", "```", "```csv": // the fence around text copied from Markdown
		case `""`:
			quoted++
		default:
			return false
		}
	}
	return quoted != 1
}

// misquoted reports whether a quote in the row does not enclose a cell, which
// speaks against the separator.
func (s *scanner) misquoted() bool {
	for j := range s.width() {
		if raw := s.raw(j); !isQuoted(raw) && strings.Contains(raw, `"`) {
			return true
		}
	}
	return s.problem != ""
}

func (s *scanner) width() int { return len(s.cuts) - 1 }

// raw returns cell j of the current row, with its quotes.
func (s *scanner) raw(j int) string { return rawCell(s.text, s.cuts, j) }

// err returns what is wrong with the current row, whatever the others hold.
func (s *scanner) err() error {
	switch {
	case s.width() > MaxColumns:
		return tooLarge(MaxColumns, "columns")
	case s.problem != "":
		return fault.New("", "row %d, column %d: %s", s.line, s.at+1, s.problem)
	}
	return nil
}

func rawCell(text string, cuts []uint32, j int) string {
	return strings.TrimSpace(text[cuts[j] : cuts[j+1]-1])
}

func isQuoted(raw string) bool { return len(raw) >= 2 && raw[0] == '"' && raw[len(raw)-1] == '"' }

func unquote(raw string) string {
	if !isQuoted(raw) {
		return raw
	}
	return strings.ReplaceAll(raw[1:len(raw)-1], `""`, `"`)
}

// bare returns a cell without quotes and without padding inside them.
func bare(raw string) string {
	if !isQuoted(raw) {
		return raw
	}
	return strings.TrimSpace(unquote(raw))
}

// isSpreadsheetError reports whether text starts with a value such as #DIV/0!.
func isSpreadsheetError(text string) bool {
	for _, code := range [...]string{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"} {
		if strings.HasPrefix(text, code) {
			return true
		}
	}
	return false
}
