package entropy

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// warp is the increasing map that an output goes through first: perhaps a
// logarithm, and then a tail compressed at either end.
type warp struct {
	// floor is the least positive value if the logarithm is taken, and else 0.
	floor     float64
	low, high tail
	// resolution is that of the warped value, or 0 for the default.
	resolution float64
}

// tail takes what lies a distance d beyond its start to knee·ln(1 + d/knee).
// That joins the ordinary range smoothly and keeps the order of all values, so
// a search can still tell nearer from further.
type tail struct{ start, knee float64 }

// outsideShare is the share of an axis left to what lies outside the range of interest.
const outsideShare = 0.02

// newWarp fits the warp of the output whose columns begin at first. It gives
// the output a tail at each open end that has outliers.
func newWarp(o *Output, runs rows.Matrix, first int) *warp {
	w := &warp{low: tail{start: math.Inf(-1)}, high: tail{start: math.Inf(1)}}
	lows, highs := extremes(runs, first, o.Width)
	if o.Log {
		w.floor = max(leastPositive(runs, first, o.Width), o.Resolution)
	} else {
		w.resolution = o.Resolution
	}
	least, most := w.scaled(floats.Min(lows)), w.scaled(floats.Max(highs))
	w.findOutliers(o, lows, highs)
	end := func(limit, heavy *float64, otherwise float64) (at, share float64) {
		switch {
		case limit != nil:
			return w.scaled(*limit), outsideShare
		case heavy != nil:
			return w.scaled(*heavy), 1
		}
		return otherwise, 0
	}
	low, lowShare := end(o.Min, o.Below, least)
	high, highShare := end(o.Max, o.Above, most)
	width := min(high, most) - max(low, least)
	w.low.fit(low, low-least, lowShare*width)
	w.high.fit(high, most-high, highShare*width)
	return w
}

// leastPositive returns the least value above 0 in some columns, or else 0.
func leastPositive(runs rows.Matrix, first, width int) (least float64) {
	for i := range runs.Rows {
		for _, y := range runs.Row(i)[first : first+width] {
			if y > 0 && (y < least || least == 0) {
				least = y
			}
		}
	}
	return least
}

// fit compresses a tail of the given extent to the given length, if it is longer.
func (t *tail) fit(start, extent, length float64) {
	if length <= 0 || extent <= length {
		return
	}
	t.start, t.knee = start, length
	for range 50 { // a contraction towards knee·ln(1 + extent/knee) = length
		t.knee = length / math.Log1p(extent/t.knee)
	}
}

func (w *warp) scaled(y float64) float64 {
	if w.floor > 0 {
		return math.Log(max(y, w.floor))
	}
	return y
}

func (w *warp) at(y float64) float64 { return w.compressed(w.scaled(y)) }

// all is [warp.at] for many values. It returns them as they are, or in scratch.
func (w *warp) all(values, scratch []float64) []float64 {
	scratch = scratch[:len(values)]
	if w.floor > 0 {
		for j, y := range values {
			scratch[j] = max(y, w.floor)
		}
		simd.Log(scratch, scratch)
		values = scratch
	}
	if w.low.knee == 0 && w.high.knee == 0 {
		return values
	}
	for j, y := range values {
		if scratch[j] = y; y < w.low.start || y > w.high.start {
			scratch[j] = w.compressed(y)
		}
	}
	return scratch
}

func (w *warp) compressed(y float64) float64 {
	switch {
	case y < w.low.start:
		return w.low.start - w.low.knee*math.Log1p((w.low.start-y)/w.low.knee)
	case y > w.high.start:
		return w.high.start + w.high.knee*math.Log1p((y-w.high.start)/w.high.knee)
	}
	return y
}

func (w *warp) slope(y float64) float64 {
	slope := 1.0
	if w.floor > 0 {
		if y < w.floor {
			return 0
		}
		slope = 1 / y
	}
	switch y = w.scaled(y); {
	case y < w.low.start:
		slope /= 1 + (w.low.start-y)/w.low.knee
	case y > w.high.start:
		slope /= 1 + (y-w.high.start)/w.high.knee
	}
	return slope
}
