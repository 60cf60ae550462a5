package table

import "strings"

// Missing reports whether a cell is blank, or marks a missing number as NA does.
func (t *Table) Missing(row, column int) bool { return isMissing(bare(t.raw(row, t.cells[column]))) }

// Keep returns a table of the rows for which keep holds. They have the same
// line numbers as before.
func (t *Table) Keep(keep func(row int) bool) *Table {
	kept := &Table{
		text: t.text, dialect: t.dialect, width: t.width,
		header: t.header, names: t.names, cells: t.cells, want: t.want,
	}
	for row, line := range t.lines {
		if keep(row) {
			kept.cuts = append(kept.cuts, t.cuts[row*(t.width+1):(row+1)*(t.width+1)]...)
			kept.lines = append(kept.lines, line)
		}
	}
	return kept
}

// IsText reports whether most of a column's cells that are not missing are no
// numbers. In any other column such a cell is a slip.
func (t *Table) IsText(column int) bool {
	if _, err := t.Extent(column); err == nil {
		return false
	}
	balance := 0
	for row, cell := range t.Text(column) {
		if _, ok := ParseNumber(strings.TrimSpace(cell)); ok {
			balance--
		} else if !t.Missing(row, column) {
			balance++
		}
	}
	return balance > 0
}
