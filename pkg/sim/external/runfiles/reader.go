package runfiles

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/table"
)

// source says where an output is.
type source struct {
	// File is in the run's folder. Without one it is the standard output.
	File string `json:"file"`
	// After is a pattern. Only the lines below its last match are read.
	After   string `json:"after"`
	Pattern string `json:"pattern"`
	// Column is a name, or a number from 1.
	Column string `json:"column"`
	Widths []int  `json:"widths"`
	// Row picks among rows or matches: "first", "last", or a number from 1.
	Row string `json:"row"`
}

// reader reads one output.
type reader struct {
	source
	output         sim.Output
	after, pattern *regexp.Regexp
	// column is 0 if it is found by name. row is -1 for the last, and 0 for all.
	column, row int
}

func newReader(output sim.Output, from source) (*reader, error) {
	r := &reader{source: from, output: output}
	var faults fault.List
	compile := func(field, pattern string) *regexp.Regexp {
		if pattern == "" {
			return nil
		}
		compiled, err := regexp.Compile("(?m)" + pattern)
		faults.Nest(field, err)
		return compiled
	}
	r.after, r.pattern = compile("after", from.After), compile("pattern", from.Pattern)
	var err error
	switch r.column, err = strconv.Atoi(from.Column); {
	case (from.Pattern == "") == (from.Column == ""):
		faults.Add("", "needs either a pattern or a column")
	case r.pattern != nil && r.pattern.NumSubexp() > 1:
		faults.Add("pattern", `may have one group, around the value; write \( for a bracket, and (?:…) for another group`)
	case err == nil && r.column < 1:
		faults.Add("column", "is counted from 1")
	case from.Widths != nil && (r.column < 1 || r.column > len(from.Widths) || slices.Min(from.Widths) < 1):
		faults.Add("widths", "must be positive, and column must be the number of one of them")
	}
	if r.row = map[string]int{"first": 1, "last": -1}[from.Row]; r.row == 0 && from.Row != "" {
		if r.row, err = strconv.Atoi(from.Row); err != nil || r.row < 1 {
			faults.Add("row", "must be first, last or a number from 1")
		}
	}
	if from.Row != "" && output.Length > 0 {
		faults.Add("row", "does not suit a series, which takes every row")
	}
	return r, faults.Err()
}

func (r *reader) blame(err error) error {
	return fmt.Errorf("%s in %s: %w", r.output.Name, cmp.Or(r.File, "the standard output"), err)
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\f", "")

func (r *reader) read(data []byte) (any, error) {
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	if err != nil {
		return nil, err
	}
	text = lineEnds.Replace(text)
	if r.after != nil {
		marks := r.after.FindAllStringIndex(text, -1)
		if marks == nil {
			return nil, fmt.Errorf("nothing matches %q", r.After)
		}
		last := marks[len(marks)-1]
		_, text, _ = strings.Cut(text[max(last[1]-1, last[0]):], "\n")
	}
	find, noun := r.cells, "row"
	if r.pattern != nil {
		find, noun = r.matches, "match"
	}
	values, err := find(text)
	if err != nil {
		return nil, err
	}
	switch found := english.Plural(len(values), noun, ""); {
	case r.output.Length > 0:
		return values, nil
	case r.row < 0:
		return values[len(values)-1], nil
	case r.row > len(values):
		return nil, fmt.Errorf("found %s, and row is %d", found, r.row)
	case r.row == 0 && len(values) > 1:
		return nil, fmt.Errorf("found %s; say which is meant with row: first, last or a number", found)
	}
	return values[max(r.row, 1)-1], nil
}

// following is the value after a label: a word on the same line, which ends at
// a comma unless that could be a decimal one.
var following = regexp.MustCompile(`^[ \t=:]*([+-]?\d+,\d[^\s;)\]]*|[^\s,;)\]]*)`)

// matches returns the pattern's group, or the word that follows, for each match.
func (r *reader) matches(text string) (values []any, err error) {
	for _, at := range r.pattern.FindAllStringSubmatchIndex(text, -1) {
		var word string
		if r.pattern.NumSubexp() == 0 {
			word, _, _ = strings.Cut(partSigns(following.FindStringSubmatch(text[at[1]:])[1]), " ")
		} else if at[2] >= 0 {
			word = strings.TrimSpace(text[at[2]:at[3]])
		}
		values = append(values, valueOf(word))
	}
	if values == nil {
		return nil, fmt.Errorf("nothing matches %q", r.Pattern)
	}
	return values, nil
}

// valueOf returns a word's number, or the word if it is none. One with a comma
// is none, as it could be a list or have thousands.
func valueOf(word string) any {
	if x, ok := table.ParseNumber(word); ok && !strings.Contains(word, ",") {
		return x
	} else if strings.EqualFold(strings.TrimLeft(word, "+-"), "nan") {
		return math.NaN()
	}
	return word
}

var errNoRows = errors.New("there is no row of numbers")

// cells returns the column's value in each row.
func (r *reader) cells(text string) (values []any, err error) {
	if r.Widths != nil {
		return r.fixedCells(text)
	}
	heading, rows := splitListing(text, r.after != nil, func(line string) bool { return startsWithNumber.MatchString(line) })
	if rows == nil {
		heading = strings.Split(text, "\n") // its rows may start with labels
	}
	for i, row := range rows {
		if rows[i] = partSigns(row); runTogether.MatchString(rows[i]) {
			return nil, fmt.Errorf("numbers run together or overflow in %.80q; give the columns' widths", strings.TrimSpace(row))
		}
	}
	options := table.Options{Want: []string{r.Column}}
	if r.column > 0 {
		if options = (table.Options{Headerless: true}); rows != nil {
			heading = nil
		}
	}
	// A title in an old encoding does not change the numbers.
	t, err := table.Read([]byte(strings.ToValidUTF8(strings.Join(append(heading, rows...), "\n"), "?")), options)
	if err != nil {
		return nil, err
	} else if t.Len() == 0 {
		return nil, errNoRows
	}
	column := r.column - 1
	if r.column == 0 {
		if column, err = t.Find(r.Column); err != nil {
			return nil, err
		}
	} else if width := len(t.Names()); r.column > width {
		return nil, fmt.Errorf("the rows have %s, and column is %d", english.Plural(width, "column", ""), r.column)
	}
	numbers, notNumbers := t.Numbers(column)
	for row, cell := range t.Text(column) {
		if notNumbers != nil {
			values = append(values, valueOf(cell))
		} else {
			values = append(values, numbers[row])
		}
	}
	return values, nil
}
