package behaviour

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/lists"
)

// With noise a rhythm makes a cycle. Without, it does not: chaos in narrow bands keeps
// one too, and so does a long cycle within its period.

// reading is a series with what a first look at it shows.
type reading struct {
	course
	y []float64
	// flat is set if its second half does not move.
	flat   bool
	repeat repeat
}

// The most that the past may leave unpredicted of a cycle. A map's cycles seldom need
// that test, and its weak chaos may shadow a cycle for long, so there it is strict.
const mostUnpredicted, mostUnpredictedOfMap = 0.1, 0.003

// showNoNoise reports whether enough series hold a level, repeat or follow from their
// past exactly to rule out noise. Those that die out do so with noise too.
func showNoNoise(readings []reading) bool {
	const mostRead = 500
	var alive, exact int
	for _, r := range lists.Pick(readings, lists.Sample(len(readings), mostRead)) {
		if r.motion != diesOut {
			if alive++; r.flat || r.repeat.exact || r.periods() >= leastPeriods && newRecurrence(r.y, r.period).unpredicted(roundingOfFlow) < mostUnpredictedOfMap {
				exact++
			}
		}
	}
	return 10*exact >= alive
}

// cadence is what all of a model's cycles show of it.
type cadence struct {
	// likeMap is set if many repeat exactly, as those of a map or a forced flow do.
	likeMap bool
	// whole is set if some repeat within three points. A flow's would be read
	// more finely, so a long cycle that folds smoothly at a fraction does so by chance.
	whole bool
}

func cadenceOf(readings []reading) cadence {
	var cycling, exact, brief int
	for _, r := range readings {
		if r.motion != cycles {
			continue
		}
		if cycling++; r.repeat.exact {
			if exact++; r.repeat.lag <= 3 {
				brief++
			}
		}
	}
	return cadence{likeMap: 5*exact >= cycling, whole: 20*brief > cycling}
}

// period returns that of a series which folds smoothly at some length. If periods are
// whole it is the least whole multiple, unless there is none, as on an invariant circle.
func (c cadence) period(fold float64, y []float64) float64 {
	const slip = 1e-4 // of a point
	for k := 1.0; c.whole && k*fold <= float64(len(y))/2; k++ {
		if whole := math.Round(k * fold); math.Abs(k*fold-whole) < slip {
			return whole
		}
	}
	return fold
}

// A doubled cycle needs the first number of its rhythm's periods to show, and a longer one the second.
const leastPeriods, enoughPeriods = 5, 10

// periods returns how many of its rhythm's the second half holds, or NaN if it has none.
func (r reading) periods() float64 { return float64(len(r.y)/2) / r.period }

// roundingOfFlow is the error, beside a series' usual spread, that a solver or printed digits may add.
const roundingOfFlow = 1e-3

// withoutNoise returns the course of a series that has no noise.
func (r reading) withoutNoise(all cadence) course {
	c, rhythm := r.course, r.period
	c.whole = all.whole
	likeMap := all.likeMap || rhythm == 2
	if r.repeat.exact || r.repeat.lag > 0 && (likeMap || math.IsNaN(rhythm)) {
		c.motion, c.period = cycles, all.period(leastPeriod(r.y, r.repeat.lag, rhythm), r.y)
		return c
	}
	if !(r.periods() >= 2) {
		return c
	}
	past, most, rounding := newRecurrence(r.y, rhythm), mostUnpredicted, roundingOfFlow
	if likeMap {
		most, rounding = mostUnpredictedOfMap, 0
	}
	irregular := past.unpredicted(rounding) > most
	if irregular && r.periods() >= leastPeriods {
		c.motion, c.period = wanders, math.NaN()
	} else if c.period = past.period(rhythm); likeMap && math.Abs(c.period-math.Round(c.period)) < 0.03*c.period {
		c.period = math.Round(c.period)
	} else {
		c.period = all.period(c.period, r.y)
	}
	c.unsettled = c.unsettled || irregular && r.periods() < enoughPeriods
	return c
}

// withNoise returns the course of a series that may have noise. A whole rhythm gives way
// to a multiple of it at which the series matches twice as well.
func (r reading) withNoise() course {
	const longestRhythm, mostBeats = 8, 8
	c, beat := r.course, math.Round(r.period)
	if !(beat <= longestRhythm && math.Abs(r.period-beat) < 0.1) {
		return c
	}
	n, least := len(r.y), math.Inf(1)
	for lag := int(beat); lag <= min(n/4, mostBeats*int(beat)); lag += int(beat) {
		if distance := floats.Distance(r.y[n-n/3:], r.y[n-n/3-lag:n-lag], 2); distance < least/2 && distance+c.amplitude/100 < least {
			if least = distance; lag > int(beat) {
				c.period = float64(lag)
			}
		}
	}
	return c
}
