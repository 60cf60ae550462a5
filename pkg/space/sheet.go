package space

import (
	"math"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/table"
)

// Sheet returns points as a table, with labels for choices.
func (s *Space) Sheet(points rows.Matrix) table.Sheet {
	sheet := make(table.Sheet, s.Len())
	for i, name := range s.names {
		sheet[i].Name = name
		if s.Labels(i) == nil {
			sheet[i].Numbers = points.Column(i)
			continue
		}
		sheet[i].Text = make([]string, points.Rows)
		for r := range points.Rows {
			sheet[i].Text[r] = s.Format(i, points.At(r, i))
		}
	}
	return sheet
}

// Read returns the points in a user's table. A fixed parameter needs no
// column. Integers must be whole and choices among those listed, but a number
// may lie outside its range: [Space.Inside] tells.
func (s *Space) Read(t *table.Table) (rows.Matrix, error) {
	points := rows.New(t.Len(), s.Len())
	var faults fault.List
	for i := range s.axes {
		values, err := s.readColumn(t, i)
		faults.Nest("", err)
		for r, x := range values {
			points.Row(r)[i] = x
		}
	}
	if len(faults) > 0 {
		return rows.Matrix{}, faults
	}
	return points, nil
}

func (s *Space) readColumn(t *table.Table, i int) ([]float64, error) {
	a, name := &s.axes[i], s.names[i]
	column, err := t.Find(name)
	if err == nil && t.Names()[column] != name && slices.Contains(s.names, t.Names()[column]) {
		err = fault.New("", "the table has no column %q; %q is another parameter", name, t.Names()[column])
	}
	if err != nil {
		if a.fixed() && !t.Has(name) || a.fixed() && slices.Contains(s.names, t.Names()[column]) {
			return slices.Repeat([]float64{a.value(0)}, t.Len()), nil
		}
		return nil, err
	}
	if a.labels != nil {
		return readLabels(t, column, a.labels)
	}
	values, err := t.Numbers(column)
	for r, x := range values {
		switch {
		case math.IsNaN(x) || math.IsInf(x, 0):
			return nil, cellFault(t, r, column, "a parameter needs a finite number")
		case a.numbers != nil && !a.holds(x):
			return nil, cellFault(t, r, column, "%v is not one of the choices", x)
		case a.numbers == nil && a.whole && x != math.Floor(x):
			return nil, cellFault(t, r, column, "%v is not a whole number", x)
		}
	}
	return values, err
}

func readLabels(t *table.Table, column int, labels []string) ([]float64, error) {
	values := make([]float64, t.Len())
	for r, cell := range t.Text(column) {
		index := slices.Index(labels, strings.TrimSpace(cell))
		if index < 0 {
			return nil, cellFault(t, r, column, "%q is not one of the choices%s", cell, fault.Suggest(cell, labels))
		}
		values[r] = float64(index)
	}
	return values, nil
}

func cellFault(t *table.Table, row, column int, format string, args ...any) error {
	return fault.New("", "row %d, column %q: "+format, append([]any{t.Line(row), t.Names()[column]}, args...)...)
}
