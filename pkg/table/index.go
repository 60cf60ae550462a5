package table

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// indexName matches a leading column that is an index: one that pandas or R
// wrote, or read back and named, or Dakota's.
var indexName = regexp.MustCompile(`^(|Unnamed: \d+(\.\d+)*|\.\.\.\d+|%eval_id)$`)

// CountsRows reports whether a column only numbers the rows, from 0 or 1.
func (t *Table) CountsRows(column int) bool { return t.Len() > 2 && counts(t.Text(column)) }

// counts reports whether cells count up in ones from 0 or 1.
func counts(cells []string) bool {
	from := 0
	if len(cells) > 0 && cells[0] == "1" {
		from = 1
	}
	for i, cell := range cells {
		if cell != strconv.Itoa(from+i) {
			return false
		}
	}
	return true
}

func (t *Table) rowText(row int) []string {
	cells := make([]string, t.width)
	for j := range cells {
		cells[j] = bare(t.raw(row, j))
	}
	return cells
}

// startsWithRowNames reports whether a header is one short because R's
// write.table gave the row names no heading. The other cause is a stray comma
// in every row, so unquoted names need more to speak for them.
func (t *Table) startsWithRowNames(header []string) bool {
	if t.firstFilled(t.width-1) < 0 {
		return false
	}
	names, quoted, words := make([]string, t.Len()), true, true
	for row := range names {
		raw := t.raw(row, 0)
		names[row], quoted, words = bare(raw), quoted && isQuoted(raw), words && !isNumber(raw)
	}
	if slices.Equal(names, header) || t.separator != ',' && counts(names) {
		return true
	}
	slices.Sort(names)
	return (quoted || words && t.separator != ',') && len(slices.Compact(names)) == t.Len()
}

// startsWithColumnLabels reports whether a first row of numbers heads a square
// matrix: it counts 0, 1, 2, …, or it has no number in its corner and repeats
// the first column.
func (t *Table) startsWithColumnLabels() bool {
	switch first := t.rowText(0); t.Len() {
	case t.width + 1: // three columns or fewer could be edges, whose nodes are whole
		return t.width > 1 && counts(first) && (t.width > 3 || strings.ContainsAny(t.raw(1, 0), ".,"))
	case t.width:
		for j := 1; j < t.width; j++ {
			if first[j] != bare(t.raw(j, 0)) || strings.Trim(first[j], "0123456789") != "" || slices.Contains(first[:j], first[j]) {
				return false
			}
		}
		return t.width > 2 && !strings.ContainsAny(first[0], "0123456789#")
	}
	return false
}
