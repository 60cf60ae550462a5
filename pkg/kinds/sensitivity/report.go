package sensitivity

import (
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/chart"
	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/table"
)

// How many outputs have a panel, inputs a place in one, and rows a table.
const mostShown, mostInputs, mostRows = 6, 10, 300

func outline(r *Result) report.Outline {
	o := report.Outline{
		Title: "Which parameters matter", Summary: summarise(r),
		Headlines: []report.Fact{{Label: "runs", Value: report.Whole(r.Runs)}, {Label: "outputs", Value: report.Whole(len(r.Outputs))}},
	}
	having := func(has func(Output) bool) []Output {
		return report.First(report.Pick(r.Outputs, func(i int) bool { return has(r.Outputs[i]) }), mostShown)
	}
	if analysed := having(func(o Output) bool { return len(o.Inputs) > 0 }); analysed != nil {
		s := report.Section{Title: "Sobol indices"}
		s.Text.Say("A first-order index is the share of the variance that knowing the parameter would remove. A total index adds all that it does together with others. A parameter whose total index is near zero can be fixed.")
		s.Show("indices", func(*report.Source) *report.Figure { return indicesFigure(analysed) })
		if series := having(func(o Output) bool { return o.Length > 0 && len(o.Inputs) > 0 }); series != nil {
			s.Show("over-time", func(data *report.Source) *report.Figure { return seriesFigure(data, series) })
		}
		s.List(indicesTable(r.Outputs))
		o.Sections = append(o.Sections, s)
	}
	s := report.Section{Title: "The outputs under the prior"}
	if varied := having(func(o Output) bool { return o.Where == "" && o.SD > 0 }); varied != nil {
		s.Show("distributions", func(data *report.Source) *report.Figure { return distributionsFigure(data, varied) })
	}
	s.List(distributionsTable(r.Outputs))
	if o.Sections = append(o.Sections, s); r.FailedRuns > 0 {
		o.Sections = append(o.Sections, report.FailuresSection(r.Failures))
	}
	return o
}

func indicesTable(outputs []Output) report.Table {
	l := report.Table{Head: []string{"Output", "Parameter", "First order", "Total"}}
	for _, o := range outputs {
		for _, in := range byTotal(o) {
			l.Rows = append(l.Rows, []string{o.Name, in.Name, share(in.First), share(in.Total)})
		}
	}
	if len(l.Rows) > mostRows {
		l.Rows, l.Note = l.Rows[:mostRows], "result.json has the rest."
	}
	return l
}

func distributionsTable(outputs []Output) report.Table {
	l := report.Table{Head: []string{"Output", "Mean", "Standard deviation"}}
	for _, level := range levels {
		l.Head = append(l.Head, report.Percent(level))
	}
	for _, o := range outputs {
		row := append([]string{lastColumn(o), report.Number(o.Mean), report.Number(o.SD)}, make([]string, len(levels))...)
		for k, q := range o.Quantiles {
			row[3+k] = report.Number(q.Value)
		}
		l.Rows = append(l.Rows, row)
	}
	return l
}

func lastColumn(o Output) string {
	if o.Length > 0 {
		return table.SeriesColumn(o.Name, o.Length-1)
	}
	return o.Name
}

func indicesFigure(outputs []Output) *report.Figure {
	keys := []chart.Key{{Label: "first order", Colour: chart.Blue}, {Label: "total", Colour: chart.Vermilion, Shape: chart.Square}}
	f := &report.Figure{Title: "The Sobol indices of each output", Legend: keys}
	for _, o := range outputs {
		inputs := report.First(byTotal(o), mostInputs)
		slices.Reverse(inputs)
		panel := chart.Panel{Title: o.Name, X: chart.Axis{Label: "share of the variance", Max: 1}.Padded()}
		var names []string
		for i, in := range inputs {
			names = append(names, in.Name)
			for k, e := range []job.Estimate{in.First, in.Total} {
				y := float64(i) + 0.15 - 0.3*float64(k)
				panel.Layers = append(panel.Layers, chart.Line{X: []float64{e.Lower, e.Upper}, Y: []float64{y, y}, Colour: keys[k].Colour},
					chart.Marks{X: []float64{e.Value}, Y: []float64{y}, Key: keys[k], Radius: 2.2})
			}
		}
		panel.Y = chart.Named("", names)
		f.Panels = append(f.Panels, panel)
	}
	f.Arrange(2)
	f.Caption.Say("Each line is a 95%% interval. A panel shows up to %d parameters, those that matter most on top.", mostInputs)
	return f
}

func seriesFigure(data *report.Source, outputs []Output) *report.Figure {
	const mostCurves = 6
	f := &report.Figure{Title: "The total indices along each series"}
	all := data.Sheet(IndicesFile).Unsampled()
	columns, inputs := all.Text("output"), all.Text("input")
	numbers := [3][]float64{all.Numbers("total"), all.Numbers("total_lower"), all.Numbers("total_upper")}
	rowOf := map[[2]string]int{}
	for row, column := range columns {
		rowOf[[2]string{column, inputs[row]}] = row
	}
	for _, o := range outputs {
		along := report.SeriesAxis(data, o.Name, o.Length)
		x, panel := report.Spaced(along.Values), chart.Panel{Title: o.Name, X: along.Axis, Y: chart.Axis{Label: "total index", Max: 1}.Padded()}
		for _, in := range report.First(byTotal(o), mostCurves) {
			var curves [3][]float64
			for _, point := range report.Spaced(report.Counting(o.Length)) {
				row, varies := rowOf[[2]string{table.SeriesColumn(o.Name, int(point)), in.Name}]
				for k := range curves {
					if curves[k] = append(curves[k], math.NaN()); varies {
						curves[k][len(curves[k])-1] = numbers[k][row]
					}
				}
			}
			key := chart.Key{Label: in.Name, Colour: chart.GroupColour(1 + slices.Index(o.Inputs, in)), Shape: chart.Solid}
			if !slices.Contains(f.Legend, key) {
				f.Legend = append(f.Legend, key)
			}
			panel.Layers = append(panel.Layers, chart.Band{X: x, Low: curves[1], High: curves[2], Colour: chart.Faded(key.Colour, 0.2)}, chart.Line{X: x, Y: curves[0], Colour: key.Colour})
		}
		f.Panels = append(f.Panels, panel)
	}
	f.Arrange(2)
	f.Caption.Say("The parameters that matter most to each series, with 95%% intervals. %s has every index at every point.", IndicesFile)
	return f
}

func distributionsFigure(data *report.Source, outputs []Output) *report.Figure {
	f := &report.Figure{Title: "The distribution of each output under the prior"}
	draws := data.Sheet(DrawsFile)
	for _, o := range outputs {
		values := report.WithoutNaN(draws.Numbers(lastColumn(o)))
		v := report.Variable{Axis: report.FittedAxis(lastColumn(o), values), Values: values}
		f.Panels = append(f.Panels, report.Histogram(v, slices.Repeat([]int{1}, len(values)), report.BinsFor(v.Axis, len(values))))
	}
	f.Arrange(3)
	f.Caption.Say("The runs that are independent draws from the prior.")
	draws.Sampled(&f.Caption, "run")
	return f
}
