package report

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/chart"
	"github.com/gamut-sim/gamut/pkg/job"
)

// The two batches of fresh runs, in the order that figures show them.
const (
	uniform = iota
	learned
)

// sides holds something of each batch.
type sides[T any] [2]T

var sideTitles = sides[string]{"Uniform sampling", "Learned sampling"}

func batches(data *source) sides[*sheet] {
	return sides[*sheet]{data.sheet(job.UniformFile), data.sheet(job.SamplesFile)}
}

// each applies f to both batches.
func each[T, U any](s sides[T], f func(T) U) sides[U] { return sides[U]{f(s[uniform]), f(s[learned])} }

// behavioursOf returns each run's behaviour, which is 0 if it failed.
func behavioursOf(s *sheet) []int {
	ids := make([]int, s.len())
	for row, id := range s.numbers(job.BehaviourColumn) {
		if id > 0 {
			ids[row] = int(id)
		}
	}
	return ids
}

// compare sets the batches side by side, on the same axes: a histogram of one
// variable, or a row of scatter plots for every two. Plots of outputs also
// number the groups, and show where runs pile up.
func (f *figure) compare(variables []sides[variable], groups sides[[]int], ofOutputs bool) {
	f.Columns, f.Aspect = 2, 0.95
	if len(variables) == 1 {
		v := variables[0]
		for side := range v {
			f.Panels = append(f.Panels, histogram(v[side], groups[side], binsFor(v[side].axis, len(groups[learned]))))
		}
		f.Aspect = 0.7
	}
	for i := 0; i < len(variables) && len(variables) > 1; i += 2 {
		x, y := variables[0], variables[i] // the odd one out is paired with the first
		if i+1 < len(variables) {
			x, y = variables[i], variables[i+1]
		}
		for side := range x {
			panel := scatter(x[side], y[side], groups[side], ofOutputs)
			if ofOutputs && side == learned {
				panel.Layers = append(panel.Layers, badges(x[side], y[side], groups[side])...)
			}
			f.Panels = append(f.Panels, panel)
		}
	}
	for side := range first(f.Panels, 2) {
		f.Panels[side].Title = sideTitles[side]
	}
	if len(f.Panels) > 2 {
		f.Aspect = 0.72
	}
}

func (e exploration) outputsSection() section {
	s := section{title: "The outputs, before and after"}
	s.text.say("On the left, parameters are drawn evenly from their ranges. On the right they are drawn as Gamut learned to, so that rare outcomes come up as often as common ones.")
	s.show("outputs", e.outputsFigure)
	return s
}

func (e exploration) outputsFigure(data *source) *figure {
	const most = 6
	f := &figure{Figure: chart.Figure{Title: "The outputs of uniform and of learned runs, coloured by behaviour", Legend: e.behaviourKeys()}}
	groups, all := each(batches(data), behavioursOf), e.outputVariables(data)
	shown := leading(all, most, func(v sides[variable]) float64 { return v[learned].dependence(groups[learned]) })
	f.compare(shown, groups, true)
	if len(shown) == 1 {
		f.caption.say("Fresh runs, coloured by behaviour. Each side has its own upright scale.")
	} else {
		f.caption.say("Each dot is a fresh run, coloured by its behaviour. A larger disc stands for many runs on one spot, with their share.")
	}
	if model := data.spec().Model; model != nil {
		for _, o := range model.Outputs {
			if o.Min != nil || o.Max != nil {
				f.caption.say("Runs beyond an axis are drawn at its end.")
				break
			}
		}
	}
	if len(shown) < len(all) {
		f.caption.say("These %d of the %d quantities tell the behaviours apart best.", len(shown), len(all))
	}
	batches(data)[learned].sampled(&f.caption, "run")
	return f
}

// outputVariables returns what is worth plotting of the outputs: those that
// vary of their own accord, with three summaries in place of a series.
func (e exploration) outputVariables(data *source) (variables []sides[variable]) {
	var others []sides[variable]
	add := func(axis chart.Axis, values sides[[]float64], own bool) {
		axis = axis.Fitted(values[learned])
		v := each(values, func(values []float64) variable { return variable{axis, values} })
		if own && (variable{axis, slices.Concat(values[:]...)}).varies() {
			variables = append(variables, v)
		} else {
			others = append(others, v)
		}
	}
	for _, o := range e.Outputs {
		if len(o.Columns) == 1 {
			values := each(batches(data), func(s *sheet) []float64 { return s.numbers(o.Columns[0]) })
			add(outputAxis(data, o, o.Name, values[:]...), values, !slices.Contains(e.Measured.Determined, o.Name))
			continue
		}
		curves := each(batches(data), func(s *sheet) [][]float64 { return s.curves(o.Columns) })
		peak := summarise(curves, floats.Max)
		final := summarise(curves, func(y []float64) float64 { return y[len(y)-1] })
		when := summarise(curves, func(y []float64) float64 { return float64(floats.MaxIdx(y)) })
		add(roomy(rangeAxis(o.Name+" peak index", 0, float64(len(o.Columns)-1), false, true)), when, true)
		add(e.seriesValueAxis(data, o, o.Name+" peak", peak[:]...), peak, true)
		add(e.seriesValueAxis(data, o, o.Name+" final", final[:]...), final, true)
	}
	if len(variables) == 0 {
		return first(others, 1)
	}
	return variables
}

// summarise reduces each curve to a number, or to NaN if its run failed.
func summarise(curves sides[[][]float64], summary func([]float64) float64) sides[[]float64] {
	return each(curves, func(curves [][]float64) []float64 {
		values := make([]float64, len(curves))
		for i, y := range curves {
			if values[i] = math.NaN(); !floats.HasNaN(y) {
				values[i] = summary(y)
			}
		}
		return values
	})
}

// outputAxis holds an output's values, as far as its range of interest goes.
func outputAxis(data *source, o job.ExploredOutput, label string, values ...[]float64) chart.Axis {
	axis := chart.Axis{Label: label}
	if o.Log {
		axis.Scale = chart.Log{}
	}
	all := slices.Concat(values...)
	if model := data.spec().Model; model != nil {
		for _, declared := range model.Outputs {
			if declared.Name == o.Name {
				clamp(all, declared.Min, declared.Max)
			}
		}
	}
	return axis.Over(all)
}

// clamp brings values into a range, unless none of them lies in it.
func clamp(values []float64, lo, hi *float64) {
	if slices.ContainsFunc(values, func(x float64) bool { return within(x, lo, hi) == x }) {
		for i, x := range values {
			values[i] = within(x, lo, hi)
		}
	}
}

func within(x float64, lo, hi *float64) float64 {
	if lo != nil {
		x = max(x, *lo)
	}
	if hi != nil {
		x = min(x, *hi)
	}
	return x
}
