package emulate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gamut-sim/gamut/internal/chart"
	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/space"
)

// How many outputs are listed, have a panel of their errors, and have a
// picture of their inputs' effects.
const (
	mostTabled    = 200
	mostValidated = 9
	mostExplained = 6
)

func outline(r *Result) report.Outline {
	var summary report.Prose
	summary.Say("Fitted an emulator, a quick stand-in for the model, to %s of %s.", report.Count(r.Runs, "run"), report.Count(len(r.Inputs), "input"))
	Summarise(&summary, r.Outputs)
	return report.Outline{
		Summary:   summary,
		Title:     "A stand-in for the model",
		Headlines: append([]report.Fact{{Label: "runs", Value: report.Whole(r.Runs)}, {Label: "inputs", Value: report.Whole(len(r.Inputs))}}, Headlines(r.Outputs)...),
		Sections:  Sections(r.Outputs),
		Settings:  []report.Fact{{Label: "Inputs", Value: report.List(r.Inputs)}},
	}
}

func validated(outputs []emulator.Summary) []emulator.Summary {
	return report.Pick(outputs, func(i int) bool { return outputs[i].Error != nil && outputs[i].Coverage != nil })
}

// Headlines gives the worst error and coverage among some outputs.
func Headlines(outputs []emulator.Summary) []report.Fact {
	var errors, coverages []float64
	for _, o := range validated(outputs) {
		errors, coverages = append(errors, *o.Error), append(coverages, *o.Coverage)
	}
	if len(errors) == 0 {
		return nil
	}
	var worst string
	if len(errors) > 1 {
		worst = ", at worst"
	}
	return []report.Fact{{Label: "error on unseen runs" + worst, Value: report.Percent(slices.Max(errors))}, {Label: "within their 95% interval" + worst, Value: report.Percent(slices.Min(coverages))}}
}

// Sections report on an emulator, whichever kind of job fitted it.
func Sections(outputs []emulator.Summary) (sections []report.Section) {
	if len(outputs) == 0 {
		return nil
	}
	accuracy := report.Section{Title: "How well it predicts"}
	accuracy.Text.Say("Runs are left out and predicted from the others. The error is their root mean square miss, over the output's standard deviation: at 100%% an emulator does no better than the mean. It is raised where the runs leave part of the inputs' ranges untested.")
	if checked := validated(outputs); len(checked) > 0 {
		accuracy.Show("validation", func(data *report.Source) *report.Figure { return validationFigure(data, checked) })
	}
	accuracy.List(accuracyListing(outputs))
	showSeries(&accuracy, outputs)

	explained := report.Pick(outputs, func(i int) bool {
		return outputs[i].Series == nil && slices.ContainsFunc(sharesOf(outputs[i]), func(s share) bool { return s.value > 0 })
	})
	if len(explained) == 0 {
		return []report.Section{accuracy}
	}
	effects := report.Section{Title: "What each input does"}
	if explained[0].DependentInputs {
		effects.Text.Say("Each panel moves one input, and averages the output over the others as they vary with it in the runs. Its title gives the share of the output's variance that the input predicts alone, with a 95%% interval.")
	} else {
		effects.Text.Say("Each panel moves one input, and averages the output over the others. Its title gives the share of the output's variance that involves the input, with a 95%% interval. Where inputs act together, the shares add to more than 100%%.")
	}
	if len(explained) > mostExplained {
		effects.Text.Say("These are the first %d outputs; %s has them all.", mostExplained, EffectsFile)
	}
	for i, o := range report.First(explained, mostExplained) {
		effects.Show(report.Nth("effects", i), func(data *report.Source) *report.Figure { return effectsFigure(data, o) })
	}
	return []report.Section{accuracy, effects}
}

func accuracyListing(outputs []emulator.Summary) report.Table {
	l := report.Table{Head: []string{"Output", "Runs", "Derivatives", "Kernel", "Transform", "Typical miss", "Error", "Within 95% interval", "Noise"}}
	for _, o := range report.First(outputs, mostTabled) {
		l.Rows = append(l.Rows, []string{
			o.Name, report.Whole(o.Runs), report.Whole(o.Derivatives), o.Kernel.Type, string(cmp.Or(o.Transform, emulator.Identity)),
			report.Optional(o.RMSE, report.Number), report.Optional(o.Error, report.Percent), report.Optional(o.Coverage, report.Percent), report.Rounded(o.Noise, 2),
		})
	}
	if len(outputs) > mostTabled {
		l.Note = "result.json has all " + report.Count(len(outputs), "output") + "."
	}
	return l
}

func validationFigure(data *report.Source, outputs []emulator.Summary) *report.Figure {
	const mostWhiskers = 300
	inside := chart.Key{Label: "run, with its 95% interval", Colour: chart.Blue}
	outside := chart.Key{Label: "outside its interval", Colour: chart.Vermilion, Shape: chart.Square}
	f := &report.Figure{Title: "Predicted against observed outputs", Legend: []chart.Key{inside, outside, report.DashedKey("exact")}}
	if len(outputs) > mostValidated {
		outputs = worstFirst(outputs)
	}
	for _, o := range report.First(outputs, mostValidated) {
		runs := data.Sheet(ValidationFile).Where("output", o.Name)
		observed, predicted, low, high := runs.Numbers("observed"), runs.Numbers("predicted"), runs.Numbers("lower"), runs.Numbers("upper")
		x := report.FittedAxis("observed", observed, predicted).Padded()
		y, ends := x, []float64{x.Min, x.Max}
		y.Label = "predicted"
		panel := chart.Panel{Title: fmt.Sprintf("%s: error %s", o.Name, report.Percent(*o.Error)), X: x, Y: y, Layers: []chart.Layer{report.Reference(ends, ends)}}
		for _, key := range []chart.Key{inside, outside} {
			of := func(values []float64) []float64 {
				return report.Pick(values, func(i int) bool { return (observed[i] < low[i] || observed[i] > high[i]) == (key == outside) })
			}
			marks := chart.Marks{X: of(observed), Y: of(predicted), Key: key, Radius: 1.3}
			if runs.Len() <= mostWhiskers {
				marks.Radius = 2.3
				panel.Layers = append(panel.Layers, chart.Whiskers{X: marks.X, Low: of(low), High: of(high), Colour: chart.Faded(key.Colour, 0.5)})
			} else {
				f.Legend[0].Label = "run within its 95% interval"
			}
			panel.Layers = append(panel.Layers, marks)
		}
		f.Panels = append(f.Panels, panel)
	}
	f.Arrange(3)
	f.Aspect = 1
	f.Caption.Say("Each run's prediction by an emulator that has not seen it. About one run in twenty should lie outside its interval.")
	if len(outputs) > mostValidated {
		f.Caption.Say("These are the worst %d of the %d outputs.", mostValidated, len(outputs))
	}
	return f
}

func effectsFigure(data *report.Source, o emulator.Summary) *report.Figure {
	const most = 16
	f := &report.Figure{
		Title:  "The effect of each input on " + o.Name,
		Legend: []chart.Key{{Label: "average over the other inputs", Colour: chart.Blue, Shape: chart.Solid}, {Label: "95% interval", Colour: report.BandColour, Shape: chart.Patch}},
	}
	effects := data.Sheet(EffectsFile).Where("output", o.Name)
	for _, input := range report.First(sharesOf(o), most) {
		rows := effects.Where("input", input.name)
		x := effectVariable(rows, input.name, data.Spec().Parameters)
		f.Panels = append(f.Panels, chart.Panel{
			Title: input.name + ": " + input.String(), X: x.Axis,
			Layers: report.Intervals(x, rows.Numbers("mean"), rows.Numbers("lower"), rows.Numbers("upper")),
		})
	}
	y := chart.Axis{Label: o.Name}.Over(effects.Numbers("lower"), effects.Numbers("upper")).Padded()
	for i := range f.Panels {
		f.Panels[i].Y = y
	}
	f.Arrange(4)
	f.Caption.Say("The effect of each input on %s. The band holds the errors of the emulator and of averaging. Where two shares overlap, the order of their panels means nothing.", o.Name)
	if len(o.Inputs) > most {
		f.Caption.Say("These are %d of the %d inputs.", most, len(o.Inputs))
	}
	return f
}

// effectVariable returns the values at which an input's effect was taken.
func effectVariable(rows *report.Sheet, name string, parameters []space.Parameter) report.Variable {
	values, labels := rows.Numbers("value"), rows.Text("label")
	if len(labels) > 0 && labels[0] != "" {
		return report.Variable{Axis: chart.Named(name, labels), Values: report.Counting(len(labels))}
	}
	axis := chart.Axis{Label: name}
	for _, declared := range report.ParameterAxes(parameters) {
		if declared.Label == name && declared.Names == nil {
			axis = declared
		}
	}
	return report.Variable{Axis: report.Roomy(axis.Over(values).Fitted(values)), Values: values}
}
