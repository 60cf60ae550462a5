package behaviour

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/parallel"
)

// motion is what a series does in the end. Of several series, the greatest
// motion describes them all.
type motion int

const (
	diesOut motion = iota
	steady
	falls
	grows
	cycles
	wanders
)

// motionWords follow the name of a series.
var motionWords = []string{"dies out", "tends to a steady level", "is still falling", "is still growing", "cycles", "wanders"}

// LeastPoints is the shortest series whose motion can be told.
const LeastPoints = 12

// course describes the second half of a series, whatever its phase.
type course struct {
	motion motion
	// unsettled is set if a longer run would end differently.
	unsettled bool
	// whole is set if its model's periods are whole numbers of points.
	whole bool
	// period is in points, and NaN unless it cycles.
	level, amplitude, period float64
}

// courseOf tells what a series does, taking any rhythm for a cycle. Changes of up to floor do not count.
func courseOf(y []float64, floor float64) course {
	n := len(y)
	late, third, last := y[n/2:], y[n/2:3*n/4], y[3*n/4:]
	c := course{motion: steady, level: stat.Mean(late, nil), amplitude: extent(late), period: math.NaN()}
	if math.Abs(y[n-1]) <= max(0.01*floats.Norm(y, math.Inf(1)), floor) {
		c.motion = diesOut
	}
	if c.amplitude <= floor {
		return c
	}
	// The spreads of the second, third and last quarter.
	s2, s3, s4 := stat.StdDev(y[n/4:n/2], nil), stat.StdDev(third, nil), stat.StdDev(last, nil)
	damped := s4 < 0.75*s3 && s3 < 0.85*s2 && extent(last) < 0.8*extent(third)
	quiet := extent(last) <= max(floor, 0.01*extent(y))
	turns := countTurns(late, c.amplitude/4)
	if !damped && turns > 0 {
		const many = 6
		window, likeness := late, 0.75
		if turns < many { // a few slow waves can look alike by chance
			window, likeness = y[n/5:], 0.9
		}
		if c.period = periodOf(window, likeness); math.IsNaN(c.period) {
			c.period = periodOf(ranks(window), likeness) // points catch sharp spikes at any height
		}
		if c.period < 2.5 { // it goes up and down in turn
			c.period = 2
		}
		if c.period > 0 {
			changing := func(before, after float64) bool { return after < 0.85*before || before < 0.85*after }
			c.motion, c.unsettled = cycles, turns >= many && changing(s3, s4) && changing(extent(third), extent(last))
			return c
		}
		if turns >= 3 && extent(last) > floor {
			c.motion, c.unsettled = wanders, turns < many // it may be a cycle too slow to repeat
			return c
		}
	}
	if c.unsettled = !quiet; quiet || damped && countTurns(y[n/4:], extent(last)/2) >= 3 {
		return c
	}
	if c.motion = falls; y[n-1] > last[0] {
		c.motion = grows
	}
	return c
}

func extent(y []float64) float64 { return floats.Max(y) - floats.Min(y) }

func ranks(y []float64) []float64 {
	sorted, ranks := slices.Sorted(slices.Values(y)), make([]float64, len(y))
	for i, v := range y {
		rank, _ := slices.BinarySearch(sorted, v)
		ranks[i] = float64(rank)
	}
	return ranks
}

// countTurns counts the times that a series turns back by more than some amount.
func countTurns(y []float64, amount float64) (turns int) {
	low, high, rising, falling := y[0], y[0], false, false
	for _, v := range y {
		if v < low {
			low = v
		} else if v > high {
			high = v
		}
		up, down := !rising && v > low+amount, !falling && v < high-amount
		if up || down {
			if rising || falling {
				turns++
			}
			low, high, rising, falling = v, v, up, down
		}
	}
	return turns
}

// periodOf returns the first lag at which a series is like itself again, or NaN
// if its autocorrelation never comes back up to likeness. Sharp spikes may match
// only some periods on, when the points fall on them in the same way.
func periodOf(y []float64, likeness float64) float64 {
	centred := slices.Clone(y)
	floats.AddConst(-stat.Mean(y, nil), centred)
	at := func(lag int) float64 {
		a, b := centred[lag:], centred[:len(y)-lag]
		return floats.Dot(a, b) / math.Sqrt(floats.Dot(a, a)*floats.Dot(b, b))
	}
	first, before, here, dipped := 0.0, 1.0, at(1), false
	for lag := 1; lag <= len(y)/2; lag++ {
		after := at(lag + 1)
		if dipped && here > before && here >= after && here > likeness/2 {
			if first == 0 { // at the top of the parabola through the three
				first = float64(lag) + (after-before)/(2*(2*here-before-after))
			}
			if here >= likeness {
				return first
			}
		}
		before, here, dipped = here, after, dipped || here < 0
	}
	return math.NaN()
}

// coursesOf returns the course of each of some series of one quantity. That of a
// run which failed has no level.
func (o *Options) coursesOf(runs int, series func(run int) []float64, resolution float64) []course {
	low, high := math.Inf(1), math.Inf(-1)
	for run := range runs {
		if y := series(run); !math.IsNaN(y[0]) {
			low, high = min(low, floats.Min(y)), max(high, floats.Max(y))
		}
	}
	readings := make([]reading, runs)
	parallel.Each(runs, 256, func(_, lo, hi int) {
		for run := lo; run < hi; run++ {
			r, y := &readings[run], series(run)
			if r.y, r.level, r.period = y, y[0], math.NaN(); !math.IsNaN(y[0]) {
				// A solver's error is small beside the run, or else beside all runs.
				floor := max(1e-3*min(floats.Norm(y, math.Inf(1)), high-low), 1e-9*min(high-low, 1), resolution)
				r.course = courseOf(y, floor)
				if r.flat = r.amplitude <= floor; r.motion >= cycles && !o.Stochastic {
					r.repeat = repeatOf(y, r.period, floor)
				}
			}
		}
	})
	if o.Stochastic || o.MayBeStochastic && !showNoNoise(readings) {
		return lists.Map(readings, reading.withNoise)
	}
	courses, all := make([]course, runs), cadenceOf(readings)
	parallel.Each(runs, 256, func(_, lo, hi int) {
		for run := lo; run < hi; run++ {
			courses[run] = readings[run].withoutNoise(all)
		}
	})
	return courses
}
