package report

import (
	"fmt"
	"slices"

	"github.com/gamut-sim/gamut/internal/chart"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/space"
)

// How many outputs are listed, have a panel of their errors, and have a
// picture of their inputs' effects.
const (
	mostTabled    = 200
	mostValidated = 9
	mostExplained = 6
)

func emulateOutline(r *job.EmulateResult) outline {
	return outline{
		title:     "A stand-in for the model",
		headlines: append([]fact{{"runs", whole(r.Runs)}, {"inputs", whole(len(r.Inputs))}}, emulatorHeadlines(r.Outputs)...),
		sections:  emulatorSections(r.Outputs),
		settings:  []fact{{"Inputs", list(r.Inputs)}},
	}
}

func validated(outputs []emulator.Summary) []emulator.Summary {
	return pick(outputs, func(i int) bool { return outputs[i].Error != nil && outputs[i].Coverage != nil })
}

func emulatorHeadlines(outputs []emulator.Summary) []fact {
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
	return []fact{{"error on unseen runs" + worst, percent(slices.Max(errors))}, {"within their 95% interval" + worst, percent(slices.Min(coverages))}}
}

// emulatorSections report on an emulator, whichever kind of job fitted it.
func emulatorSections(outputs []emulator.Summary) (sections []section) {
	if len(outputs) == 0 {
		return nil
	}
	accuracy := section{title: "How well it predicts"}
	accuracy.text.say("Runs are left out and predicted from the others. The error is their root mean square miss, over the output's standard deviation: at 100%% an emulator does no better than the mean.")
	if checked := validated(outputs); len(checked) > 0 {
		accuracy.show("validation", func(data *source) *figure { return validationFigure(data, checked) })
	}
	accuracy.list(accuracyListing(outputs))

	explained := pick(outputs, func(i int) bool { return len(leadingInputs(outputs[i])) > 0 })
	if len(explained) == 0 {
		return []section{accuracy}
	}
	effects := section{title: "What each input does"}
	effects.text.say("Each panel moves one input, and averages the output over the others. Its title gives the share of the output's variance that involves the input. Where inputs act together, the shares add to more than 100%%.")
	if len(explained) > mostExplained {
		effects.text.say("These are the first %d outputs; %s has them all.", mostExplained, job.EffectsFile)
	}
	for i, o := range first(explained, mostExplained) {
		effects.show(nth("effects", i), func(data *source) *figure { return effectsFigure(data, o) })
	}
	return []section{accuracy, effects}
}

func accuracyListing(outputs []emulator.Summary) listing {
	l := listing{Head: []string{"Output", "Runs", "Derivatives", "Kernel", "Typical miss", "Error", "Within 95% interval", "Noise"}}
	for _, o := range first(outputs, mostTabled) {
		l.Rows = append(l.Rows, []string{
			o.Name, whole(o.Runs), whole(o.Derivatives), o.Kernel.Type,
			optional(o.RMSE, number), optional(o.Error, percent), optional(o.Coverage, percent), rounded(o.Noise, 2),
		})
	}
	if len(outputs) > mostTabled {
		l.Note = "result.json has all " + count(len(outputs), "output") + "."
	}
	return l
}

func validationFigure(data *source, outputs []emulator.Summary) *figure {
	const mostWhiskers = 300
	inside := chart.Key{Label: "run, with its 95% interval", Colour: chart.Blue}
	outside := chart.Key{Label: "outside its interval", Colour: chart.Vermilion, Shape: chart.Square}
	f := &figure{Figure: chart.Figure{Title: "Predicted against observed outputs", Legend: []chart.Key{inside, outside, dashedKey("exact")}}}
	for _, o := range first(outputs, mostValidated) {
		runs := data.sheet(job.ValidationFile).where("output", o.Name)
		observed, predicted, low, high := runs.numbers("observed"), runs.numbers("predicted"), runs.numbers("lower"), runs.numbers("upper")
		x := fittedAxis("observed", observed, predicted).Padded()
		y, ends := x, []float64{x.Min, x.Max}
		y.Label = "predicted"
		panel := chart.Panel{Title: fmt.Sprintf("%s: error %s", o.Name, percent(*o.Error)), X: x, Y: y, Layers: []chart.Layer{reference(ends, ends)}}
		for _, key := range []chart.Key{inside, outside} {
			of := func(values []float64) []float64 {
				return pick(values, func(i int) bool { return (observed[i] < low[i] || observed[i] > high[i]) == (key == outside) })
			}
			marks := chart.Marks{X: of(observed), Y: of(predicted), Key: key, Radius: 1.3}
			if runs.len() <= mostWhiskers {
				marks.Radius = 2.3
				panel.Layers = append(panel.Layers, chart.Whiskers{X: marks.X, Low: of(low), High: of(high), Colour: chart.Faded(key.Colour, 0.5)})
			} else {
				f.Legend[0].Label = "run within its 95% interval"
			}
			panel.Layers = append(panel.Layers, marks)
		}
		f.Panels = append(f.Panels, panel)
	}
	f.arrange(3)
	f.Aspect = 1
	f.caption.say("Each run's prediction by an emulator that has not seen it. About one run in twenty should lie outside its interval.")
	if len(outputs) > mostValidated {
		f.caption.say("These are the first %d of the %d outputs.", mostValidated, len(outputs))
	}
	return f
}

func effectsFigure(data *source, o emulator.Summary) *figure {
	const most = 16
	f := &figure{Figure: chart.Figure{
		Title:  "The effect of each input on " + o.Name,
		Legend: []chart.Key{{Label: "average over the other inputs", Colour: chart.Blue, Shape: chart.Solid}, {Label: "95% interval", Colour: bandColour, Shape: chart.Patch}},
	}}
	effects := data.sheet(job.EffectsFile).where("output", o.Name)
	for _, input := range first(byImportance(o), most) {
		rows := effects.where("input", input.Name)
		x := effectVariable(rows, input.Name, data.spec().Parameters)
		f.Panels = append(f.Panels, chart.Panel{
			Title: input.Name + ": " + percent(importance(input)), X: x.axis,
			Layers: intervals(x, rows.numbers("mean"), rows.numbers("lower"), rows.numbers("upper")),
		})
	}
	y := chart.Axis{Label: o.Name}.Over(effects.numbers("lower"), effects.numbers("upper")).Padded()
	for i := range f.Panels {
		f.Panels[i].Y = y
	}
	f.arrange(4)
	f.caption.say("The effect of each input on %s, the greatest first. The band is the emulator's own uncertainty.", o.Name)
	if len(o.Inputs) > most {
		f.caption.say("These are %d of the %d inputs.", most, len(o.Inputs))
	}
	return f
}

// effectVariable returns the values at which an input's effect was taken.
func effectVariable(rows *sheet, name string, parameters []space.Parameter) variable {
	values, labels := rows.numbers("value"), rows.text("label")
	if len(labels) > 0 && labels[0] != "" {
		return variable{chart.Named(name, labels), counting(len(labels))}
	}
	axis := chart.Axis{Label: name}
	for _, declared := range parameterAxes(parameters) {
		if declared.Label == name && declared.Names == nil {
			axis = declared
		}
	}
	return variable{roomy(axis.Over(values).Fitted(values)), values}
}
