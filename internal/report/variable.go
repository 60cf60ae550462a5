package report

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/chart"
	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/runs"
	"github.com/gamut-sim/gamut/pkg/space"
)

// A Variable is a quantity's values in some runs, and the axis that shows them.
type Variable struct {
	Axis   chart.Axis
	Values []float64
}

// Variable reads the column that an axis is labelled with. A choice's value is
// its place on the axis.
func (s *Sheet) Variable(axis chart.Axis) Variable {
	if axis.Names == nil {
		return Variable{axis, s.Numbers(axis.Label)}
	}
	v := Variable{axis, slices.Repeat([]float64{math.NaN()}, s.Len())}
	if at, ok := s.find(axis.Label); ok {
		v.Values, _ = runs.LabelIndices(s.shown, at, axis.Names) // any other cell is not drawn
	}
	return v
}

// ParameterAxes returns an axis over the range of each parameter that is free.
func ParameterAxes(parameters []space.Parameter) (axes []chart.Axis) {
	for _, p := range parameters {
		switch {
		case len(p.Choices) > 1:
			axes = append(axes, chart.Named(p.Name, p.Choices))
		case p.Prior != nil:
			if s, err := space.New([]space.Parameter{p}, nil); err == nil && s.Dim() > 0 {
				axes = append(axes, RangeAxis(p.Name, s.Value(0, 0), s.Value(0, 1), s.Log(0), s.Discrete(0)))
			}
		case p.Min != nil && p.Max != nil && *p.Min < *p.Max:
			axes = append(axes, RangeAxis(p.Name, *p.Min, *p.Max, p.Scale == "log", p.Type == "integer"))
		}
	}
	return axes
}

// RangeAxis runs from lo to hi.
func RangeAxis(label string, lo, hi float64, log, whole bool) chart.Axis {
	axis := chart.Axis{Label: label, Whole: whole}
	if log {
		axis.Scale = chart.Log{}
	}
	return axis.Over([]float64{lo, hi})
}

// mostLevels is how many whole numbers an axis can give a place each.
const mostLevels = 40

// Levels returns how many separate values an axis has a place for, or 0 if it
// is better seen as continuous.
func Levels(a chart.Axis) int {
	if n := math.Floor(a.Max) - math.Ceil(a.Min) + 1; a.Names != nil || a.Whole && a.Scale == nil && n <= mostLevels {
		return int(n)
	}
	return 0
}

// Roomy widens an axis of separate values, so that those at its ends have a
// whole place too.
func Roomy(a chart.Axis) chart.Axis {
	if Levels(a) > 0 {
		a.Min, a.Max = math.Ceil(a.Min)-0.5, math.Floor(a.Max)+0.5
	}
	return a
}

// Jittered spreads separate values over their places, so that dots do not hide
// each other.
func (v Variable) Jittered(unit func() float64) []float64 {
	const spread = 0.6
	if Levels(v.Axis) == 0 {
		return v.Values
	}
	moved := make([]float64, len(v.Values))
	for i, x := range v.Values {
		moved[i] = x + spread*(unit()-0.5)
	}
	return moved
}

// Varies reports whether two values differ.
func (v Variable) Varies() bool {
	known := WithoutNaN(v.Values)
	return len(known) > 0 && slices.Min(known) < slices.Max(known)
}

// WithoutNaN returns a copy with the known values alone.
func WithoutNaN(values []float64) []float64 {
	return slices.DeleteFunc(slices.Clone(values), math.IsNaN)
}

// BinsFor returns how many bins of an axis suit n values.
func BinsFor(a chart.Axis, n int) int {
	return cmp.Or(Levels(a), min(max(int(math.Sqrt(float64(n))), 8), 40))
}

// binOf returns the function that numbers the even bins of an axis. A value
// beyond the axis goes in the bin at that end, and NaN in none, which is -1.
func binOf(a chart.Axis, bins int) func(float64) int {
	place := a.Placer()
	return func(x float64) int {
		if math.IsNaN(x) {
			return -1
		}
		return int(min(max(place(x)*float64(bins), 0), float64(bins-1)))
	}
}

// Shares returns the share of all the rows that are picked and lie in each bin.
func (v Variable) Shares(bins int, picked func(row int) bool) []float64 {
	shares, bin := make([]float64, bins), binOf(v.Axis, bins)
	for row, x := range v.Values {
		if at := bin(x); at >= 0 && picked(row) {
			shares[at] += 1 / float64(len(v.Values))
		}
	}
	return shares
}

// EveryRow picks all rows.
func EveryRow(int) bool { return true }

// Dependence scores how well a variable tells groups of rows apart: the share
// of rows that would have to move for every group to be spread alike.
func (v Variable) Dependence(groups []int) (score float64) {
	bins := cmp.Or(Levels(v.Axis), 8)
	overall := v.Shares(bins, EveryRow)
	for _, group := range lists.Distinct(groups) {
		own := v.Shares(bins, func(row int) bool { return groups[row] == group })
		score += floats.Distance(own, floats.ScaleTo(make([]float64, bins), floats.Sum(own), overall), 1) / 2
	}
	return score
}

// Leading returns the n items of the highest score, in the order that they had.
func Leading[T any](items []T, n int, score func(T) float64) (kept []T) {
	if len(items) <= n {
		return items
	}
	scores, order := make([]float64, len(items)), make([]int, len(items))
	for i, item := range items {
		scores[i] = -score(item)
	}
	floats.ArgsortStable(scores, order)
	for _, i := range slices.Sorted(slices.Values(order[:n])) {
		kept = append(kept, items[i])
	}
	return kept
}

// PairsOf lists each pair of items once, those of the first items first.
func PairsOf[T any](items []T) (pairs [][2]T) {
	for j := range items {
		for i := range j {
			pairs = append(pairs, [2]T{items[i], items[j]})
		}
	}
	return pairs
}

// Counting returns 0, 1, 2 and so on.
func Counting(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(i)
	}
	return values
}

// Median returns that of the values that are not NaN, or else NaN.
func Median(values []float64) float64 {
	known := WithoutNaN(values)
	if len(known) == 0 {
		return math.NaN()
	}
	return choose.Ranked(known, (len(known)-1)/2)/2 + choose.Ranked(known, len(known)/2)/2
}

// Pick returns the values of the rows that are picked.
func Pick[T any](values []T, picked func(row int) bool) (kept []T) {
	for row, value := range values {
		if picked(row) {
			kept = append(kept, value)
		}
	}
	return kept
}

// FittedAxis returns an axis that holds the values, bent if their tails need it.
func FittedAxis(label string, values ...[]float64) chart.Axis {
	return chart.Axis{Label: label}.Over(values...).Fitted(slices.Concat(values...))
}

// OrNaN returns a figure that may be absent.
func OrNaN(x *float64) float64 {
	if x == nil {
		return math.NaN()
	}
	return *x
}
