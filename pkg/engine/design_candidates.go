package engine

import (
	"context"
	"slices"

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
