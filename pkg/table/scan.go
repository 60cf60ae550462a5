package table

import (
	"strings"

	"github.com/gamut-sim/gamut/pkg/fault"
)

// A dialect is how a file marks its cells and comments.
type dialect struct {
	separator       byte // a space stands for any run of spaces and tabs
	percentComments bool // % starts a comment, as # does
	hashCells       bool // #word is a cell, and only "# word" a comment
}

// scanner splits text into rows and cells. Unlike encoding/csv it copies
// nothing: a row is a list of offsets into the text.
type scanner struct {
	dialect
	text     string
	ends     [256]bool
	position int
	row
}

// row is one row of a file. Cell j is text[cuts[j]:cuts[j+1]-1], with its
// padding and quotes.
type row struct {
	line    int // as a spreadsheet counts: a quoted line break starts no row
	cuts    []uint32
	comment bool   // quotes in it mean nothing
	problem string // why it could not be split, if so
	at      int    // the cell that has the problem
}

func newScanner(text string, d dialect) *scanner {
	s := &scanner{text: text, dialect: d}
	s.ends['\n'], s.ends['\r'], s.ends[d.separator] = true, true, true
	if d.separator == ' ' {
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
	s.comment = s.startsComment(text[i:])
	grouping := s.separator == ' '
	for {
		if len(s.cuts) <= MaxColumns {
			s.cuts = append(s.cuts, uint32(i))
		}
		if i = s.skipPadding(i); i < len(text) && text[i] == '"' && !s.comment {
			i = s.skipQuoted(i)
		} else if grouping && i < len(text) && nesting(text[i]) > 0 {
			i, grouping = s.skipBracketed(i)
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

// skipBracketed returns the offset after the bracket that closes the one at i,
// so that Python's (0, 1) and {'weight': 2} are one cell each among spaces.
func (s *scanner) skipBracketed(i int) (after int, closed bool) {
	for end, depth := i, 0; end < len(s.text) && s.text[end] != '\n' && s.text[end] != '\r'; end++ {
		if depth += nesting(s.text[end]); depth == 0 {
			return end + 1, true
		}
	}
	return i, false
}

// nesting is 1 for an opening bracket, -1 for a closing one, and otherwise 0.
func nesting(c byte) int {
	switch c {
	case '(', '[', '{':
		return 1
	case ')', ']', '}':
		return -1
	}
	return 0
}

// splitsBrackets reports whether a cell of the row opens a bracket that it does
// not close.
func (s *scanner) splitsBrackets() bool {
	for j := range s.width() {
		depth := 0
		for _, c := range []byte(s.raw(j)) {
			depth += nesting(c)
		}
		if depth > 0 && !isQuoted(s.raw(j)) {
			return true
		}
	}
	return false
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

// cells returns the cells of the current row, without quotes.
func (s *scanner) cells() []string {
	cells := make([]string, s.width())
	for j := range cells {
		cells[j] = bare(s.raw(j))
	}
	return cells
}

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

// IsSpreadsheetError reports whether text starts with a value such as #DIV/0!.
func IsSpreadsheetError(text string) bool {
	for _, code := range [...]string{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"} {
		if strings.HasPrefix(text, code) {
			return true
		}
	}
	return false
}
