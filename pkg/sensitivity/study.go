// Package sensitivity estimates Sobol indices, with intervals that hold whether
// or not the model can be emulated.
//
// An output is split as y = g + r, where g is a surrogate and r what it leaves.
// The indices of g are cheap to find. Runs that g has not seen then measure
// the part that r adds or, if that part is small, bound it.
// docs/methods/sensitivity.md has the mathematics.
package sensitivity

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
)

// Problem asks for the indices of a model's outputs, under the prior.
type Problem struct {
	// Space has no constraints, so its parameters are independent.
	Space *space.Space
	// Widths has the number of columns of each output: 1, or the length of a series.
	Widths []int
	// Columns, if not nil, makes those columns from what the model puts out.
	Columns func(points, outputs rows.Matrix) rows.Matrix
	Runs    int
	Seed    int64
	// Stochastic is set if outputs depend on the seed, and MayBeStochastic if
	// that is not known.
	Stochastic, MayBeStochastic bool
}

// Bytes estimates the memory of the analysis, beyond the runs themselves.
func (p *Problem) Bytes() int64 {
	const fitting = 12 << 20 // for each core
	components := min(slices.Max(append([]int{1}, p.Widths...)), mostComponents)
	return int64(parallel.Workers())*fitting + 8*int64(p.Runs)*int64(p.Space.Dim())*int64(2*components+3)
}

// FewestRuns is the least budget that leaves each fold a few runs.
const FewestRuns = 40

// Study is the [driver.Experiment] that makes a problem's runs: a pilot of
// Sobol points, and then blocks in the layout that the pilot calls for.
type Study struct {
	problem Problem
	state   state
	// pilot has each output's surrogate of the pilot runs, once that is needed.
	pilot []*surrogate
}

type state struct {
	// Asked counts the runs asked for. Those that were told have their Outputs,
	// and the Values that are analysed, which are NaN if the run failed or was not made.
	Asked           int
	Outputs, Values rows.Matrix
	Reasons         []string
	Failures        sim.Tally
	Layout          Layout
}

// Layout says which runs a block has besides its base point.
type Layout struct {
	// Repeat is the base point again with another seed, which measures chance.
	Repeat bool
	// Radial is the base point with each parameter in turn drawn afresh
	// (Saltelli and others 2010).
	Radial bool
}

func (l Layout) width(dim int) (runs int) {
	if runs = 1; l.Repeat {
		runs++
	}
	if l.Radial {
		runs += dim
	}
	return runs
}

// New returns a study that has made no run yet.
func New(p Problem) *Study { return &Study{problem: p} }

// State implements [driver.Task].
func (s *Study) State() any { return &s.state }

// Progress implements [driver.Task].
func (s *Study) Progress() driver.Progress { return driver.Progress{Phase: "sampling"} }

// pilotRuns returns how many points open the study, and how many of them are
// then run again to see whether the model is random.
func (p *Problem) pilotRuns() (points, repeats int) {
	if p.MayBeStochastic && !p.Stochastic {
		repeats = min(2+p.Runs/100, 10)
	}
	return min(p.Runs/2, max(p.Runs/4, 250), mostFitted), repeats
}

// mostAsked bounds the memory of one batch.
const mostAsked = 1 << 16

// Ask implements [driver.Experiment].
func (s *Study) Ask(ctx context.Context, left driver.Left) (*driver.Request, error) {
	p, st := &s.problem, &s.state
	points, repeats := p.pilotRuns()
	n := points + repeats
	if st.Asked > 0 {
		if left.TimeUp || st.Values.Rows < st.Asked || st.Failures.Total == st.Asked {
			return nil, nil
		}
		if st.Asked == n {
			layout, err := s.chooseLayout(ctx)
			if err != nil {
				return nil, err
			}
			st.Layout = layout
		}
		width := st.Layout.width(p.Space.Dim())
		n = min(p.Runs-st.Asked, left.Runs, max(mostAsked, width)) / width * width
	}
	if n = min(n, left.Runs); n == 0 {
		return nil, nil
	}
	st.Asked += n
	return &driver.Request{Points: p.Space.Points(s.units(st.Asked-n, st.Asked))}, nil
}

// Tell implements [driver.Experiment].
func (s *Study) Tell(_ context.Context, batch *sim.Batch, answers *sim.Answers) error {
	st, values := &s.state, answers.Outputs
	if s.problem.Columns != nil {
		values = s.problem.Columns(batch.Points, values)
	}
	// A run's number gives its point, so one that was not made holds its place before any that was.
	told := values.Rows
	for told > 0 && answers.Failures[told-1] == sim.NotRun {
		told--
	}
	for run := range told {
		reason := answers.Failures[run]
		st.Outputs.Append(answers.Outputs.Row(run))
		st.Values.Append(values.Row(run))
		if st.Reasons = append(st.Reasons, reason); reason != "" {
			floats.Scale(math.NaN(), st.Values.Row(st.Values.Rows-1))
		}
		if reason != "" && reason != sim.NotRun {
			st.Failures.Add(reason)
		}
	}
	return nil
}

// units returns the unit coordinates of the runs from lo up to hi. Base points
// follow one Sobol sequence, whose other half of coordinates are the fresh draws.
func (s *Study) units(lo, hi int) rows.Matrix {
	dim, layout := s.problem.Space.Dim(), s.state.Layout
	points, repeats := s.problem.pilotRuns()
	width := layout.width(dim)
	sequence := space.ScrambledSobol(points+(max(hi-points-repeats, 0)+width-1)/width, 2*dim, s.problem.Seed)
	units := rows.New(hi-lo, dim)
	for run := lo; run < hi; run++ {
		base, moved := run%points, -1
		if later := run - points - repeats; later >= 0 {
			base = points + later/width
			if layout.Radial {
				moved = later%width - (width - dim)
			}
		}
		if copy(units.Row(run-lo), sequence.Row(base)); moved >= 0 {
			units.Row(run - lo)[moved] = sequence.At(base, dim+moved)
		}
	}
	return units
}

// chooseLayout weighs two intervals for what the surrogates leave, a share ε of
// the variance. Without radial runs that is bounded, to a half-width of ε/2.
// With b blocks of them it is measured, to about 2·√(2ε/b).
func (s *Study) chooseLayout(ctx context.Context) (layout Layout, err error) {
	p, values := &s.problem, s.state.Values
	points, repeats := p.pilotRuns()
	layout.Repeat = p.Stochastic
	for i := range repeats {
		first, again := values.Row(i), values.Row(points+i)
		layout.Repeat = layout.Repeat || !slices.Equal(first, again) && !floats.HasNaN(first) && !floats.HasNaN(again)
	}
	if err := s.fitPilot(ctx); err != nil {
		return layout, err
	}
	left := 0.0
	for _, g := range s.pilot {
		left = max(left, g.unexplained)
	}
	blocks := (p.Runs - s.state.Asked) / Layout{layout.Repeat, true}.width(p.Space.Dim())
	if layout.Repeat {
		left = min(left, mostLeftOfNoisy)
	}
	layout.Radial = left*float64(blocks) > 32
	return layout, nil
}

// mostLeftOfNoisy stands for ε in a random model, where the pilot cannot tell
// what the surrogate misses from what is chance.
const mostLeftOfNoisy = 0.1

func (s *Study) fitPilot(ctx context.Context) (err error) {
	if s.pilot == nil {
		points, _ := s.problem.pilotRuns()
		s.pilot, err = s.fit(ctx, lists.UpTo(min(points, s.state.Values.Rows)))
	}
	return err
}

// fit returns a surrogate of each output, from some runs.
func (s *Study) fit(ctx context.Context, runs []int) (surrogates []*surrogate, err error) {
	units, values, first := s.units(0, s.state.Values.Rows).Pick(runs), s.state.Values.Pick(runs), 0
	for _, width := range s.problem.Widths {
		g, err := fitSurrogate(ctx, s.problem.Space, units, columns(values, first, width))
		if err != nil {
			return nil, err
		}
		surrogates, first = append(surrogates, g), first+width
	}
	return surrogates, nil
}

func columns(m rows.Matrix, first, width int) rows.Matrix {
	part := rows.New(m.Rows, width)
	for i := range m.Rows {
		copy(part.Row(i), m.Row(i)[first:])
	}
	return part
}

// Made lists the runs that were made. A cancel may leave gaps among them.
func (s *Study) Made() []int { return slices.DeleteFunc(lists.UpTo(s.state.Values.Rows), s.notMade) }

func (s *Study) notMade(run int) bool { return s.state.Reasons[run] == sim.NotRun }

// Runs returns every run up to the last that was made: its point, its outputs and why it has none.
func (s *Study) Runs() (points, outputs rows.Matrix, reasons []string) {
	return s.problem.Space.Points(s.units(0, s.state.Values.Rows)), s.state.Outputs, s.state.Reasons
}

// Values returns the columns that are analysed, a row a run.
func (s *Study) Values() rows.Matrix { return s.state.Values }

// Failures tallies the runs that failed.
func (s *Study) Failures() *sim.Tally { return &s.state.Failures }

// Layout returns that of the runs after the pilot.
func (s *Study) Layout() Layout { return s.state.Layout }
