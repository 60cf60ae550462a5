package explore

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/chart"
	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/pkg/behaviour"
	"github.com/gamut-sim/gamut/pkg/runs"
)

// mostSeries is how many series have pictures.
const mostSeries = 3

func (e exploration) curvesSection() report.Section {
	s := report.Section{Title: "The shapes of the curves"}
	for _, r := range e.Measured.Reductions {
		s.Text.Say("The %s of %s were explored as %s, keeping %s of their variance.", report.Count(r.Columns, "value"), r.Output, report.Count(r.Components, "component"), report.Percent(r.Variance))
	}
	if all := e.series(); len(all) > mostSeries {
		s.Text.Say("These are the first %d of the %d series.", mostSeries, len(all))
	}
	s.Show("curves", e.curvesFigure)
	for i, o := range report.First(e.series(), mostSeries) {
		s.Show(report.Nth("typical", i), func(data *report.Source) *report.Figure { return e.typicalFigure(data, o) })
	}
	return s
}

// curvesFigure sets some whole curves of each batch side by side.
func (e exploration) curvesFigure(data *report.Source) *report.Figure {
	f := &report.Figure{Title: "Curves of uniform and of learned runs, coloured by behaviour", Columns: 2, Aspect: 0.7, Legend: e.behaviourKeys()}
	groups := batches(data).each(behavioursOf)
	for row, o := range report.First(e.series(), mostSeries) {
		curves := batches(data).each(func(s *report.Sheet) [][]float64 {
			return report.First(s.Curves(o.Columns), report.CurvesFor(len(o.Columns)))
		})
		y := e.seriesValueAxis(data, o, o.Name, slices.Concat(curves[:]...)...).Fitted(slices.Concat(curves[learned]...))
		along := report.SeriesAxis(data, o.Name, len(o.Columns))
		for side := range curves {
			panel := chart.Panel{X: along.Axis, Y: y}
			for i, curve := range curves[side] {
				panel.Layers = append(panel.Layers, report.ThinCurve(along, curve, chart.GroupColour(groups[side][i])))
			}
			if row == 0 {
				panel.Title = sideTitles[side]
			}
			f.Panels = append(f.Panels, panel)
		}
	}
	f.Caption.Say("Each line is a fresh run, taken as it came and coloured by its behaviour.")
	return f
}

// seriesValueAxis holds values of a series. It leaves out a heavy tail, beside
// which every ordinary curve would be flat.
func (e exploration) seriesValueAxis(data *report.Source, o runs.OutputColumns, label string, held ...[]float64) chart.Axis {
	values := slices.Concat(held...)
	for _, tail := range e.Measured.Tails {
		if tail.Output == o.Name {
			report.Clamp(values, tail.Below, tail.Above)
		}
	}
	return report.OutputAxis(data, o, label, values)
}

// typicalFigure gives each behaviour a panel of one series.
func (e exploration) typicalFigure(data *report.Source, o runs.OutputColumns) *report.Figure {
	const most = 16
	f := &report.Figure{Title: "The typical curve of " + o.Name + " in each behaviour"}
	groups, curves := batches(data).each(behavioursOf), batches(data).each(func(s *report.Sheet) [][]float64 { return s.Curves(o.Columns) })
	along := report.SeriesAxis(data, o.Name, len(o.Columns))
	var drawn [][]float64
	for _, b := range report.First(e.regimes(), most) {
		var own [][]float64
		for side := range curves {
			const enough = 500
			own = append(own, report.First(report.Pick(curves[side], func(row int) bool { return groups[side][row] == b.ID }), enough)...)
		}
		low, high := envelope(own, len(o.Columns))
		typical, colour := typicalCurve(b, o), chart.GroupColour(b.ID)
		x := report.Spaced(along.Values)
		f.Panels = append(f.Panels, chart.Panel{Title: fmt.Sprintf("Behaviour %d", b.ID), X: along.Axis, Layers: []chart.Layer{
			chart.Band{X: x, Low: report.Spaced(low), High: report.Spaced(high), Colour: chart.Faded(colour, 0.25)},
			chart.Line{X: x, Y: report.Spaced(typical), Colour: colour, Width: 1.1},
		}})
		drawn = append(drawn, low, high, typical)
	}
	y := e.seriesValueAxis(data, o, o.Name, drawn...).Fitted(slices.Concat(drawn...))
	for i := range f.Panels {
		f.Panels[i].Y = y
	}
	f.Arrange(4)
	f.Caption.Say("The typical run of each behaviour. At each point, the band holds nine in ten of the values of %s in up to 500 of its uniform and 500 of its learned runs.", o.Name)
	if len(e.regimes()) > most {
		f.Caption.Say("These are the first %d behaviours.", most)
	}
	return f
}

func typicalCurve(b behaviour.Behaviour, o runs.OutputColumns) []float64 {
	curve := slices.Repeat([]float64{math.NaN()}, len(o.Columns))
	values, _ := b.Typical.Outputs[o.Name].([]any)
	for i, value := range report.First(values, len(curve)) {
		if x, ok := value.(float64); ok {
			curve[i] = x
		}
	}
	return curve
}

// envelope returns the bounds of the middle nine tenths of some curves.
func envelope(curves [][]float64, length int) (low, high []float64) {
	low, high = slices.Repeat([]float64{math.NaN()}, length), slices.Repeat([]float64{math.NaN()}, length)
	column := make([]float64, len(curves))
	for j := range length {
		for i, curve := range curves {
			column[i] = curve[j]
		}
		if slices.Sort(column); len(column) > 0 && !floats.HasNaN(column) {
			low[j], high[j] = stat.Quantile(0.05, stat.Empirical, column, nil), stat.Quantile(0.95, stat.Empirical, column, nil)
		}
	}
	return low, high
}
