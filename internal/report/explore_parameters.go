package report

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/chart"
)

func (e exploration) parametersSection() section {
	s := section{title: "Where the parameters went"}
	s.text.say("The learned runs gather where the model's outputs change. A parameter whose bars follow the dashed line was left much as it was.")
	s.show("parameters", e.parametersFigure)
	return s
}

// parameterVariables returns each free parameter, on an axis that suits the
// values of one of the batches. If exact, evenly spaced values stand in for the
// uniform runs, whose histogram would be ragged.
func parameterVariables(data *source, suited int, exact bool) (variables []sides[variable]) {
	for _, axis := range parameterAxes(data.spec().Parameters) {
		v := each(batches(data), func(s *sheet) variable { return s.variable(axis) })
		if exact && (!axis.Whole || axis.Scale == nil) {
			v[uniform].values = evenValues(roomy(axis))
		}
		if axis = roomy(axis); levels(axis) == 0 {
			axis = axis.FittedWithin(v[suited].values)
		}
		v[uniform].axis, v[learned].axis = axis, axis
		variables = append(variables, v)
	}
	return variables
}

func evenValues(axis chart.Axis) []float64 {
	values := make([]float64, 4000)
	for i := range values {
		values[i] = axis.At((float64(i) + 0.5) / float64(len(values)))
	}
	return values
}

func (e exploration) parametersFigure(data *source) *figure {
	const most, columns = 9, 3
	f := &figure{Figure: chart.Figure{Title: "The learned distribution of each parameter, coloured by behaviour"}}
	groups, all := behavioursOf(batches(data)[learned]), parameterVariables(data, learned, len(data.spec().Constraints) == 0)
	matters := func(v sides[variable]) float64 {
		bins := binsFor(v[learned].axis, 0)
		moved := floats.Distance(v[uniform].shares(bins, everyRow), v[learned].shares(bins, everyRow), 1) / 2
		return moved + v[learned].dependence(groups)
	}
	shown := leading(all, most, matters)
	for _, v := range shown {
		f.Panels = append(f.Panels, density(v, groups))
	}
	f.caption.say("The share of learned runs at each value of a parameter, stacked by behaviour.")
	if slices.ContainsFunc(shown, func(v sides[variable]) bool { return v[learned].axis.Scale != nil }) {
		f.caption.say("On a log or logit axis the end bars hold any runs beyond it, and the dashed line may run off the top.")
	}

	// Pairs fill the rest of the last row, or one more.
	room := columns - len(shown)%columns
	for _, pair := range first(pairsOf(leading(shown, min(room+1, 3), matters)), room) {
		f.Panels = append(f.Panels, scatter(pair[0][learned], pair[1][learned], groups, false))
	}
	if len(shown) > 1 {
		f.caption.say("Dots are the learned runs, on the parameters that matter most.")
	}
	if len(shown) < len(all) {
		f.caption.say("These are the %d of the %d parameters that matter most.", len(shown), len(all))
	}
	f.Legend = e.behaviourKeys()
	if slices.Contains(groups, 0) {
		f.Legend = append(f.Legend, chart.Key{Label: "failed", Colour: chart.GroupColour(0)})
	}
	f.Legend = append(f.Legend, dashedKey("uniform sampling"))
	f.arrange(columns)
	return f
}

// density sets a parameter's learned values against its uniform ones.
func density(v sides[variable], groups []int) chart.Panel {
	bins := binsFor(v[learned].axis, len(groups))
	panel, even := histogram(v[learned], groups, bins), v[uniform].shares(bins, everyRow)
	if top := 1.04 * slices.Max(even); top < 1.5*panel.Y.Max {
		panel.Y.Max = max(panel.Y.Max, top)
	}
	line := reference(stairs(binEdges(panel.X, bins), even))
	if levels(panel.X) == 0 {
		line.X, line.Y = make([]float64, bins), even
		for i := range line.X {
			line.X[i] = panel.X.At((float64(i) + 0.5) / float64(bins))
		}
	}
	panel.Layers = append(panel.Layers, line)
	return panel
}

func failuresFigure(data *source) *figure {
	const reasonColumn, failed = "error", 1
	f := &figure{Figure: chart.Figure{
		Title:  "The parameters of the runs that failed",
		Legend: []chart.Key{{Label: "failed", Colour: chart.GroupColour(failed)}, {Label: "ran", Colour: chart.GroupColour(0)}},
	}}
	groups := each(batches(data), func(s *sheet) []int {
		groups := make([]int, s.len())
		if s.last() == reasonColumn {
			for row, reason := range s.text(reasonColumn) {
				if reason != "" {
					groups[row] = failed
				}
			}
		}
		return groups
	})
	side := uniform
	if !slices.Contains(groups[side], failed) {
		side = learned
	}
	f.compare(leading(parameterVariables(data, side, false), 2, func(v sides[variable]) float64 { return v[side].dependence(groups[side]) }), groups, false)
	f.caption.say("Fresh runs, on the parameters that best tell those that failed from the others.")
	return f
}
