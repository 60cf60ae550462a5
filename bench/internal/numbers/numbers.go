// Package numbers reads the tables of numbers that the benchmarks compare.
package numbers

import (
	"os"

	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/table"
)

// Table is a matrix with names for its columns.
type Table struct {
	Names []string
	rows.Matrix
}

// Read returns all the columns of a CSV file.
func Read(path string) (Table, error) {
	csv, err := os.ReadFile(path)
	if err != nil {
		return Table{}, err
	}
	return Parse(csv)
}

// Parse returns all the columns of CSV text.
func Parse(csv []byte) (Table, error) {
	t, err := table.Read(csv, table.Options{})
	if err != nil {
		return Table{}, err
	}
	m := rows.New(t.Len(), len(t.Names()))
	for j := range m.Cols {
		column, err := t.Numbers(j)
		if err != nil {
			return Table{}, err
		}
		for i, v := range column {
			m.Row(i)[j] = v
		}
	}
	return Table{t.Names(), m}, nil
}
