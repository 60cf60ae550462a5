package design

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/runs"
	"github.com/gamut-sim/gamut/pkg/table"
)

// The columns of a table of points with no header are x1, x2 and so on. A bare
// number would not do: the header of design.csv would read back as a point.
const unnamedPrefix = "x"

var unnamedPattern = regexp.MustCompile(`^` + unnamedPrefix + `[1-9]\d*$`)

func (p Planner) readCandidateTable(ctx context.Context, set *CandidateSet) *CandidateSet {
	from := p.Design.Candidates
	want := slices.Concat(set.Names, from.Columns)
	named := set.Space != nil || slices.ContainsFunc(want, func(name string) bool { return !unnamedPattern.MatchString(name) })
	if set.Table = p.Table(ctx, "candidates.table", *from.Table, table.Options{Want: want, Headerless: !named, Prefix: unnamedPrefix}); set.Table == nil {
		return nil
	}
	if set.Table.Len() == 0 {
		p.Faults.Add("candidates.table", "has no rows")
		return nil
	}
	if len(want) == 0 {
		from.Columns = set.Table.Names()
	}
	if len(from.Columns) > 0 && !p.OK("candidates.columns", set.useColumns(from.Columns)) {
		return nil
	}
	points, err := set.read(set.Table)
	if len(want) == 0 && !p.OK("candidates.columns", checkPlainInputs(set.Table, points, err == nil)) {
		return nil
	}
	if !p.OK("candidates.table", err) {
		return nil
	}
	for i, a := range set.axes {
		if a.Column >= set.Parameters() {
			set.axes[i] = gp.RangeAxis(a.Name, a.Column, points.Column(a.Column))
		}
	}
	if set.rows = set.allowed(points); len(set.rows) == 0 {
		p.Faults.Add("candidates.table", "no row is within the parameters' ranges and constraints")
		return nil
	}
	if len(set.axes) == 0 {
		p.Faults.Add("parameters", "are all fixed, so there is nothing to choose")
		return nil
	}
	if len(set.rows) < points.Rows {
		points = points.Pick(set.rows)
	}
	set.Count, set.Points = points.Rows, func(context.Context) (rows.Matrix, error) { return points, nil }
	return set
}

// checkPlainInputs checks that a table holds nothing but inputs. Any text, or a
// column that counts the rows, leaves it unclear which are meant. points holds
// its columns, and whole says that all could be read.
func checkPlainInputs(t *table.Table, points rows.Matrix, whole bool) error {
	var numeric []string
	for column, name := range t.Names() {
		var err error
		if !whole {
			_, err = t.Numbers(column)
		}
		values := points.Column(column)
		counts := len(t.Names()) > 1 && len(values) > 2
		for i, x := range values {
			counts = counts && x == values[0]+float64(i)
		}
		if err == nil && !counts && !strings.EqualFold(name, "id") {
			numeric = append(numeric, name)
		}
	}
	if len(numeric) < len(t.Names()) {
		return fmt.Errorf("is required, to say which columns are inputs, such as [%s]", strings.Join(numeric, ", "))
	}
	return nil
}

// Parameters returns how many values of a point are those of parameters.
func (s *CandidateSet) Parameters() int {
	if s.Space == nil {
		return 0
	}
	return s.Space.Len()
}

// useColumns makes the listed columns the kernel's inputs. One that is no
// parameter gets its range once the table is read.
func (s *CandidateSet) useColumns(columns []string) error {
	var (
		faults fault.List
		axes   []gp.Axis
		found  []int
	)
	for i, name := range columns {
		column, err := s.Table.Find(name)
		if err == nil && slices.Contains(found, column) {
			err = fmt.Errorf("%q is listed twice", name)
		}
		if faults.Nest(fault.Index("", i), err); err != nil {
			continue
		}
		found = append(found, column)
		if at := slices.IndexFunc(s.axes, func(a gp.Axis) bool { return a.Name == name }); at >= 0 {
			axes = append(axes, s.axes[at])
		} else if !slices.Contains(s.Names, name) {
			axes = append(axes, gp.Axis{Name: name, Column: len(s.Names)})
			s.Names = append(s.Names, name)
		}
	}
	s.axes = axes
	return faults.Err()
}

// read returns the points in a table.
func (s *CandidateSet) read(t *table.Table) (rows.Matrix, error) {
	var faults fault.List
	var known rows.Matrix
	if s.Space != nil {
		var err error
		if known, err = s.Space.Read(t); err == nil && known.Cols == len(s.Names) {
			return known, nil
		}
		faults.Nest("", err)
	}
	points := rows.New(t.Len(), len(s.Names))
	for i := range known.Rows {
		copy(points.Row(i), known.Row(i))
	}
	for j := s.Parameters(); j < len(s.Names); j++ {
		column, err := t.Find(s.Names[j])
		var values []float64
		if err == nil {
			values, err = runs.FiniteNumbers(t, column)
		}
		faults.Nest("", err)
		for i, x := range values {
			points.Row(i)[j] = x
		}
	}
	return points, faults.Err()
}

// WithOtherColumns adds to a sheet of some candidates the rest of their rows in
// the user's table, if they came from one.
func (s *CandidateSet) WithOtherColumns(sheet table.Sheet, candidates []int) table.Sheet {
	if s.Table == nil {
		return sheet
	}
	var inputs []int
	for _, name := range s.Names {
		if column, err := s.Table.Find(name); err == nil {
			inputs = append(inputs, column)
		}
	}
	var others table.Sheet
	for column := range s.Table.Names() {
		if !slices.Contains(inputs, column) {
			others = append(others, s.Table.Column(column))
		}
	}
	return append(sheet, others.Pick(s.Indices(candidates))...)
}

// Indices returns the user's numbering of some candidates.
func (s *CandidateSet) Indices(candidates []int) []int {
	indices := slices.Clone(candidates)
	for i := 0; s.Table != nil && i < len(indices); i++ {
		indices[i] = s.rows[indices[i]]
	}
	return indices
}
