package behaviour

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/gamut-sim/gamut/internal/choose"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// recurrence compares the last third of a series with its past. It is for a period
// that is no whole number of points, as a flow's is, so that no point repeats.
type recurrence struct {
	y     []float64
	times []int
	// lags are those of about a period or more at which it matches best, from the best.
	lags []int
}

func newRecurrence(y []float64, rhythm float64) recurrence {
	const mostTimes, mostLags = 128, 8
	n, r := len(y), recurrence{y: y}
	r.times = lists.Map(lists.Sample(n/3, mostTimes), func(i int) int { return n - n/3 + i })
	var distances []float64
	shortest := max(2, int(0.75*rhythm)) // any smooth series can be told from its last few points
	for lag := shortest; lag <= longestLag(y, rhythm); lag++ {
		var sum float64
		for _, t := range r.times {
			sum += math.Abs(y[t] - y[t-lag])
		}
		distances = append(distances, sum)
	}
	for _, i := range choose.Sort(distances)[:min(mostLags, len(distances), len(r.times)/4)] {
		r.lags = append(r.lags, shortest+i)
	}
	return r
}

// unpredicted returns the share of the best lag's mismatch that a linear prediction from
// all the lags leaves. On a cycle they are points of nearly the same phase, between which
// it can interpolate, so next to nothing is left. Chaos keeps about half, however narrow its bands.
//
// An error within rounding, which is a share of the usual spread, counts as none.
func (r recurrence) unpredicted(rounding float64) float64 {
	steps, mismatches := rows.New(len(r.times), len(r.lags)), make([]float64, len(r.times))
	for i, t := range r.times {
		base, row := r.y[t-r.lags[0]], steps.Row(i)
		mismatches[i], row[0] = r.y[t]-base, 1 // a constant takes up any drift
		for j := 1; j < len(row); j++ {
			row[j] = r.y[t-r.lags[j]] - base
		}
	}
	left := quantile(robustErrors(steps, mismatches, 4), 0.5)
	if left <= rounding*interquartileRange(lists.Pick(r.y, r.times)) {
		return 0
	}
	return left / quantile(lists.Map(mismatches, math.Abs), 0.5)
}

// robustErrors returns the sizes of the residuals of a regression of y on x, by least squares
// with Cauchy weights. No fit can follow a spike that the points barely catch.
func robustErrors(x rows.Matrix, y []float64, rounds int) []float64 {
	const ridge = 1e-10
	errs, k := lists.Map(y, math.Abs), x.Cols
	gram, moments := make([]float64, k*k), make([]float64, k)
	for range rounds {
		clear(gram)
		clear(moments)
		usual := quantile(errs, 0.5)
		for i, e := range errs {
			row, weight := x.Row(i), 1/(1+e/usual*e/usual)
			for a, v := range row {
				moments[a] += weight * v * y[i]
				for b := a; b < k; b++ {
					gram[a*k+b] += weight * v * row[b]
				}
			}
		}
		for a := range k {
			gram[a*k+a] *= 1 + ridge
		}
		factor, ok := lapack64.Potrf(blas64.Symmetric{Uplo: blas.Upper, N: k, Stride: k, Data: gram})
		if !ok {
			break
		}
		lapack64.Potrs(factor, blas64.General{Rows: k, Cols: 1, Stride: 1, Data: moments})
		for i := range errs {
			errs[i] = math.Abs(y[i] - floats.Dot(x.Row(i), moments))
		}
	}
	return errs
}

func quantile(values []float64, share float64) float64 {
	return choose.Ranked(values, int(share*float64(len(values))))
}

func interquartileRange(values []float64) float64 {
	return quantile(values, 0.75) - quantile(values, 0.25)
}

// bestReturn returns the best lag, with the fraction of a point that improves it.
func (r recurrence) bestReturn() float64 {
	lag := r.lags[0]
	var along, steepness float64
	for _, t := range r.times {
		slope := (r.y[t-lag+1] - r.y[t-lag-1]) / 2
		along, steepness = along+slope*(r.y[t]-r.y[t-lag]), steepness+slope*slope
	}
	if !(math.Abs(along) < steepness) {
		return float64(lag)
	}
	return float64(lag) - along/steepness
}

// period returns the least multiple of a cycle's rhythm at which it folds about as
// smoothly as at any, or is closing in on doing so.
func (r recurrence) period(rhythm float64) float64 {
	const (
		mostBeats, asSmooth = 16, 3
		// On the border of a doubling, its size falls by a tenth in an eighth of the series.
		dying = 1.15
	)
	best, gap := r.bestReturn(), len(r.y)/8
	beat, fine := best/max(math.Round(best/rhythm), 1), 1e-4*extent(r.y[r.times[0]:])
	var errs []float64
	for k := range max(min(int(float64(len(r.y))/4/beat), mostBeats), 1) {
		if errs = append(errs, foldError(r.y, r.times, float64(k+1)*beat)); errs[k] <= fine {
			break
		}
	}
	smoothest := floats.MinIdx(errs)
	for k, now := range errs {
		period := float64(k+1) * beat
		if (smoothest+1)%(k+1) != 0 {
			continue
		} else if now <= asSmooth*errs[smoothest]+fine {
			return period
		}
		earlier := func(by int) float64 {
			return foldError(r.y, lists.Map(r.times, func(t int) int { return t - by }), period)
		}
		if before := earlier(gap); before > dying*now && earlier(2*gap) > dying*before {
			return period
		}
	}
	return beat
}

// foldError orders some points of a series by their phase in a period, and returns how far
// they lie from the cubic through their neighbours: the upper quartile, as spikes spoil the rest.
// What a slight error in the period explains is left out.
func foldError(y []float64, times []int, period float64) float64 {
	n := len(times)
	phases := lists.Map(times, func(t int) float64 { return float64(t)/period - math.Floor(float64(t)/period) })
	times = lists.Pick(times, choose.Sort(phases))
	errs, creeps := make([]float64, n), rows.New(n, 1)
	for i, t := range times {
		var (
			offsets [4]float64
			near    [4]int
		)
		for a, step := range [4]int{-2, -1, 1, 2} {
			j := (i + step + n) % n
			// Phases that tie are moved apart, and those beyond an end go round.
			offsets[a], near[a] = phases[j]-phases[i]+1e-9*float64(step)+float64((i+step-j)/n), times[j]
		}
		guess, size, later := 0.0, 1.0, 0.0
		for a, offset := range offsets {
			above, below := 1.0, 1.0
			for b, other := range offsets {
				if b != a {
					above, below = above*other, below*(other-offset)
				}
			}
			weight := above / below
			guess, size, later = guess+weight*y[near[a]], size+weight*weight, later+weight*float64(near[a]-t)
		}
		slope := (y[near[3]] - y[near[0]]) / (offsets[3] - offsets[0])
		errs[i], creeps.Data[i] = (guess-y[t])/math.Sqrt(size), slope*later/math.Sqrt(size)
	}
	return quantile(robustErrors(creeps, errs, 2), 0.75)
}
