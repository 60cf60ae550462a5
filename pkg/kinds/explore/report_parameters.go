package explore

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/chart"
	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/pkg/runs"
	"github.com/gamut-sim/gamut/pkg/space"
)

func (e exploration) parametersSection() report.Section {
	s := report.Section{Title: "Where the parameters went"}
	s.Text.Say("These are the learned runs, which make rare outputs common on purpose, and so say nothing of how likely anything is. A parameter whose bars follow the dashed line was left much as it was.")
	s.Show("parameters", e.parametersFigure)
	return s
}

// parameterVariables returns each free parameter, on an axis that suits the
// values of one of the batches. If exact, evenly spaced values stand in for the
// uniform runs of a parameter with no prior, whose histogram would be ragged.
func parameterVariables(data *report.Source, suited int, exact bool) (variables []sides[report.Variable]) {
	parameters := data.Spec().Parameters
	for _, axis := range report.ParameterAxes(parameters) {
		v := batches(data).each(func(s *report.Sheet) report.Variable { return s.Variable(axis) })
		hasPrior := slices.ContainsFunc(parameters, func(p space.Parameter) bool { return p.Name == axis.Label && p.Prior != nil })
		if hasPrior && axis.Names == nil { // whose tails pass the ends of its range
			axis = axis.Over(v[uniform].Values, v[learned].Values)
		}
		if exact && !hasPrior && (!axis.Whole || axis.Scale == nil) {
			v[uniform].Values = evenValues(report.Roomy(axis))
		}
		if axis = report.Roomy(axis); report.Levels(axis) == 0 {
			axis = axis.FittedWithin(v[suited].Values)
		}
		v[uniform].Axis, v[learned].Axis = axis, axis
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

func (e exploration) parametersFigure(data *report.Source) *report.Figure {
	const most, columns = 9, 3
	f := &report.Figure{Title: "The learned distribution of each parameter, coloured by behaviour"}
	groups, all := behavioursOf(batches(data)[learned]), parameterVariables(data, learned, len(data.Spec().Constraints) == 0)
	matters := func(v sides[report.Variable]) float64 {
		bins := report.BinsFor(v[learned].Axis, 0)
		moved := floats.Distance(v[uniform].Shares(bins, report.EveryRow), v[learned].Shares(bins, report.EveryRow), 1) / 2
		return moved + v[learned].Dependence(groups)
	}
	if e.Importance != nil {
		matters = e.importanceOf
	}
	shown := report.Leading(all, most, matters)
	for _, v := range shown {
		f.Panels = append(f.Panels, density(v, groups))
	}
	f.Caption.Say("The share of learned runs at each value of a parameter, stacked by behaviour.")
	if slices.ContainsFunc(shown, func(v sides[report.Variable]) bool { return v[learned].Axis.Scale != nil }) {
		f.Caption.Say("On a log or logit axis the end bars hold any runs beyond it, and the dashed line may run off the top.")
	}

	// Pairs fill the rest of the last row, or one more.
	room := columns - len(shown)%columns
	for _, pair := range report.First(report.PairsOf(report.Leading(shown, min(room+1, 3), matters)), room) {
		f.Panels = append(f.Panels, report.Scatter(pair[0][learned], pair[1][learned], groups, false))
	}
	if len(shown) > 1 {
		f.Caption.Say("Dots are the learned runs, on the parameters that matter most.")
	}
	if len(shown) < len(all) {
		f.Caption.Say("These are the %d of the %d parameters that matter most.", len(shown), len(all))
	}
	f.Legend = e.behaviourKeys()
	if slices.Contains(groups, 0) {
		f.Legend = append(f.Legend, chart.Key{Label: "failed", Colour: chart.GroupColour(0)})
	}
	f.Legend = append(f.Legend, report.DashedKey("uniform sampling"))
	f.Arrange(columns)
	return f
}

// density sets a parameter's learned values against its uniform ones.
func density(v sides[report.Variable], groups []int) chart.Panel {
	bins := report.BinsFor(v[learned].Axis, len(groups))
	panel, even := report.Histogram(v[learned], groups, bins), v[uniform].Shares(bins, report.EveryRow)
	if top := 1.04 * slices.Max(even); top < 1.5*panel.Y.Max {
		panel.Y.Max = max(panel.Y.Max, top)
	}
	line := report.Reference(report.Stairs(report.BinEdges(panel.X, bins), even))
	if report.Levels(panel.X) == 0 {
		line.X, line.Y = make([]float64, bins), even
		for i := range line.X {
			line.X[i] = panel.X.At((float64(i) + 0.5) / float64(bins))
		}
	}
	panel.Layers = append(panel.Layers, line)
	return panel
}

func failuresFigure(data *report.Source) *report.Figure {
	const failed = 1
	f := &report.Figure{
		Title:  "The parameters of the runs that failed",
		Legend: []chart.Key{{Label: "failed", Colour: chart.GroupColour(failed)}, {Label: "ran", Colour: chart.GroupColour(0)}},
	}
	groups := batches(data).each(func(s *report.Sheet) []int {
		groups := make([]int, s.Len())
		if s.Last() == runs.FailureColumn {
			for row, reason := range s.Text(runs.FailureColumn) {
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
	compare(f, report.Leading(parameterVariables(data, side, false), 2, func(v sides[report.Variable]) float64 { return v[side].Dependence(groups[side]) }), groups, false)
	f.Caption.Say("Fresh runs, on the parameters that best tell those that failed from the others.")
	return f
}
