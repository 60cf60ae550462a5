package report

import (
	"slices"

	"github.com/gamut-sim/gamut/internal/chart"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/runs"
)

// SeriesAxis runs along the points of a series.
func SeriesAxis(length int) chart.Axis { return RangeAxis("index", 0, float64(length-1), false, true) }

// mostCurvePoints is as many points of a curve as print can tell apart.
const mostCurvePoints = 500

// Spaced returns a curve, or evenly spaced points of a long one.
func Spaced(curve []float64) []float64 {
	return lists.Pick(curve, lists.Sample(len(curve), mostCurvePoints))
}

// CurvesFor returns how many curves of a given length one panel can show.
func CurvesFor(length int) int { return min(8000/min(length, mostCurvePoints), 60) }

// ThinCurve is one curve among many.
func ThinCurve(curve []float64, colour chart.Colour) chart.Line {
	return chart.Line{X: Spaced(Counting(len(curve))), Y: Spaced(curve), Colour: chart.Faded(colour, 0.75), Width: 0.55}
}

// OutputAxis holds an output's values, as far as its range of interest goes.
func OutputAxis(data *Source, o runs.OutputColumns, label string, values ...[]float64) chart.Axis {
	axis := chart.Axis{Label: label}
	if o.Log {
		axis.Scale = chart.Log{}
	}
	all := slices.Concat(values...)
	if model := data.Spec().Model; model != nil {
		for _, declared := range model.Outputs {
			if declared.Name == o.Name {
				Clamp(all, declared.Min, declared.Max)
			}
		}
	}
	return axis.Over(all)
}

// Clamp brings values into a range, unless none of them lies in it.
func Clamp(values []float64, lo, hi *float64) {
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
