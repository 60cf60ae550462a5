package behaviour

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Chaos in narrow bands is as like itself a period later as a cycle is, so
// autocorrelation cannot tell them apart. These tests do, on series without noise.

// mostPeriods bounds the lags that are tried, and with them the cost of a long series.
const mostPeriods = 64

// repeats reports whether a series ends as it went some lag before, to within some amount.
func repeats(y []float64, period, within float64) bool {
	n := len(y)
	for lag := shortestLag(period); lag <= min(2*n/5, int(mostPeriods*period)); lag++ {
		end := max(lag/2, n/8, 4)
		if math.Abs(y[n-1]-y[n-1-lag]) <= within && floats.Distance(y[n-end:], y[n-end-lag:n-lag], math.Inf(1)) <= within {
			return true
		}
	}
	return false
}

// returnsSmoothly reports whether, at some lag, y[t], y[t+lag], y[t+2·lag]… close
// in on a limit or seldom turn back. A cycle does that if it is still converging,
// and if its period is no whole number of points, for its phase then creeps. Chaos
// turns back about two times in three, at every lag.
func returnsSmoothly(y []float64, period, floor float64) bool {
	const mostTurns = 0.2
	n := len(y)
	for lag := shortestLag(period); lag <= min(n/3, int(mostPeriods*period)); lag++ {
		turns, widens := 0, false
		for t := lag; t < n-lag; t++ {
			before, after := y[t]-y[t-lag], y[t+lag]-y[t]
			if before*after < 0 && min(math.Abs(before), math.Abs(after)) > floor/10 {
				turns++
			}
			widens = widens || math.Abs(after) > max(math.Abs(before), floor)
		}
		if !widens || float64(turns) <= mostTurns*float64(n-2*lag) {
			return true
		}
	}
	return false
}

// shortestLag is about a period: at shorter lags any smooth series seldom turns back.
func shortestLag(period float64) int { return max(2, int(0.75*period)) }

// showNoNoise reports whether enough series hold a level or repeat exactly to
// rule out noise. Those that die out do so with noise too.
func showNoNoise(courses []course) bool {
	var alive, exact int
	for _, c := range courses {
		if c.motion != diesOut {
			if alive++; c.exact {
				exact++
			}
		}
	}
	return 10*exact >= alive
}
