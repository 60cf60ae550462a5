package table

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/gamut-sim/gamut/pkg/fault"
)

// Options tell the reader what its caller knows about a table.
type Options struct {
	// Want lists columns that the caller expects. They help to find the
	// header below title rows, and need not all be there.
	Want []string
	// Headerless says that the table may have no header, as a matrix or an
	// edge list may not. Its columns are then named "1", "2" and so on. A
	// first row of words is still taken as the header.
	Headerless bool
	// Prefix goes before the number that names a column of such a table.
	Prefix string
}

func (o Options) folded() map[string]bool {
	want := make(map[string]bool, len(o.Want))
	for _, name := range o.Want {
		want[fold(name)] = true
	}
	return want
}

// Read reads delimited text or an .xlsx workbook, either of them perhaps
// gzipped. Its errors are faults that name the row, the column and the cause.
// The table may keep data, which must not change afterwards.
func Read(data []byte, o Options) (*Table, error) {
	if len(data) > MaxBytes {
		return nil, tooLarge(MaxBytes>>20, "MiB")
	}
	if isGzip(data) {
		var err error
		if data, err = gunzip(data, MaxBytes); err != nil {
			return nil, err
		}
	}
	switch {
	case bytes.HasPrefix(data, []byte(workbookMagic)):
		return readWorkbook(data, o)
	case bytes.HasPrefix(data, []byte(oldOfficeMagic)):
		return nil, fault.New("", "the file is an old .xls workbook or has a password; save it as .xlsx or CSV, without one")
	}
	text, err := decode(data)
	if err != nil {
		return nil, err
	}
	if err := checkNotGraphFormat(text); err != nil {
		return nil, err
	}
	return parse(text, detect(text, o), o)
}

// parse reads the table in text, of which top is a sample.
func parse(text string, top *sample, o Options) (*Table, error) {
	place, err := top.locate(o)
	if err != nil {
		return nil, err
	}
	if o.Headerless {
		if err := top.checkPreamble(text, place); err != nil {
			return nil, err
		}
	}
	t := &Table{text: text, dialect: top.dialect, want: o.Want}
	lines := newScanner(text, top.dialect)
	lines.position, lines.line = place.start, place.line-1
	if place.headerLine == place.line {
		if lines.next(); lines.err() != nil {
			return nil, lines.err()
		}
	}
	if err := t.readRows(lines, top, place); err != nil {
		return nil, err
	}
	if err := t.nameColumns(place, o.Prefix); err != nil {
		return nil, err
	}
	if err := t.checkTotal(); err != nil {
		return nil, err
	}
	return t.lastSteps()
}

// readRows records where each cell is. Every row must be as wide as the first.
func (t *Table) readRows(lines *scanner, top *sample, place layout) error {
	t.width = len(place.header)
	for lines.next() {
		if lines.comment {
			if err := top.checkComment(lines); err != nil {
				return err
			}
			continue
		}
		if err := lines.err(); err != nil {
			return err
		}
		if t.Len() == 0 {
			if place.header != nil && top.typical.numbers > 0 && isUnits(lines.cells()) {
				continue
			}
			t.width = lines.width()
			t.reserve(lines)
		}
		if lines.width() != t.width {
			return t.ragged(lines, place)
		}
		if (t.Len()+1)*t.width > MaxCells {
			return tooLarge(MaxCells, "cells")
		}
		t.cuts, t.lines = append(t.cuts, lines.cuts...), append(t.lines, int32(lines.line))
		if t.Len() == 1 {
			t.readAhead(lines)
		}
	}
	if lines.line > MaxRows {
		return tooLarge(MaxRows, "rows")
	}
	return nil
}

// reserve makes room for the rows to come, so that the offsets are not copied
// as they grow.
func (t *Table) reserve(lines *scanner) {
	rest := t.text[lines.cuts[0]:]
	rows := min(strings.Count(rest, "\n"), len(rest)/t.width, MaxCells/t.width, MaxRows) + 1
	t.cuts, t.lines = make([]uint32, 0, rows*(t.width+1)), make([]int32, 0, rows)
}

// ragged blames the first row or the current one, whichever the header
// disagrees with.
func (t *Table) ragged(lines *scanner, place layout) error {
	switch len(place.header) {
	case lines.width():
		return t.widthFault(t.Line(0), t.width, place.headerLine, lines.width())
	case t.width:
		return t.widthFault(lines.line, lines.width(), place.headerLine, t.width)
	}
	return t.widthFault(lines.line, lines.width(), t.Line(0), t.width)
}

func (t *Table) widthFault(line, width, otherLine, otherWidth int) error {
	advice := "fill the gaps with NA, or delete the row if it is a note"
	switch {
	case width > otherWidth && t.separator == ',':
		advice = "quote cells that hold a comma or, for decimal commas, separate cells with semicolons and start the file with the line sep=;"
	case width > otherWidth:
		advice = "name every column, and quote cells that hold the separator"
	}
	return fault.New("", "row %d, column %d: the row has %s, but row %d has %d; %s",
		line, min(width, otherWidth)+1, english.Plural(width, "cell", ""), otherLine, otherWidth, advice)
}

// nameColumns matches the header to the cells, and leaves out an index and
// columns that have neither a name nor a value.
func (t *Table) nameColumns(place layout, prefix string) error {
	if place.header == nil && t.startsWithColumnLabels() {
		place.header, place.headerLine = t.rowText(0), t.Line(0)
		t.cuts, t.lines = t.cuts[t.width+1:], t.lines[1:]
	}
	if place.header == nil {
		t.numberColumns(prefix)
		return nil
	}
	header, err := t.alignHeader(place)
	if err != nil {
		return err
	}
	t.header = true
	seen := map[string]int{}
	for j, name := range header {
		name = cleanText(name)
		twin, repeated := seen[name]
		switch {
		case len(t.names) == 0 && indexName.MatchString(name) && (name == "" || !slices.Contains(t.want, name)), name == "" && t.firstFilled(j) < 0:
			continue
		case name == "":
			row := t.firstFilled(j)
			return fault.New("", "row %d, column %d: %s is in a column that row %d gives no name; name the column or delete it",
				t.Line(row), j+1, show(bare(t.raw(row, j))), place.headerLine)
		case repeated:
			return fault.New("", "row %d, column %d: %s also names column %d; rename one", place.headerLine, j+1, show(name), twin+1)
		}
		seen[name] = j
		t.names, t.cells = append(t.names, name), append(t.cells, j)
	}
	if len(t.names) == 0 {
		return fault.New("", "row %d should be the header, but names no column", place.headerLine)
	}
	return nil
}

// alignHeader returns a name, perhaps blank, for each cell of a row.
func (t *Table) alignHeader(place layout) ([]string, error) {
	header := place.header
	if t.separator == ' ' && len(header) > t.width {
		header = withoutUnits(header)
	}
	for len(header) > t.width && header[len(header)-1] == "" {
		header = header[:len(header)-1]
	}
	if len(header) == t.width-1 && t.startsWithRowNames(header) {
		return append([]string{""}, header...), nil
	}
	for len(header) < t.width && t.firstFilled(len(header)) < 0 {
		header = append(slices.Clip(header), "")
	}
	if len(header) != t.width {
		return nil, t.widthFault(t.Line(0), t.width, place.headerLine, len(place.header))
	}
	return header, nil
}

// numberColumns names the columns of a table that has no header.
func (t *Table) numberColumns(prefix string) {
	from, to := 0, t.width
	for to > from+1 && t.firstFilled(to-1) < 0 {
		to--
	}
	for to > from+1 && t.firstFilled(from) < 0 {
		from++
	}
	for j := from; j < to; j++ {
		t.names, t.cells = append(t.names, prefix+strconv.Itoa(j-from+1)), append(t.cells, j)
	}
}

// firstFilled returns the first row whose cell j is not blank, or -1.
func (t *Table) firstFilled(j int) int {
	for row := range t.Len() {
		if bare(t.raw(row, j)) != "" {
			return row
		}
	}
	return -1
}
