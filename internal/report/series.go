package report

import (
	"slices"

	"github.com/gamut-sim/gamut/internal/chart"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/runs"
)

// SeriesAxis returns the axis that a series runs along, and the place of each
// point on it: the model's time if that is known, and otherwise its index.
func SeriesAxis(data *Source, output string, length int) Variable {
	if times := data.Spec().Model.Times(output, length); times != nil {
		return Variable{RangeAxis("time", 0, slices.Max(times), false, false), times}
	}
	return Variable{RangeAxis("index", 0, float64(length-1), false, true), Counting(length)}
}

// mostCurvePoints is as many points of a curve as print can tell apart.
const mostCurvePoints = 500

// Spaced returns a curve, or evenly spaced points of a long one.
func Spaced(curve []float64) []float64 {
	kept := lists.Pick(curve, lists.Sample(len(curve), mostCurvePoints))
	if len(kept) > 0 {
		kept[0], kept[len(kept)-1] = curve[0], curve[len(curve)-1]
	}
	return kept
}

// CurvesFor returns how many curves of a given length one panel can show.
func CurvesFor(length int) int { return min(8000/min(length, mostCurvePoints), 60) }

// ThinCurve is one curve among many.
func ThinCurve(along Variable, curve []float64, colour chart.Colour) chart.Line {
	return chart.Line{X: Spaced(along.Values), Y: Spaced(curve), Colour: chart.Faded(colour, 0.75), Width: 0.55}
}

// OutputAxis holds an output's values, as far as its range of interest goes.
func OutputAxis(data *Source, o runs.OutputColumns, label string, values ...[]float64) chart.Axis {
	if choices := data.Choices(o.Name); choices != nil {
		return chart.Named(label, choices)
	}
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

// Choices returns the labels of an output, or nil if it is a number.
func (s *Source) Choices(output string) []string {
	if model := s.Spec().Model; model != nil {
		for _, declared := range model.Outputs {
			if declared.Name == output {
				return declared.Choices
			}
		}
	}
	return nil
}

// Output returns the values of an output that is no series. A label's is its index.
func (s *Sheet) Output(name string) []float64 {
	return s.Variable(chart.Axis{Label: name, Names: s.source.Choices(name)}).Values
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
