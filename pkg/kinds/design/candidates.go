package design

import (
	"context"
	"slices"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/design"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// CandidateSet is where a design's points may be. A point holds the values of
// the parameters, then those of any table columns that are inputs too.
type CandidateSet struct {
	Space *space.Space // nil without parameters
	// Names has a name for each value of a point, and axes lists those that
	// the kernel reads.
	Names []string
	axes  []gp.Axis
	// Free is set if the points may leave the candidates, which only start them.
	Free bool
	// Count is at least the number of candidates. They are made only by Points,
	// so that planning is quick.
	Count  int
	Points func(context.Context) (rows.Matrix, error)

	// A user's table is kept for its other columns, with each candidate's row.
	Table *table.Table
	rows  []int

	// Draws from an exploration come with its proposal.json, and the chart in
	// which that proposal is even.
	Proposal []byte
	Chart    gp.Chart
}

// Sampled is how many candidates show their shape well enough.
const Sampled = 2500

// ReadCandidates checks the spec's candidates, or records why not and returns nil.
func (p Planner) ReadCandidates(ctx context.Context) *CandidateSet {
	spec, from := p.Design, p.Design.Candidates
	if p.Space == nil && (len(spec.Parameters)+len(spec.Constraints) > 0 || spec.ParameterFile != nil) {
		return nil // their faults are on record
	}
	set := &CandidateSet{Space: p.Space}
	if p.Space != nil {
		set.Names, set.axes = p.Space.Names(), gp.SpaceAxes(p.Space)
	}
	switch {
	case from != nil && !oneKindOfCandidates(from):
		p.Faults.Add("candidates", "give exactly one of a grid of 2 or more, a positive sobol, a table and a job")
	case from != nil && from.Table != nil:
		return p.readCandidateTable(ctx, set)
	case from != nil && from.Columns != nil:
		p.Faults.Add("candidates.columns", "needs a table")
	case from != nil && from.Job != "":
		return p.readProposalCandidates(ctx)
	case p.Space == nil:
		p.Faults.Add("parameters", "are required, unless a table of candidates or a covariance is given")
	case p.Space.Dim() == 0:
		p.Faults.Add("parameters", "are all fixed, so there is nothing to choose")
	case from == nil:
		set.fillBox(max(spec.Size, 1))
		return set
	case from.Sobol > 0:
		set.Count = from.Sobol
		set.Points = func(ctx context.Context) (rows.Matrix, error) { return set.sobol(ctx, set.Count) }
		return set
	case design.GridSize(p.Space, from.Grid) > design.MaxCandidates:
		p.Faults.Add("candidates.grid", "makes %.3g points, and the limit is %d; use sobol, or leave candidates out", design.GridSize(p.Space, from.Grid), design.MaxCandidates)
	default:
		set.fillGrid(from.Grid)
		return set
	}
	return nil
}

func oneKindOfCandidates(from *Candidates) bool {
	given := slices.DeleteFunc([]bool{from.Grid != 0, from.Sobol != 0, from.Table != nil, from.Job != ""}, func(set bool) bool { return !set })
	return len(given) == 1 && from.Sobol >= 0 && (from.Grid == 0 || from.Grid >= 2)
}

// fillBox lets the points move freely, unless the space is few enough points to list.
func (s *CandidateSet) fillBox(size int) {
	if levels := design.Lattice(s.Space, size); levels > 0 {
		s.fillGrid(levels)
		return
	}
	s.Free, s.Count = true, design.StartCount(size)
	s.Points = func(ctx context.Context) (rows.Matrix, error) { return design.Starts(ctx, s.Space, size) }
}

func (s *CandidateSet) fillGrid(levels int) {
	s.Count = int(design.GridSize(s.Space, levels))
	s.Points = func(context.Context) (rows.Matrix, error) { return design.Grid(s.Space, levels), nil }
	if s.Space.Constrained() && s.Count <= 10*Sampled {
		s.Count = design.Grid(s.Space, levels).Rows
	}
}

func (s *CandidateSet) sobol(ctx context.Context, n int) (rows.Matrix, error) {
	unit, err := s.Space.Sobol(ctx, n)
	if err != nil {
		return unit, err
	}
	return s.Space.Points(unit), nil
}

// sample returns a few thousand points that lie as the candidates do.
func (s *CandidateSet) sample(ctx context.Context) (rows.Matrix, error) {
	if s.Table == nil && s.Proposal == nil && s.Count > Sampled {
		return s.sobol(ctx, Sampled)
	}
	points, err := s.Points(ctx)
	if err == nil && points.Rows == 0 {
		err = fault.New("", "none of them meets the constraints")
	}
	return points.Pick(lists.Sample(points.Rows, Sampled)), err
}

// allowed returns the points that are within the parameters' ranges and constraints.
func (s *CandidateSet) allowed(points rows.Matrix) []int {
	all := lists.UpTo(points.Rows)
	if s.Space == nil {
		return all
	}
	values := points
	if points.Cols > s.Space.Len() {
		values = rows.New(points.Rows, s.Space.Len())
		for i := range points.Rows {
			copy(values.Row(i), points.Row(i))
		}
	}
	feasible := s.Space.Feasible(values)
	return slices.DeleteFunc(all, func(i int) bool { return !feasible[i] || !s.Space.Inside(values.Row(i)) })
}

// sheet returns points as a table.
func (s *CandidateSet) sheet(points rows.Matrix) table.Sheet {
	var sheet table.Sheet
	if s.Space != nil {
		sheet = s.Space.Sheet(points)
	}
	for j := len(sheet); j < len(s.Names); j++ {
		sheet = append(sheet, table.Column{Name: s.Names[j], Numbers: points.Column(j)})
	}
	return sheet
}
