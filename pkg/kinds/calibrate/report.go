package calibrate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/chart"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/pkg/space"
)

func outline(r *Result) report.Outline {
	trusted := "yes"
	if !r.Converged {
		trusted = "no"
	}
	o := report.Outline{
		Title: "Which parameters fit the data",
		Headlines: []report.Fact{
			{Label: "converged", Value: trusted}, {Label: "effective draws", Value: report.Whole(int(r.EffectiveSamples))},
			{Label: "log evidence", Value: r.evidence()}, {Label: "runs", Value: report.Whole(r.Runs)},
		},
		Settings: []report.Fact{{Label: "Method", Value: string(r.Method)}, {Label: "Draws", Value: report.Whole(r.Samples)}},
	}
	r.summarise(&o.Summary)
	parameters := report.Section{Title: "The parameters"}
	parameters.Show("posterior", r.posteriorFigure)
	parameters.List(r.listing())
	if len(r.Parameters) > 1 {
		parameters.Show("pairs", r.pairsFigure)
	}
	if o.Sections = []report.Section{parameters}; r.Observations > 0 {
		fit := report.Section{Title: "The fit to the data"}
		fit.Show("predictive", predictiveFigure)
		o.Sections = append(o.Sections, fit)
	}
	if r.FailedRuns > 0 {
		o.Sections = append(o.Sections, report.FailuresSection(r.Failures))
	}
	return o
}

func (r *Result) listing() report.Table {
	l := report.Table{
		Head: []string{"Parameter", "Median", "95% interval", "Best fit", "Share of the prior left"},
		Note: "The last column is 100% if the data say nothing of a parameter.",
	}
	for _, m := range r.Parameters {
		median, interval, best := m.value(m.Median), m.value(m.Lower)+" to "+m.value(m.Upper), fmt.Sprint(r.Best.Parameters[m.Name])
		if value, isNumber := r.Best.Parameters[m.Name].(float64); isNumber {
			best = m.value(value)
		}
		if m.Choices != nil {
			median, interval = m.likeliest(), "probability "+report.Percent(m.Choices[m.likeliest()])
		}
		l.Rows = append(l.Rows, []string{m.Name, median, interval, best, report.Percent(m.PriorShare)})
	}
	return l
}

// drawn is a parameter's draws from the posterior, on an axis that suits them, and from its prior.
type drawn struct {
	Marginal
	report.Variable
	prior  []float64
	zoomed bool
}

// draws reads each free parameter's. With closely, every axis is cut to the posterior.
func (r *Result) draws(data *report.Source, closely bool) (all []drawn) {
	const priorDraws, narrow = 40_000, 0.2
	parameters, sheet := slices.Concat(data.Spec().Parameters, r.NoiseParameters), data.Sheet(PosteriorFile)
	s, err := space.New(parameters, data.Spec().Constraints)
	if err != nil {
		return nil
	}
	unit, _ := s.Uniform(context.Background(), priorDraws/max(s.Dim()/10, 1), 0) // without them the prior is left out
	prior := s.Points(unit)
	for j, axis := range report.ParameterAxes(parameters) {
		d := drawn{Marginal: r.Parameters[j], Variable: sheet.Variable(axis), prior: prior.Column(s.Free()[j])}
		if axis.Names != nil {
			for i, value := range d.prior {
				d.prior[i] = float64(s.Position(s.Free()[j], value))
			}
		} else if d.Varies() {
			own, place := axis.Over(d.Values), axis.Placer()
			if d.zoomed = closely || place(own.Max)-place(own.Min) < narrow; d.zoomed {
				axis = report.RangeAxis(axis.Label, own.Min, own.Max, axis.Scale != nil && own.Max > 10*own.Min, axis.Whole)
			} else {
				axis.Min, axis.Max = min(axis.Min, own.Min), max(axis.Max, own.Max)
			}
		}
		d.Axis = report.Roomy(axis)
		all = append(all, d)
	}
	return all
}

func (r *Result) posteriorFigure(data *report.Source) *report.Figure {
	const most = 12
	f := &report.Figure{Title: "The posterior of each parameter, beside its prior"}
	all := r.draws(data, false)
	shown := report.Leading(all, most, func(d drawn) float64 { return -d.PriorShare })
	for _, d := range shown {
		bins := report.BinsFor(d.Axis, min(len(d.Values), int(r.EffectiveSamples)))
		edges, shares := report.BinEdges(d.Axis, bins), d.Shares(bins, report.EveryRow)
		prior := report.Variable{Axis: d.Axis, Values: d.prior}.Shares(bins, func(i int) bool { return d.Axis.Min <= d.prior[i] && d.prior[i] <= d.Axis.Max })
		f.Panels = append(f.Panels, chart.Panel{
			X: d.Axis, Y: chart.Axis{Percent: true, Max: 1.05 * max(floats.Max(shares), floats.Max(prior), 0.01)},
			Layers: []chart.Layer{chart.Bars{Edges: edges, High: shares, Colour: chart.Blue, Apart: report.Levels(d.Axis) > 0}, report.Reference(report.Stairs(edges, prior))},
		})
	}
	f.Legend = []chart.Key{{Label: "posterior", Colour: chart.Blue, Shape: chart.Patch}, report.DashedKey("prior")}
	f.Caption.Say("The share of draws at each value of a parameter. Where the bars follow the dashed line, the data have said little.")
	if slices.ContainsFunc(shown, func(d drawn) bool { return d.zoomed }) {
		f.Caption.Say("A posterior that is far narrower than its prior is shown close up, so the prior lies along the bottom.")
	}
	if len(shown) < len(all) {
		f.Caption.Say("These are the %d of the %d parameters that the data say most about.", len(shown), len(all))
	}
	f.Arrange(3)
	return f
}

func (r *Result) pairsFigure(data *report.Source) *report.Figure {
	const most, judged = 12, 1000
	f := &report.Figure{Title: "The posterior of pairs of parameters"}
	pairs := report.PairsOf(r.draws(data, true))
	shown := report.Leading(pairs, most, func(pair [2]drawn) float64 {
		place, x := pair[0].Axis.Placer(), pair[1].Variable
		x.Values = report.First(x.Values, judged)
		groups := make([]int, len(x.Values))
		for i := range groups {
			groups[i] = int(min(max(5*place(pair[0].Values[i]), 0), 4))
		}
		return x.Dependence(groups)
	})
	jitter := report.SteadyRandom().Float64
	for _, pair := range shown {
		x, y := pair[0].Variable, pair[1].Variable
		f.Panels = append(f.Panels, chart.Panel{X: x.Axis, Y: y.Axis, Layers: []chart.Layer{chart.Cloud{X: x.Jittered(jitter), Y: y.Jittered(jitter), Colour: chart.Blue}}})
	}
	f.Caption.Say("Each dot is a draw. Along a narrow band, a change in one parameter makes up for a change in the other.")
	if len(shown) < len(pairs) {
		f.Caption.Say("These are the %d of the %d pairs that depend most on each other.", len(shown), len(pairs))
	}
	f.Arrange(3)
	return f
}

func predictiveFigure(data *report.Source) *report.Figure {
	const most = 8
	f := &report.Figure{Title: "The data, and what the posterior predicts for them"}
	sheet, inner := data.Sheet(PredictiveFile).Unsampled(), chart.Faded(chart.Blue, 0.35)
	names, inside := slices.Compact(slices.Clone(sheet.Text(nameColumn))), 0
	for _, name := range report.First(names, most) {
		f.Panels = append(f.Panels, predictivePanel(sheet.Where(nameColumn, name), name, inner))
	}
	lower, upper := sheet.Numbers(quantileColumns[0]), sheet.Numbers(quantileColumns[4])
	for i, value := range sheet.Numbers(observedColumn) {
		if i < len(lower) && i < len(upper) && lower[i] <= value && value <= upper[i] {
			inside++
		}
	}
	f.Legend = []chart.Key{
		{Label: "observed", Colour: chart.Ink}, {Label: "median", Colour: chart.Blue, Shape: chart.Solid},
		{Label: "50%", Colour: chart.Faded(chart.Blue, 0.5), Shape: chart.Patch}, {Label: "95%", Colour: report.BandColour, Shape: chart.Patch},
	}
	f.Caption.Say("The bands show where new data would fall, noise included. The 95%% band holds %s of the %s.", report.Whole(inside), report.Count(sheet.Len(), "observation"))
	if len(names) > most {
		f.Caption.Say("%s has the other quantities.", PredictiveFile)
	}
	f.Arrange(2)
	return f
}

// predictivePanel shows one quantity over time or, if it has one time at most, by its repeats.
func predictivePanel(sheet *report.Sheet, name string, inner chart.Colour) chart.Panel {
	x, observed := sheet.Numbers(timeColumn), sheet.Numbers(observedColumn)
	panel := chart.Panel{X: chart.Axis{Label: timeColumn}.Over(x).Padded()}
	timed := len(lists.Distinct(report.WithoutNaN(x))) > 1
	if !timed {
		x = report.Counting(len(observed) + 1)[1:]
		panel.X = report.Roomy(chart.Axis{Label: "repeat", Whole: true, Min: 1, Max: float64(max(len(x), 1))})
	}
	order := lists.UpTo(len(x))
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(x[i], x[j]) })
	order = slices.CompactFunc(order, func(i, j int) bool { return x[i] == x[j] })
	along := lists.Pick(x, order)
	if !timed { // a step for each repeat
		along, order = nil, slices.Sorted(slices.Values(slices.Concat(order, order)))
		for k, i := range order {
			along = append(along, x[i]+math.Mod(float64(k), 2)-0.5)
		}
	}
	var q [5][]float64
	for k, column := range quantileColumns {
		if values := sheet.Numbers(column); len(values) == len(x) {
			q[k] = lists.Pick(values, order)
		}
	}
	panel.Y = chart.Axis{Label: name}.Over(observed, q[0], q[4]).Padded()
	panel.Layers = []chart.Layer{
		chart.Band{X: along, Low: q[0], High: q[4], Colour: report.BandColour}, chart.Band{X: along, Low: q[1], High: q[3], Colour: inner},
		chart.Line{X: along, Y: q[2], Colour: chart.Blue}, chart.Marks{X: x, Y: observed, Key: chart.Key{Colour: chart.Ink}, Radius: 2.2},
	}
	return panel
}
