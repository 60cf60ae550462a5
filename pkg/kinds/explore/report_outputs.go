package explore

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/chart"
	"github.com/gamut-sim/gamut/internal/report"
)

// The two batches of fresh runs, in the order that figures show them.
const (
	uniform = iota
	learned
)

// sides holds something of each batch.
type sides[T any] [2]T

var sideTitles = sides[string]{"Uniform sampling", "Learned sampling"}

func batches(data *report.Source) sides[*report.Sheet] {
	return sides[*report.Sheet](data.Sheets(UniformFile, SamplesFile))
}

// each applies f to both batches.
func (s sides[T]) each[U any](f func(T) U) sides[U] { return sides[U]{f(s[uniform]), f(s[learned])} }

// behavioursOf returns each run's behaviour, which is 0 if it failed.
func behavioursOf(s *report.Sheet) []int {
	ids := make([]int, s.Len())
	for row, id := range s.Numbers(BehaviourColumn) {
		if id > 0 {
			ids[row] = int(id)
		}
	}
	return ids
}

// compare sets the batches side by side, on the same axes: a histogram of one
// variable, or a row of scatter plots for every two. Plots of outputs also
// number the groups, and show where runs pile up.
func compare(f *report.Figure, variables []sides[report.Variable], groups sides[[]int], ofOutputs bool) {
	f.Columns, f.Aspect = 2, 0.95
	if len(variables) == 1 {
		v := variables[0]
		for side := range v {
			f.Panels = append(f.Panels, report.Histogram(v[side], groups[side], report.BinsFor(v[side].Axis, len(groups[learned]))))
		}
		f.Aspect = 0.7
	}
	for i := 0; i < len(variables) && len(variables) > 1; i += 2 {
		x, y := variables[0], variables[i] // the odd one out is paired with the first
		if i+1 < len(variables) {
			x, y = variables[i], variables[i+1]
		}
		for side := range x {
			panel := report.Scatter(x[side], y[side], groups[side], ofOutputs)
			if ofOutputs && side == learned {
				panel.Layers = append(panel.Layers, report.Badges(x[side], y[side], groups[side])...)
			}
			f.Panels = append(f.Panels, panel)
		}
	}
	for side := range report.First(f.Panels, 2) {
		f.Panels[side].Title = sideTitles[side]
	}
	if len(f.Panels) > 2 {
		f.Aspect = 0.72
	}
}

func (e exploration) outputsSection() report.Section {
	s := report.Section{Title: "The outputs, before and after"}
	s.Text.Say("On the left, parameters are drawn from their priors, or evenly from their ranges. On the right they are drawn as Gamut learned to, so that rare outcomes come up more often.")
	s.Show("outputs", e.outputsFigure)
	return s
}

func (e exploration) outputsFigure(data *report.Source) *report.Figure {
	const most = 6
	f := &report.Figure{Title: "The outputs of uniform and of learned runs, coloured by behaviour", Legend: e.behaviourKeys()}
	groups, all := batches(data).each(behavioursOf), e.outputVariables(data)
	shown := report.Leading(all, most, func(v sides[report.Variable]) float64 { return v[learned].Dependence(groups[learned]) })
	compare(f, shown, groups, true)
	if len(shown) == 1 {
		f.Caption.Say("Fresh runs, coloured by behaviour. Each side has its own upright scale.")
	} else {
		f.Caption.Say("Each dot is a fresh run, coloured by its behaviour. A larger disc stands for many runs on or next to one spot, with their share.")
	}
	if model := data.Spec().Model; model != nil {
		for _, o := range model.Outputs {
			if o.Min != nil || o.Max != nil {
				f.Caption.Say("Runs beyond an axis are drawn at its end.")
				break
			}
		}
	}
	if len(shown) < len(all) {
		f.Caption.Say("These %d of the %d quantities tell the behaviours apart best.", len(shown), len(all))
	}
	batches(data)[learned].Sampled(&f.Caption, "run")
	return f
}

// outputVariables returns what is worth plotting of the outputs: those that
// vary of their own accord, with three summaries in place of a series.
func (e exploration) outputVariables(data *report.Source) (variables []sides[report.Variable]) {
	var others []sides[report.Variable]
	add := func(axis chart.Axis, values sides[[]float64], own bool) {
		axis = axis.Fitted(values[learned])
		v := values.each(func(values []float64) report.Variable { return report.Variable{Axis: axis, Values: values} })
		if own && (report.Variable{Axis: axis, Values: slices.Concat(values[:]...)}).Varies() {
			variables = append(variables, v)
		} else {
			others = append(others, v)
		}
	}
	for _, o := range e.Outputs {
		if len(o.Columns) == 1 {
			values := batches(data).each(func(s *report.Sheet) []float64 { return s.Output(o.Columns[0]) })
			add(report.OutputAxis(data, o, o.Name, values[:]...), values, !slices.Contains(e.Measured.Determined, o.Name))
			continue
		}
		curves := batches(data).each(func(s *report.Sheet) [][]float64 { return s.Curves(o.Columns) })
		peak := reduceCurves(curves, floats.Max)
		final := reduceCurves(curves, func(y []float64) float64 { return y[len(y)-1] })
		along := report.SeriesAxis(data, o.Name, len(o.Columns))
		when := reduceCurves(curves, func(y []float64) float64 { return along.Values[floats.MaxIdx(y)] })
		along.Axis.Label = o.Name + " peak " + along.Axis.Label
		add(report.Roomy(along.Axis), when, true)
		add(e.seriesValueAxis(data, o, o.Name+" peak", peak[:]...), peak, true)
		add(e.seriesValueAxis(data, o, o.Name+" final", final[:]...), final, true)
	}
	if len(variables) == 0 {
		return report.First(others, 1)
	}
	return variables
}

// reduceCurves reduces each curve to a number, or to NaN if its run failed.
func reduceCurves(curves sides[[][]float64], summary func([]float64) float64) sides[[]float64] {
	return curves.each(func(curves [][]float64) []float64 {
		values := make([]float64, len(curves))
		for i, y := range curves {
			if values[i] = math.NaN(); !floats.HasNaN(y) {
				values[i] = summary(y)
			}
		}
		return values
	})
}
