package runfiles

import (
	"regexp"
	"strings"
)

var (
	// startsWithNumber matches a row of a table, even one whose first number has
	// overflowed its field or is not finite.
	startsWithNumber = regexp.MustCompile(`(?i)^[\s|"]*(?:[+−-]?(?:\.?\d[\d.ed+-]*|nan|inf|infinity)(?:[\s,;|"*]|$)|\*{2,}[\s*]*[+-]?\.?\d)`)
	// rule matches a line that is drawn under a header.
	rule = regexp.MustCompile(`^[\s,;=_+|*-]*$`)
	// gluedSign is a negative number that fills its field, after another number.
	gluedSign = regexp.MustCompile(`([\d.])(-\d*\.\d)`)
	// runTogether matches fields that nothing tells apart but their widths.
	runTogether = regexp.MustCompile(`\.\d+(?:[EeDd][+-]\d+)?\.\d+(?:[EeDd][+-]\d+)?(?:\s|$|\.)|\*\*`)
)

// partSigns puts a space before each negative number that touches the one before.
func partSigns(line string) string {
	for gluedSign.MatchString(line) {
		line = gluedSign.ReplaceAllString(line, "$1 $2")
	}
	return line
}

// splitListing finds a table among the other lines that a program prints. It
// returns the lines above the first row, and the rows: all of them or, if
// oneBlock is set, those that follow each other.
func splitListing(text string, oneBlock bool, isRow func(string) bool) (heading, rows []string) {
	for line := range strings.SplitSeq(text, "\n") {
		switch {
		case isRow(line):
			rows = append(rows, line)
		case rows != nil && oneBlock && strings.TrimSpace(line) != "":
			return heading, rows
		case rows == nil && !rule.MatchString(line):
			heading = append(heading, line)
		}
	}
	return heading, rows
}

// fixedCells returns the column's value in each row of fields of fixed widths. A
// row is a line with a number that ends where its field does, or with a field of
// the asterisks that stand for one too large.
func (r *reader) fixedCells(text string) (values []any, err error) {
	field := func(line string, column int) string {
		start := 0
		for _, width := range r.Widths[:column] {
			start += width
		}
		return line[min(start, len(line)):min(start+r.Widths[column], len(line))]
	}
	begun := false // above the rows, asterisks are a title's
	_, rows := splitListing(text, r.after != nil, func(line string) bool {
		for column, width := range r.Widths {
			cell := field(line, column)
			_, isNumber := valueOf(strings.TrimLeft(cell, " ")).(float64)
			if len(cell) == width && (isNumber || begun && cell == strings.Repeat("*", width)) {
				begun = true
				return true
			}
		}
		return false
	})
	for _, row := range rows {
		cell := field(row, r.column-1)
		if len(cell) < r.Widths[r.column-1] && startsWithNumber.MatchString(cell) {
			cell += "…" // the line was cut short, and perhaps the number too
		}
		values = append(values, valueOf(strings.TrimSpace(cell)))
	}
	if values == nil {
		return nil, errNoRows
	}
	return values, nil
}
