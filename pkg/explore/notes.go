package explore

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/rows"
)

func (r *Report) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// explain adds notes on whatever changes how the figures should be read.
func (r *Report) explain(outputs rows.Matrix) {
	m := r.Measured
	switch {
	case m.Dimensions == 0:
		r.note("Nothing varies: every output was the same in every run.")
	case len(m.Constant) > 0:
		r.note("Left out of the entropy, as constant: %s.", strings.Join(m.Constant, ", "))
	}
	if len(m.Determined) > 0 {
		r.note("Left out of the entropy, as determined by the other outputs: %s.", strings.Join(m.Determined, ", "))
	}
	if m.Dimensions < len(m.Axes) {
		r.note("The outputs vary together, close to a surface of dimension %d, and entropy is measured on that.", m.Dimensions)
	}
	for _, reduction := range m.Reductions {
		if !slices.ContainsFunc(r.Outputs, func(o entropy.Output) bool { return o.Name == reduction.Output }) {
			r.note("The %d outputs were reduced to components, which keep %.0f%% of their variance.", reduction.Columns, 100*reduction.Variance)
		} else if reduction.Variance < 0.9 {
			r.note("The components that stand for %s keep only %.0f%% of its variance.", reduction.Output, 100*reduction.Variance)
		}
	}
	r.explainScales(outputs)
	for _, t := range m.Tails {
		for i, start := range []*float64{t.Below, t.Above} {
			if start != nil {
				r.note("%s has a heavy tail %s %.3g. The tail was compressed to the length of the ordinary range, and entropy is measured that way. Set min and max, or scale: log, to choose otherwise.",
					t.Output, []string{"below", "above"}[i], *start)
			}
		}
	}
	if r.Noise != nil {
		for _, a := range r.Noise.Axes {
			if a.AllNoise {
				r.note("The spread of %s is noise: its mean does not move with the parameters. To explore how they change the noise, use replicates with aggregate: sd.", a.Axis)
			}
		}
	}
}

// explainScales says where the runs do not suit an output's scale or its range of interest.
func (r *Report) explainScales(outputs rows.Matrix) {
	first := 0
	for _, o := range r.Outputs {
		some := func(condition func(y float64) bool) bool {
			for i := range outputs.Rows {
				if slices.ContainsFunc(outputs.Row(i)[first:first+o.Width], condition) {
					return true
				}
			}
			return false
		}
		if o.Log && some(func(y float64) bool { return y <= 0 }) {
			r.note("%s is on a log scale but has values of 0 or less, which were not told apart from its least positive one.", o.Name)
		}
		if !some(func(y float64) bool { return (o.Min == nil || y >= *o.Min) && (o.Max == nil || y <= *o.Max) }) {
			r.note("No run brought %s into its range of interest.", o.Name)
		}
		first += o.Width
	}
}
