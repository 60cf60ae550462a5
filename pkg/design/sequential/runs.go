package sequential

import (
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/design"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// Runs is a design's data, with where each run came from.
type Runs struct {
	emulator.Data
	// Stages counts from 1, and is 0 for an earlier run.
	Stages []int
	Seeds  []int32
	// Failures holds why a run failed, or nothing.
	Failures []string
}

func (r Runs) clone() Runs {
	c := Runs{emulator.Data{Points: r.Points.Clone()}, slices.Clone(r.Stages), slices.Clone(r.Seeds), slices.Clone(r.Failures)}
	for _, o := range r.Outputs {
		c.Outputs = append(c.Outputs, emulator.Output{
			Name: o.Name, Values: slices.Clone(o.Values), Errors: slices.Clone(o.Errors),
			Gradients: o.Gradients.Clone(), GradientErrors: o.GradientErrors.Clone(),
		})
	}
	return c
}

// add appends a batch's runs: the listed columns of the answers, and their
// derivatives by some parameters.
func (r *Runs) add(stage int, batch *sim.Batch, answers *sim.Answers, columns, by []int) {
	parameters := batch.Points.Cols
	blank := slices.Repeat([]float64{math.NaN()}, parameters)
	pad := func(m *rows.Matrix) {
		for m.Rows < r.Points.Rows {
			m.Append(blank)
		}
	}
	for run := range batch.Points.Rows {
		if answers.Failures[run] == sim.NotRun {
			continue
		}
		r.Points.Append(batch.Points.Row(run))
		r.Stages, r.Seeds = append(r.Stages, stage), append(r.Seeds, batch.Seeds[run])
		r.Failures = append(r.Failures, answers.Failures[run])
		for i, column := range columns {
			o := &r.Outputs[i]
			o.Values = append(o.Values, unknownIfInfinite(answers.Outputs.At(run, column)))
			if o.Errors != nil {
				o.Errors = append(o.Errors, math.NaN())
			}
			if o.GradientErrors.Rows > 0 {
				pad(&o.GradientErrors)
			}
			if o.Gradients.Rows > 0 || len(by) > 0 {
				pad(&o.Gradients)
			}
			if answers.Jacobians.Rows == 0 || answers.Failures[run] != "" {
				continue
			}
			for _, parameter := range by {
				o.Gradients.Row(r.Points.Rows - 1)[parameter] = unknownIfInfinite(answers.Jacobians.At(run, column*parameters+parameter))
			}
		}
	}
}

func unknownIfInfinite(x float64) float64 {
	if math.IsInf(x, 0) {
		return math.NaN()
	}
	return x
}

// answered lists the runs at which some output has a value.
func (r Runs) answered() []int {
	return slices.DeleteFunc(lists.UpTo(r.Points.Rows), func(run int) bool {
		return !slices.ContainsFunc(r.Outputs, func(o emulator.Output) bool { return !math.IsNaN(o.Values[run]) })
	})
}

// unanswered returns the points of the other runs.
func (r Runs) unanswered() rows.Matrix {
	return r.Points.Pick(design.Without(lists.UpTo(r.Points.Rows), r.answered()))
}
