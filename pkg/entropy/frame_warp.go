package entropy

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// warp is the increasing map that an output goes through first: perhaps a
// logarithm, and then a tail drawn in at either end.
type warp struct {
	// floor is the least positive value if the logarithm is taken, and else 0.
	floor     float64
	low, high tail
}

// tail takes what lies a distance d beyond its start to knee·ln(1 + d/knee).
// That joins the ordinary range smoothly and keeps the order of all values, so
// a search can still tell nearer from further.
type tail struct{ start, knee float64 }

// sliver is the share of an axis left to what lies outside the range of interest.
const sliver = 0.02

// newWarp fits the warp of the output whose columns begin at first. It gives
// the output a tail at each open end that has outliers.
func newWarp(o *Output, runs rows.Matrix, first int) *warp {
	w := &warp{low: tail{start: math.Inf(-1)}, high: tail{start: math.Inf(1)}}
	lows, highs := extremes(runs, first, o.Width)
	if o.Log {
		w.floor = leastPositive(runs, first, o.Width)
	}
	least, most := w.scaled(floats.Min(lows)), w.scaled(floats.Max(highs))
	w.findOutliers(o, lows, highs)
	end := func(limit, heavy *float64, otherwise float64) (at, share float64) {
		switch {
		case limit != nil:
			return w.scaled(*limit), sliver
		case heavy != nil:
			return w.scaled(*heavy), 1
		}
		return otherwise, 0
	}
	low, lowShare := end(o.Min, o.Below, least)
	high, highShare := end(o.Max, o.Above, most)
	width := min(high, most) - max(low, least)
	if width <= 0 { // no run has reached the range of interest yet
		width = most - least
	}
	w.low.fit(low, low-least, lowShare*width)
	w.high.fit(high, most-high, highShare*width)
	return w
}

// extremes returns the least and the greatest of some columns in each run.
func extremes(runs rows.Matrix, first, width int) (lows, highs []float64) {
	lows, highs = make([]float64, runs.Rows), make([]float64, runs.Rows)
	for i := range lows {
		values := runs.Row(i)[first : first+width]
		lows[i], highs[i] = floats.Min(values), floats.Max(values)
	}
	return lows, highs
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
	if len(lows) < 8*few {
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

// fit draws a tail of the given extent in to the given length, if it is longer.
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

func (w *warp) at(y float64) float64 {
	switch y = w.scaled(y); {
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

// HeavyTails looks for a tail with no end in sight, at each end of the output
// whose columns begin at first. It returns where each begins, or nil.
//
// The ordinary range holds the middle nine tenths of what the ordinary runs
// gave. A tail is heavy if it is many times longer than that, and if its last
// few distinct values still lie far apart. A far but bounded range stops
// looking so once a search has reached it, since runs then crowd its end.
func HeavyTails(o Output, first int, ordinary, runs rows.Matrix) (below, above *float64) {
	const timesOrdinary = 20
	if o.Log {
		return nil, nil
	}
	extremes := func(runs rows.Matrix, pick func([]float64) float64) []float64 {
		values := make([]float64, runs.Rows)
		for i := range values {
			values[i] = pick(runs.Row(i)[first : first+o.Width])
		}
		return values
	}
	lows, highs := lists.Distinct(extremes(ordinary, floats.Min)), lists.Distinct(extremes(ordinary, floats.Max))
	if len(lows) == 0 {
		return nil, nil
	}
	middle := func(share float64) (low, high float64) {
		return stat.Quantile(0.5-share/2, stat.Empirical, lows, nil), stat.Quantile(0.5+share/2, stat.Empirical, highs, nil)
	}
	low, high := middle(0.9)
	if quarter, threeQuarters := middle(0.5); threeQuarters-quarter <= (high-low)/1000 {
		return nil, nil // nearly a point mass, which sets no scale
	}
	heavy := func(start float64, outermost func([]float64) float64) *float64 {
		values := extremes(runs, outermost)
		last := outermost(values)
		extent := math.Abs(last - start)
		if extent <= timesOrdinary*(high-low) {
			return nil
		}
		for i, v := range values {
			values[i] = math.Abs(last - v)
		}
		if short := lists.Distinct(values); short[min(7, len(short)/10)] <= extent/3 {
			return nil
		}
		return &start
	}
	return heavy(low, floats.Min), heavy(high, floats.Max)
}
