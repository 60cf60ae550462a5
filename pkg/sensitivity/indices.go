package sensitivity

import (
	"context"
	"slices"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/job"
)

// Estimate is a number with its 95% interval.
type Estimate = job.Estimate

// Indices are one parameter's shares of an output's variance.
type Indices struct{ First, Total Estimate }

// Findings describe one column of an output, or a whole series.
type Findings struct {
	Mean Estimate
	SD   float64
	// Chance is the share of the variance that is left with the parameters
	// fixed. It is nil unless the model is random.
	Chance *Estimate
	// Inputs has an element for each free parameter. It is nil if the output never varied.
	Inputs []Indices
}

// Output has the findings of each column, and for the columns together: their
// indices, weighted by their variances (Lamboni, Monod and Makowski 2011).
type Output struct {
	Findings
	Columns []Findings
	// Unexplained is the share of the variance that the surrogate leaves on runs
	// that it has not seen, chance included.
	Unexplained float64
}

// Finish estimates from the runs so far. In a hurry it fits no surrogate that
// it does not have already, so its intervals are wide.
func (s *Study) Finish(ctx context.Context, hurry bool) (outputs []Output, err error) {
	p, st := &s.problem, &s.state
	points, repeats := p.pilotRuns()
	layout := st.Layout
	width := layout.width(p.Space.Dim())
	var runs []int
	for block := range slices.Chunk(lists.UpTo(st.Values.Rows)[min(points+repeats, st.Values.Rows):], width) {
		if len(block) == width && !slices.ContainsFunc(block, s.notMade) {
			runs = append(runs, block...)
		}
	}
	var surrogates []*surrogate
	if width == 1 || len(runs) < 2*folds*width { // every base point then serves both to fit and to test
		runs, layout = s.Independent(), Layout{}
	}
	switch {
	case hurry:
		const most = 1 << 14
		runs = runs[:min(len(runs), max(most/width, 2*folds)*width)]
	case layout == Layout{}:
		surrogates, err = s.fit(ctx, runs)
	default:
		err = s.fitPilot(ctx)
		surrogates = s.pilot
	}
	if err != nil {
		return nil, err
	}
	units, values, first := s.units(0, slices.Max(runs)+1).Pick(runs), st.Values.Pick(runs), 0
	for o, width := range p.Widths {
		e := estimator{layout: layout, units: units, values: columns(values, first, width)}
		if first += width; hurry {
			e.surrogate = flatSurrogate(e.values)
		} else {
			e.surrogate = surrogates[o]
		}
		if err := e.prepare(ctx, p.Seed); err != nil {
			return nil, err
		}
		output, err := e.output(ctx)
		if err != nil {
			return nil, err
		}
		outputs = append(outputs, output)
	}
	return outputs, nil
}

// Independent lists the runs that are independent draws from the prior: those
// of the pilot, and the base point of each block.
func (s *Study) Independent() []int {
	points, repeats := s.problem.pilotRuns()
	runs := lists.UpTo(min(points, s.state.Values.Rows))
	for run := points + repeats; run < s.state.Values.Rows; run += s.state.Layout.width(s.problem.Space.Dim()) {
		runs = append(runs, run)
	}
	return slices.DeleteFunc(runs, s.notMade)
}
