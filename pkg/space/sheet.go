package space

import (
	"math"
	"slices"
	"strconv"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/table"
)

// Sheet returns points as a table, with labels for choices.
func (s *Space) Sheet(points rows.Matrix) table.Sheet {
	sheet := make(table.Sheet, s.Len())
	parallel.Each(s.Len(), 1+pointsPerTask/(points.Rows+1), func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			sheet[i] = s.column(points, i)
		}
	})
	return sheet
}

func (s *Space) column(points rows.Matrix, i int) table.Column {
	if s.Labels(i) == nil {
		return table.Column{Name: s.names[i], Numbers: points.Column(i)}
	}
	text := make([]string, points.Rows)
	for r := range text {
		text[r] = s.Format(i, points.At(r, i))
	}
	return table.Column{Name: s.names[i], Text: text}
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
	// Column K does not stand for the parameter k if K is a parameter too.
	another := err == nil && t.Names()[column] != name && slices.Contains(s.names, t.Names()[column])
	switch {
	case a.fixed() && (another || err != nil && len(table.Match(name, t.Names())) < 2):
		return slices.Repeat([]float64{a.value(0)}, t.Len()), nil
	case err != nil:
		return nil, err
	case another:
		return nil, fault.New("", "the table has no column %q; %q is another parameter", name, t.Names()[column])
	case a.labels != nil:
		return readLabels(t, column, a.labels)
	}
	values, err := t.Numbers(column)
	for r, x := range values {
		switch {
		case !numeric.Finite(x):
			return nil, t.Fault(r, column, "the value is missing or infinite, but a parameter needs a number")
		case a.numbers != nil && !a.holds(x):
			return nil, t.Fault(r, column, "%v is not one of the choices", x)
		case a.numbers == nil && a.whole && x != math.Floor(x):
			return nil, t.Fault(r, column, "%v is not a whole number", x)
		}
	}
	return values, err
}

func readLabels(t *table.Table, column int, labels []string) ([]float64, error) {
	values, indices := make([]float64, t.Len()), map[string]int{}
	for r, cell := range t.Text(column) {
		index, known := indices[cell]
		if !known {
			matches := table.Match(cell, labels)
			if truth, err := strconv.ParseBool(cell); err == nil && len(matches) == 0 { // workbooks and MATLAB store 1 and 0
				matches = table.Match(strconv.FormatBool(truth), labels)
			}
			if len(matches) != 1 {
				return nil, t.Fault(r, column, "%.60q is not one of the choices%s", cell, fault.Suggest(cell, labels))
			}
			index, indices[cell] = matches[0], matches[0]
		}
		values[r] = float64(index)
	}
	return values, nil
}
