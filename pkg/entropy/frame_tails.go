package entropy

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/pkg/rows"
)

const (
	// outlierShare is the most runs, at each end, that can be outliers.
	outlierShare = 0.005
	// farOut is how many times as long as the bulk of an output a tail must be
	// to be compressed.
	farOut = 20
)

// findOutliers starts a tail where a few runs lie so far beyond all the others
// that those would otherwise share one point of the axis.
func (w *warp) findOutliers(o *Output, lows, highs []float64) {
	few := int(math.Ceil(outlierShare * float64(len(lows))))
	if len(lows) <= 2*few {
		return
	}
	low, high := choose.Ranked(lows, few), choose.Ranked(highs, len(highs)-1-few)
	bulk := w.scaled(*cmp.Or(o.Max, o.Above, &high)) - w.scaled(*cmp.Or(o.Min, o.Below, &low))
	if bulk <= 0 {
		return
	}
	if cmp.Or(o.Min, o.Below) == nil && w.scaled(low)-w.scaled(floats.Min(lows)) > farOut*bulk {
		o.Below = &low
	}
	if cmp.Or(o.Max, o.Above) == nil && w.scaled(floats.Max(highs))-w.scaled(high) > farOut*bulk {
		o.Above = &high
	}
}

// extremes returns the least and the greatest of some columns in each run.
func extremes(runs rows.Matrix, first, width int) (lows, highs []float64) {
	if width == 1 {
		lows = runs.Column(first)
		return lows, slices.Clone(lows)
	}
	lows, highs = make([]float64, runs.Rows), make([]float64, runs.Rows)
	for i := range lows {
		values := runs.Row(i)[first : first+width]
		lows[i], highs[i] = floats.Min(values), simd.Greatest(values)
	}
	return lows, highs
}

// distinct sorts values in place, and returns each once.
func distinct(values []float64) []float64 {
	choose.Sort(values)
	return slices.Compact(values)
}

// HeavyTails looks for an unbounded tail at each end of the output whose columns
// begin at first. It returns where each begins, or nil.
//
// The ordinary range holds the middle nine tenths of the distinct values of the
// ordinary runs. A tail is heavy if it is many times longer than that, and if its
// last few distinct values still lie far apart. A long but bounded tail stops
// looking so once a search has reached its end, since runs then crowd there.
func HeavyTails(o Output, first int, ordinary, runs rows.Matrix) (below, above *float64) {
	if o.Log || ordinary.Rows == 0 {
		return nil, nil
	}
	lows, highs := extremes(ordinary, first, o.Width)
	lows, highs = distinct(lows), distinct(highs)
	middle := func(share float64) (low, high float64) {
		return stat.Quantile(0.5-share/2, stat.Empirical, lows, nil), stat.Quantile(0.5+share/2, stat.Empirical, highs, nil)
	}
	low, high := middle(0.9)
	if quarter, threeQuarters := middle(0.5); threeQuarters-quarter <= (high-low)/1000 {
		return nil, nil // nearly a point mass, which sets no scale
	}
	// An upper tail has the sign 1. A lower one is turned into an upper one.
	heavy := func(start float64, values []float64, sign float64) *float64 {
		floats.Scale(sign, values)
		last := floats.Max(values)
		length := last - sign*start
		if !(length > farOut*(high-low)) {
			return nil
		}
		values = distinct(values)
		if few := min(edgeRuns-1, len(values)/10); last-values[len(values)-1-few] > length/3 {
			return &start
		}
		return nil
	}
	lows, highs = extremes(runs, first, o.Width)
	return heavy(low, lows, -1), heavy(high, highs, 1)
}
