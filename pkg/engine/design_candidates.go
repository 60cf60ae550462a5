package engine

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/pkg/design"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// candidateSet is where a design's points may be. A point holds the values of
// the parameters, then those of any table columns that are inputs too.
type candidateSet struct {
	space *space.Space // nil without parameters
	// names has a name for each value of a point, and axes lists those that
	// the kernel reads.
	names []string
	axes  []gp.Axis
	// free is set if the points may leave the candidates, which only start them.
	free bool
	// count is at least the number of candidates. They are made only by points,
	// so that planning is quick.
	count  int
	points func(context.Context) (rows.Matrix, error)

	// A user's table is kept for its other columns, with each candidate's row.
	table *table.Table
	rows  []int

	// Draws from an exploration come with its proposal.json, and the chart in
	// which that proposal is even.
	proposal []byte
	chart    gp.Chart
}

// sampled is how many candidates show their shape well enough.
const sampled = 2500

// readCandidates checks the spec's candidates, or records why not and returns nil.
func (p *planner) readCandidates(ctx context.Context) *candidateSet {
	spec, from := p.Spec, p.Spec.Candidates
	if p.Space == nil && (len(spec.Parameters)+len(spec.Constraints) > 0 || spec.ParameterFile != nil) {
		return nil // their faults are on record
	}
	set := &candidateSet{space: p.Space}
	if p.Space != nil {
		set.names, set.axes = p.Space.Names(), gp.SpaceAxes(p.Space)
	}
	switch {
	case from != nil && !oneKindOfCandidates(from):
		p.faults.Add("candidates", "give exactly one of a grid of 2 or more, a positive sobol, a table and a job")
	case from != nil && from.Table != nil:
		return p.readCandidateTable(ctx, set)
	case from != nil && from.Columns != nil:
		p.faults.Add("candidates.columns", "needs a table")
	case from != nil && from.Job != "":
		return p.readProposalCandidates(ctx)
	case p.Space == nil:
		p.faults.Add("parameters", "are required, unless a table of candidates or a covariance is given")
	case p.Space.Dim() == 0:
		p.faults.Add("parameters", "are all fixed, so there is nothing to choose")
	case from == nil:
		set.fillBox(max(spec.Size, 1))
		return set
	case from.Sobol > 0:
		set.count = from.Sobol
		set.points = func(ctx context.Context) (rows.Matrix, error) { return set.sobol(ctx, set.count) }
		return set
	case design.GridSize(p.Space, from.Grid) > design.MaxCandidates:
		p.faults.Add("candidates.grid", "makes %.3g points, and the limit is %d; use sobol, or leave candidates out", design.GridSize(p.Space, from.Grid), design.MaxCandidates)
	default:
		set.fillGrid(from.Grid)
		return set
	}
	return nil
}

func oneKindOfCandidates(from *job.Candidates) bool {
	given := slices.DeleteFunc([]bool{from.Grid != 0, from.Sobol != 0, from.Table != nil, from.Job != ""}, func(set bool) bool { return !set })
	return len(given) == 1 && from.Sobol >= 0 && (from.Grid == 0 || from.Grid >= 2)
}

// fillBox lets the points move freely, unless the space is few enough points to list.
func (s *candidateSet) fillBox(size int) {
	if levels := design.Lattice(s.space, size); levels > 0 {
		s.fillGrid(levels)
		return
	}
	s.free, s.count = true, design.StartCount(size)
	s.points = func(ctx context.Context) (rows.Matrix, error) { return design.Starts(ctx, s.space, size) }
}

func (s *candidateSet) fillGrid(levels int) {
	s.count = int(design.GridSize(s.space, levels))
	s.points = func(context.Context) (rows.Matrix, error) { return design.Grid(s.space, levels), nil }
	if s.space.Constrained() && s.count <= 10*sampled {
		s.count = design.Grid(s.space, levels).Rows
	}
}

func (s *candidateSet) sobol(ctx context.Context, n int) (rows.Matrix, error) {
	unit, err := s.space.Sobol(ctx, n)
	if err != nil {
		return unit, err
	}
	return s.space.Points(unit), nil
}

// sample returns a few thousand points that lie as the candidates do.
func (s *candidateSet) sample(ctx context.Context) (rows.Matrix, error) {
	if s.table == nil && s.proposal == nil && s.count > sampled {
		return s.sobol(ctx, sampled)
	}
	points, err := s.points(ctx)
	if err == nil && points.Rows == 0 {
		err = fault.New("", "none of them meets the constraints")
	}
	return points.Pick(design.Sample(points.Rows, sampled)), err
}

func (p *planner) readCandidateTable(ctx context.Context, set *candidateSet) *candidateSet {
	from := p.Spec.Candidates
	want := slices.Concat(set.names, from.Columns)
	// The columns of a table with no header are numbered, and the stored spec lists them.
	headerless := len(want) == 0 || set.space == nil && strings.Trim(strings.Join(want, ""), "0123456789") == ""
	if set.table = p.table(ctx, "candidates.table", *from.Table, table.Options{Want: want, Headerless: headerless}); set.table == nil {
		return nil
	}
	if set.table.Len() == 0 {
		p.faults.Add("candidates.table", "has no rows")
		return nil
	}
	if len(want) == 0 {
		var err error
		if from.Columns, err = plainInputs(set.table); !p.ok("candidates.columns", err) {
			return nil
		}
	}
	if len(from.Columns) > 0 && !p.ok("candidates.columns", set.useColumns(from.Columns)) {
		return nil
	}
	points, err := set.read(set.table)
	if !p.ok("candidates.table", err) {
		return nil
	}
	for i, a := range set.axes {
		if a.Column >= set.parameters() {
			set.axes[i] = gp.RangeAxis(a.Name, a.Column, points.Column(a.Column))
		}
	}
	if set.rows = set.allowed(points); len(set.rows) == 0 {
		p.faults.Add("candidates.table", "no row is within the parameters' ranges and constraints")
		return nil
	}
	if len(set.axes) == 0 {
		p.faults.Add("parameters", "are all fixed, so there is nothing to choose")
		return nil
	}
	points = points.Pick(set.rows)
	set.count, set.points = points.Rows, func(context.Context) (rows.Matrix, error) { return points, nil }
	return set
}

// plainInputs returns the columns of a table that holds nothing but inputs. Any
// text, or a column that counts the rows, leaves it unclear which are meant.
func plainInputs(t *table.Table) ([]string, error) {
	var numeric []string
	for column, name := range t.Names() {
		values, err := t.Numbers(column)
		counts := len(t.Names()) > 1 && len(values) > 2
		for i, x := range values {
			counts = counts && x == values[0]+float64(i)
		}
		if err == nil && !counts && !strings.EqualFold(name, "id") {
			numeric = append(numeric, name)
		}
	}
	if len(numeric) < len(t.Names()) {
		return nil, fmt.Errorf("is required, to say which columns are inputs, such as [%s]", strings.Join(numeric, ", "))
	}
	return numeric, nil
}

func (s *candidateSet) parameters() int {
	if s.space == nil {
		return 0
	}
	return s.space.Len()
}

// useColumns makes the listed columns the kernel's inputs. One that is no
// parameter gets its range once the table is read.
func (s *candidateSet) useColumns(columns []string) error {
	var (
		faults fault.List
		axes   []gp.Axis
		found  []int
	)
	for i, name := range columns {
		column, err := s.table.Find(name)
		if err == nil && slices.Contains(found, column) {
			err = fmt.Errorf("%q is listed twice", name)
		}
		if faults.Nest(fault.Index("", i), err); err != nil {
			continue
		}
		found = append(found, column)
		if at := slices.IndexFunc(s.axes, func(a gp.Axis) bool { return a.Name == name }); at >= 0 {
			axes = append(axes, s.axes[at])
		} else if !slices.Contains(s.names, name) {
			axes = append(axes, gp.Axis{Name: name, Column: len(s.names)})
			s.names = append(s.names, name)
		}
	}
	s.axes = axes
	return faults.Err()
}

// read returns the points in a table.
func (s *candidateSet) read(t *table.Table) (rows.Matrix, error) {
	var faults fault.List
	points := rows.New(t.Len(), len(s.names))
	if s.space != nil {
		known, err := s.space.Read(t)
		faults.Nest("", err)
		for i := range known.Rows {
			copy(points.Row(i), known.Row(i))
		}
	}
	for j := s.parameters(); j < len(s.names); j++ {
		column, err := t.Find(s.names[j])
		var values []float64
		if err == nil {
			values, err = finiteNumbers(t, column)
		}
		faults.Nest("", err)
		for i, x := range values {
			points.Row(i)[j] = x
		}
	}
	return points, faults.Err()
}

func finiteNumbers(t *table.Table, column int) ([]float64, error) {
	values, err := t.Numbers(column)
	if row := slices.IndexFunc(values, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }); row >= 0 && err == nil {
		err = fmt.Errorf("row %d, column %q: a finite number is needed", t.Line(row), t.Names()[column])
	}
	return values, err
}

// allowed returns the points that are within the parameters' ranges and constraints.
func (s *candidateSet) allowed(points rows.Matrix) []int {
	all := design.Range(points.Rows)
	if s.space == nil {
		return all
	}
	values := rows.New(points.Rows, s.space.Len())
	for i := range points.Rows {
		copy(values.Row(i), points.Row(i))
	}
	feasible := s.space.Feasible(values)
	return slices.DeleteFunc(all, func(i int) bool { return !feasible[i] || !s.space.Inside(values.Row(i)) })
}

// sheet returns points as a table.
func (s *candidateSet) sheet(points rows.Matrix) table.Sheet {
	var sheet table.Sheet
	if s.space != nil {
		sheet = s.space.Sheet(points)
	}
	for j := len(sheet); j < len(s.names); j++ {
		sheet = append(sheet, table.Column{Name: s.names[j], Numbers: points.Column(j)})
	}
	return sheet
}

// withOtherColumns adds to a sheet of some candidates the rest of their rows in
// the user's table, if they came from one.
func (s *candidateSet) withOtherColumns(sheet table.Sheet, candidates []int) table.Sheet {
	if s.table == nil {
		return sheet
	}
	var inputs []int
	for _, name := range s.names {
		if column, err := s.table.Find(name); err == nil {
			inputs = append(inputs, column)
		}
	}
	var others table.Sheet
	for column := range s.table.Names() {
		if !slices.Contains(inputs, column) {
			others = append(others, s.table.Column(column))
		}
	}
	return append(sheet, others.Pick(s.indices(candidates))...)
}

// indices returns the user's numbering of some candidates.
func (s *candidateSet) indices(candidates []int) []int {
	indices := slices.Clone(candidates)
	for i := 0; s.table != nil && i < len(indices); i++ {
		indices[i] = s.rows[indices[i]]
	}
	return indices
}
