package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/chart"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/behaviour"
	"github.com/gamut-sim/gamut/pkg/job"
)

// mostSeries is how many series have pictures.
const mostSeries = 3

func (e exploration) curvesSection() section {
	s := section{title: "The shapes of the curves"}
	for _, r := range e.Measured.Reductions {
		s.text.say("The %s of %s were compared by %s, which keep %s of their variance.", count(r.Columns, "value"), r.Output, count(r.Components, "component"), percent(r.Variance))
	}
	if all := e.series(); len(all) > mostSeries {
		s.text.say("These are the first %d of the %d series.", mostSeries, len(all))
	}
	s.show("curves", e.curvesFigure)
	for i, o := range first(e.series(), mostSeries) {
		s.show(nth("typical", i), func(data *source) *figure { return e.typicalFigure(data, o) })
	}
	return s
}

// curvesFigure sets some whole curves of each batch side by side.
func (e exploration) curvesFigure(data *source) *figure {
	f := &figure{Figure: chart.Figure{Title: "Curves of uniform and of learned runs, coloured by behaviour", Columns: 2, Aspect: 0.7, Legend: e.behaviourKeys()}}
	groups := each(batches(data), behavioursOf)
	for row, o := range first(e.series(), mostSeries) {
		curves := each(batches(data), func(s *sheet) [][]float64 { return first(s.curves(o.Columns), curvesFor(len(o.Columns))) })
		y := e.seriesValueAxis(data, o, o.Name, slices.Concat(curves[:]...)...).Fitted(slices.Concat(curves[learned]...))
		for side := range curves {
			panel := chart.Panel{X: seriesAxis(len(o.Columns)), Y: y}
			for i, curve := range curves[side] {
				panel.Layers = append(panel.Layers, thinCurve(curve, chart.GroupColour(groups[side][i])))
			}
			if row == 0 {
				panel.Title = sideTitles[side]
			}
			f.Panels = append(f.Panels, panel)
		}
	}
	f.caption.say("Each line is a fresh run, taken as it came and coloured by its behaviour.")
	return f
}

// seriesValueAxis holds values of a series. It leaves out a heavy tail, beside
// which every ordinary curve would be flat.
func (e exploration) seriesValueAxis(data *source, o job.ExploredOutput, label string, held ...[]float64) chart.Axis {
	values := slices.Concat(held...)
	for _, tail := range e.Measured.Tails {
		if tail.Output == o.Name {
			clamp(values, tail.Below, tail.Above)
		}
	}
	return outputAxis(data, o, label, values)
}

// typicalFigure gives each behaviour a panel of one series.
func (e exploration) typicalFigure(data *source, o job.ExploredOutput) *figure {
	const most = 16
	f := &figure{Figure: chart.Figure{Title: "The typical curve of " + o.Name + " in each behaviour"}}
	batch := batches(data)[learned]
	groups, curves := behavioursOf(batch), batch.curves(o.Columns)
	var drawn [][]float64
	for _, b := range first(e.Behaviours, most) {
		low, high := envelope(pick(curves, func(row int) bool { return groups[row] == b.ID }), len(o.Columns))
		typical, colour := typicalCurve(b, o), chart.GroupColour(b.ID)
		x := spaced(counting(len(o.Columns)))
		f.Panels = append(f.Panels, chart.Panel{Title: fmt.Sprintf("Behaviour %d", b.ID), X: seriesAxis(len(o.Columns)), Layers: []chart.Layer{
			chart.Band{X: x, Low: spaced(low), High: spaced(high), Colour: chart.Faded(colour, 0.25)},
			chart.Line{X: x, Y: spaced(typical), Colour: colour, Width: 1.1},
		}})
		drawn = append(drawn, low, high, typical)
	}
	y := e.seriesValueAxis(data, o, o.Name, drawn...).Fitted(slices.Concat(drawn...))
	for i := range f.Panels {
		f.Panels[i].Y = y
	}
	f.arrange(4)
	f.caption.say("The typical run of each behaviour. The band holds nine in ten of its learned runs' values of %s.", o.Name)
	if len(e.Behaviours) > most {
		f.caption.say("These are the first %d behaviours.", most)
	}
	return f
}

func typicalCurve(b behaviour.Behaviour, o job.ExploredOutput) []float64 {
	curve := slices.Repeat([]float64{math.NaN()}, len(o.Columns))
	values, _ := b.Typical.Outputs[o.Name].([]any)
	for i, value := range first(values, len(curve)) {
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

func seriesAxis(length int) chart.Axis { return rangeAxis("index", 0, float64(length-1), false, true) }

// mostCurvePoints is as many points of a curve as print can tell apart.
const mostCurvePoints = 500

// spaced returns a curve, or evenly spaced points of a long one.
func spaced(curve []float64) []float64 {
	return lists.Pick(curve, lists.Sample(len(curve), mostCurvePoints))
}

// curvesFor returns how many curves of a given length one panel can show.
func curvesFor(length int) int { return min(8000/min(length, mostCurvePoints), 60) }

func thinCurve(curve []float64, colour chart.Colour) chart.Line {
	return chart.Line{X: spaced(counting(len(curve))), Y: spaced(curve), Colour: chart.Faded(colour, 0.75), Width: 0.55}
}
