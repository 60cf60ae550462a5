package behaviour

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/lists"
)

// mostPeriods bounds the lags that are tried, and with them the cost of a long series.
const mostPeriods = 64

// longestLag leaves room for two periods, after a fifth of the series for its transient.
// A series without a rhythm is allowed what a short one would be.
func longestLag(y []float64, rhythm float64) int {
	if math.IsNaN(rhythm) {
		rhythm = 4
	}
	return min(2*len(y)/5, int(mostPeriods*rhythm))
}

// repeat is the least whole lag at which a series repeats, exactly or in the limit. It is 0 if there is none.
type repeat struct {
	lag   int
	exact bool
}

// repeatOf looks for a repeat of a stretch in which the series moves by more than floor.
func repeatOf(y []float64, rhythm, floor float64) repeat {
	const exactly, nearly = 1e-5, 0.1 // of that movement
	n := len(y)
	low, high := y[n-1], y[n-1]
	for lag := 2; lag <= longestLag(y, rhythm); lag++ {
		if low, high = min(low, y[n-lag]), max(high, y[n-lag]); high-low <= floor || math.Abs(y[n-1]-y[n-1-lag]) > nearly*(high-low) {
			continue
		}
		end := y[n-max(lag/2, n/16, 7):] // too long to match by chance, even with few values
		mismatch := floats.Distance(end, y[n-len(end)-lag:n-lag], math.Inf(1)) / min(high-low, extent(end))
		if mismatch <= exactly || closesIn(y, lag) && floats.Distance(y[n-lag:], y[n-2*lag:n-lag], math.Inf(1)) <= nearly*(high-low) {
			return repeat{lag, mismatch <= exactly}
		}
	}
	return repeat{}
}

// closesIn reports whether the steps y[t] − y[t−lag] shrink steadily, and fast
// enough to vanish. At a period doubling they alternate and shrink as t^(−1/2),
// and at a tangency they keep their sign and shrink as t^(−2). Any slower, and
// the series is bound for twice the period, or is between two bursts of chaos.
func closesIn(y []float64, lag int) bool {
	const mostDrift = 0.2 // of the multiplier, from one period to the next
	n, apart := len(y), max(len(y)/(12*lag), 1)
	periods := max(2*apart+1, 4)
	if (periods+1)*lag > n {
		return false
	}
	// product multiplies the steps of two periods, which are counted from the end.
	product := func(i, j int) (sum float64) {
		for t := n - lag; t < n; t++ {
			sum += (y[t-i*lag] - y[t-(i+1)*lag]) * (y[t-j*lag] - y[t-(j+1)*lag])
		}
		return sum
	}
	var multiplier float64
	for i := range periods - 1 {
		later, both, earlier := product(i, i), product(i, i+1), product(i+1, i+1)
		if !(later < earlier) || both*both < 0.9*later*earlier || i > 0 && math.Abs(both/earlier-multiplier) > mostDrift {
			return false
		}
		multiplier = both / earlier
	}
	power := 0.5
	if multiplier < 0 {
		power = 2
	}
	// On the border, this grows in proportion to time.
	inverse := func(i int) float64 { return math.Pow(product(i, i), -power/2) }
	return inverse(0)-inverse(apart) > inverse(apart)-inverse(2*apart)
}

// leastPeriod returns the period of a series that repeats at a whole lag and at no lesser
// one. A flow's may be a fraction of that, in lowest terms, as a forced one's often is:
// the one at which it folds most smoothly, if any is smooth.
func leastPeriod(y []float64, lag int, rhythm float64) float64 {
	const smooth = 0.1 // of the usual spread
	if !(rhythm > 2 && float64(lag) > 1.5*rhythm) {
		return float64(lag)
	}
	last, times, period := y[len(y)-lag:], lists.UpTo(lag), float64(lag)
	least := smooth * interquartileRange(last)
	for parts := 1; float64(parts) <= math.Round(float64(lag)/rhythm); parts++ {
		if fraction := float64(lag) / float64(parts); coprime(lag, parts) {
			if rough := foldError(last, times, fraction); rough < least {
				period, least = fraction, rough
			}
		}
	}
	return period
}

func coprime(a, b int) bool {
	for b != 0 {
		a, b = b, a%b
	}
	return a == 1
}
