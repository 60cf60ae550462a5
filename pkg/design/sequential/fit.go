package sequential

import (
	"cmp"
	"context"
	"slices"

	"github.com/gamut-sim/gamut/pkg/gp/emulator"
)

// Fit is an emulator of a design's first runs.
type Fit struct {
	*emulator.Emulator
	Summaries []emulator.Summary
	// Runs counts the runs that it has seen.
	Runs int
}

// Fit returns the latest emulator, or nil if there is none.
func (d *Design) Fit() *Fit { return d.fit }

// Refit brings the emulator up to date with the runs. If ctx ends first, it
// keeps the best that it has found for all outputs, or else the last emulator.
func (d *Design) Refit(ctx context.Context) error {
	return d.refit(ctx, func(s *emulator.Search) error { return s.Finish(ctx) })
}

func (d *Design) refit(ctx context.Context, run func(*emulator.Search) error) error {
	data := d.state.Runs.Data
	data.Outputs = slices.DeleteFunc(slices.Clone(data.Outputs), func(o emulator.Output) bool { return !o.Varied(data.Points) })
	if len(data.Outputs) == 0 || d.fit != nil && d.fit.Runs == data.Points.Rows {
		return nil
	}
	search := emulator.NewSearch(d.Inputs, data, d.Options)
	interrupted := run(search)
	e, summaries, err := search.Result()
	if err != nil || len(summaries) < len(data.Outputs) {
		return cmp.Or(interrupted, err, ctx.Err())
	}
	d.fit = &Fit{e, summaries, data.Points.Rows}
	return cmp.Or(interrupted, d.review(ctx))
}

// review notes the error after the last stage. A stage that was chosen before
// there was an emulator gets its entropy now, under the kernel fitted to it.
func (d *Design) review(ctx context.Context) error {
	stages := d.state.Stages
	if len(stages) == 0 {
		return nil
	}
	last := &stages[len(stages)-1]
	for _, s := range d.fit.Summaries {
		if s.Error != nil {
			last.Error, last.Validated = max(last.Error, *s.Error), true
		}
	}
	if stages[0].Measured || len(d.fit.varying()) == 0 {
		return nil
	}
	return d.measure(ctx, stages, true)
}

// measure sets the entropy of each stage, given those before it and, unless
// alone, the emulator's runs.
func (d *Design) measure(ctx context.Context, stages []Stage, alone bool) error {
	var candidates, sizes []int
	for _, stage := range stages {
		candidates, sizes = append(candidates, stage.Candidates...), append(sizes, len(stage.Candidates))
	}
	entropies, logDets, err := d.fit.Entropies(ctx, d.Points(candidates), sizes, d.Slopes, alone)
	for i, entropy := range entropies {
		stages[i].Entropy, stages[i].LogDet, stages[i].Measured = entropy, logDets[i], true
	}
	return err
}

// varying returns the outputs that are not constant, the worst predicted first.
func (f *Fit) varying() []*emulator.Process {
	if f == nil {
		return nil
	}
	errors := map[*emulator.Process]float64{}
	var varying []*emulator.Process
	for i, p := range f.Outputs {
		if !p.Constant() {
			varying, errors[p] = append(varying, p), *cmp.Or(f.Summaries[i].Error, new(1.0))
		}
	}
	slices.SortStableFunc(varying, func(a, b *emulator.Process) int { return cmp.Compare(errors[b], errors[a]) })
	return varying
}
