package table

import (
	"regexp"
	"slices"
	"strings"
)

// A sample stops at this many rows or, in a wide table, cells.
const (
	sampleRows  = 200
	sampleCells = 20_000
)

// sample is the top of a file, split by one separator.
type sample struct {
	dialect
	rows          []sampleRow     // without comments and empty rows
	width         int             // the usual number of cells
	typical       sampleRow       // a row that stands for the data
	wanted        int             // the most wanted names that one row holds
	misquoted     int             // how many rows have a quote that does not enclose a cell
	regular       int             // how many rows have the usual width
	numbers       int             // how many numbers those rows hold
	unclosed      int             // how many rows are split within brackets
	commentStarts map[string]bool // the first cell of each comment
}

type sampleRow struct {
	cells           []string
	line, start     int
	gap             bool   // an empty row lies above it
	comment         string // the comment just above it, without its mark
	numbers, wanted int
	filled, words   int // cells that are not blank; distinct ones that are no numbers
}

func takeSample(text string, separator byte, want map[string]bool) *sample {
	d := dialect{separator: separator, percentComments: strings.HasPrefix(strings.TrimLeft(text, " \t\r\n"), "%")}
	s := d.sample(text, want)
	if d.hashCells = s.holdsHashCells(); d.hashCells {
		return d.sample(text, want)
	}
	return s
}

func (d dialect) sample(text string, want map[string]bool) *sample {
	s := &sample{dialect: d, commentStarts: map[string]bool{}}
	lines := newScanner(text, d)
	comment, gap, previous, cells := "", false, 0, 0
	for len(s.rows) < sampleRows && (cells < sampleCells || len(s.rows) < 4) && lines.next() {
		gap, previous = gap || lines.line > previous+1, lines.line
		if lines.comment {
			if next := strings.TrimLeft(text[lines.cuts[0]:lines.cuts[lines.width()]-1], "#% "); !unit.MatchString(next) {
				comment = next
			}
			if len(s.commentStarts) < sampleRows {
				s.commentStarts[lines.raw(0)] = true
			}
			continue
		}
		if lines.misquoted() {
			s.misquoted++
		}
		if lines.splitsBrackets() {
			s.unclosed++
		}
		r := describe(lines, want)
		r.gap, r.comment, gap, comment = gap, comment, false, ""
		s.rows, s.wanted, cells = append(s.rows, r), max(s.wanted, r.wanted), cells+len(r.cells)
	}
	s.findTypical()
	return s
}

// describe sums up the scanner's current row. want holds folded names.
func describe(lines *scanner, want map[string]bool) sampleRow {
	r := sampleRow{line: lines.line, start: int(lines.cuts[0]), cells: lines.cells()}
	seen := map[string]bool{}
	for _, cell := range r.cells {
		if cell == "" {
			continue
		}
		r.filled++
		if isNumber(cell) {
			r.numbers++
		} else if !seen[cell] {
			seen[cell] = true
			r.words++
			if len(want) > 0 && len(cell) <= longestName && (want[fold(unguard(cell))] || want[fold(undecorated(cell))]) {
				r.wanted++
			}
		}
	}
	return r
}

// findTypical lets the rows vote on the width. Titles are narrow and come
// first, so wide and late rows count for more.
func (s *sample) findTypical() {
	votes := map[int]int{}
	for i, r := range s.rows {
		width := len(r.cells)
		if votes[width] += (i + 1) * min(width, 3); votes[width] >= votes[s.width] {
			s.width = width
		}
	}
	for _, r := range s.rows {
		if len(r.cells) != s.width {
			continue
		}
		s.regular, s.numbers = s.regular+1, s.numbers+r.numbers
		if r.numbers >= s.typical.numbers {
			s.typical = r
		}
	}
}

func (r sampleRow) allNumbers() bool { return r.numbers > 0 && r.words == 0 }

// separatorLine is the first line by which Excel is told the separator.
var separatorLine = regexp.MustCompile(`^(?i)"?sep=([^\w\s".+-]|[\t ])"?[,;\t ]*(\r|\n|$)`)

// detect returns the sample under the separator that explains the text best.
func detect(text string, o Options) *sample {
	want := o.folded()
	if m := separatorLine.FindStringSubmatch(text); m != nil && len(m[1]) == 1 {
		s := takeSample(text, m[1][0], want)
		s.rows = s.rows[1:]
		*s = sample{dialect: s.dialect, rows: s.rows, wanted: s.wanted}
		s.findTypical()
		return s
	}
	// The comma also stands for a table of one column. It loses a tie, as
	// commas turn up inside cells more often than the others do.
	best := takeSample(text, ',', want)
	for _, separator := range []byte("|;\t") {
		if s := takeSample(text, separator, want); s.width > 1 && s.misquoted <= best.misquoted && slices.Compare(s.score(), best.score()) >= 0 {
			best = s
		}
	}
	if spaced := takeSample(text, ' ', want); spaced.beats(best) {
		return spaced
	}
	return best
}

func (s *sample) score() []int {
	if s.width == 1 {
		return []int{s.wanted, 0, 0}
	}
	return []int{s.wanted, s.numbers, s.regular}
}

// beats reports whether spaces separate the cells. Text is full of spaces, so
// they need more evidence than their rival.
func (s *sample) beats(rival *sample) bool {
	switch {
	case s.width < 2 || s.wanted < rival.wanted || s.misquoted > rival.misquoted:
		return false
	case s.unclosed == 0 && 2*rival.unclosed > len(rival.rows):
		return true
	case rival.width == 1:
		return rival.wanted == 0 || s.wanted > rival.wanted || s.typical.numbers > 0
	}
	return s.typical.allNumbers() && !rival.typical.allNumbers() && (rival.separator == ',' || rival.typical.numbers == 0)
}
