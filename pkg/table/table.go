package table

import (
	"bytes"
	"encoding/csv"
	"math"
	"slices"
	"strconv"

	"github.com/gamut-sim/gamut/pkg/fault"
)

// Options tell the reader what its caller knows about a table.
type Options struct {
	// Want lists columns that the caller expects. They help to find the
	// header below title rows, and need not all be there.
	Want []string
	// Headerless says that the table may have no header, as a matrix or an
	// edge list may not. Its columns are then named "1", "2" and so on.
	Headerless bool
}

// Table is a table that has been read.
type Table struct {
	names  []string
	header bool
	rows   [][]string
}

// Read reads a table. Its errors name the row, the column and the cause.
func Read(data []byte, o Options) (*Table, error) {
	rows, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	if err != nil {
		return nil, fault.New("", "%v", err)
	}
	if len(rows) == 0 {
		return nil, fault.New("", "the table is empty")
	}
	if _, ok := ParseNumber(rows[0][0]); !ok || !o.Headerless {
		return &Table{rows[0], true, rows[1:]}, nil
	}
	t := &Table{rows: rows}
	for j := range rows[0] {
		t.names = append(t.names, strconv.Itoa(j+1))
	}
	return t, nil
}

// ParseNumber reads a number.
func ParseNumber(s string) (float64, bool) {
	x, err := strconv.ParseFloat(s, 64)
	return x, err == nil
}

// Names returns the names of the columns.
func (t *Table) Names() []string { return t.names }

// Len returns the number of rows, without the header.
func (t *Table) Len() int { return len(t.rows) }

// HasHeader reports whether the names came from the file.
func (t *Table) HasHeader() bool { return t.header }

// Line returns a row's number in the user's file.
func (t *Table) Line(row int) int {
	if t.header {
		row++
	}
	return row + 1
}

// Find returns the column of a name.
func (t *Table) Find(name string) (int, error) {
	if j := slices.Index(t.names, name); j >= 0 {
		return j, nil
	}
	return 0, fault.New("", "the table has no column %q%s", name, fault.Suggest(name, t.names))
}

// Has reports whether [Table.Find] finds name.
func (t *Table) Has(name string) bool { return slices.Contains(t.names, name) }

// Text returns a column's cells.
func (t *Table) Text(column int) []string {
	text := make([]string, len(t.rows))
	for i, row := range t.rows {
		text[i] = row[column]
	}
	return text
}

// Numbers returns a column's numbers. A blank or NA is NaN.
func (t *Table) Numbers(column int) ([]float64, error) {
	numbers := make([]float64, len(t.rows))
	for i, cell := range t.Text(column) {
		x, ok := ParseNumber(cell)
		if cell == "" || cell == "NA" {
			x = math.NaN()
		} else if !ok {
			return nil, fault.New("", "row %d, column %q: %q is not a number", t.Line(i), t.names[column], cell)
		}
		numbers[i] = x
	}
	return numbers, nil
}

// Column returns a column as a [Sheet] takes it.
func (t *Table) Column(column int) Column {
	if numbers, err := t.Numbers(column); err == nil {
		return Column{Name: t.names[column], Numbers: numbers}
	}
	return Column{Name: t.names[column], Text: t.Text(column)}
}
