package weighted

import (
	"math"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gamut-sim/gamut/pkg/job"
)

// Estimate is a probability with its 95% interval.
type Estimate = job.Probability

// Probability returns the share of the weight that lies on hits.
func Probability(weights []float64, hit func(run int) bool) Estimate {
	var t Tally
	for run, weight := range weights {
		t.Add(weight, hit(run))
	}
	return t.Estimate()
}

// Sum describes the weights of some runs. The zero value has none.
type Sum struct {
	Runs                    int
	Total, Squares, Largest float64
}

// Add counts one more run, unless it has no weight.
func (s *Sum) Add(weight float64) {
	if weight > 0 {
		*s = s.Plus(Sum{1, weight, weight * weight, weight})
	}
}

// Plus returns the sum of both sets of runs.
func (s Sum) Plus(t Sum) Sum {
	return Sum{s.Runs + t.Runs, s.Total + t.Total, s.Squares + t.Squares, max(s.Largest, t.Largest)}
}

// Effective returns how many runs of equal weight would tell as much (Kish 1965).
func (s Sum) Effective() float64 {
	if s.Squares == 0 {
		return 0
	}
	return s.Total * s.Total / s.Squares
}

// Tally gathers runs for an estimate. Given only the runs that meet some other
// condition, it estimates a conditional probability. The zero value is empty.
type Tally struct{ Hits, Misses Sum }

// Add counts a run.
func (t *Tally) Add(weight float64, hit bool) {
	if hit {
		t.Hits.Add(weight)
	} else {
		t.Misses.Add(weight)
	}
}

// tooFew reports whether the runs cannot show how heavy a further one could be.
// Ten of equal weight can. The more a few outweigh the rest, the likelier it is
// that still heavier ones were missed, and the more it takes.
func (s Sum) tooFew() bool {
	effective := s.Effective()
	return effective == 0 || effective < 9.5+3*math.Log(float64(s.Runs)/effective)
}

// tail is the chance that is left beyond each end of an interval.
const tail = 0.025

// Estimate returns the hits' share of the weight. Each end of its interval is a
// quantile of the beta distribution with the estimate's mean and variance, had
// one more run fallen on that side (Fay and Feuer 1997; Tiwari, Clegg and Zou
// 2006). With equal weights that is Clopper and Pearson's interval.
//
// The extra run is as heavy as the heaviest on its side. If that side has too
// few runs to go by, it is as heavy as any, which gives a bound like that of
// plain sampling.
func (t Tally) Estimate() Estimate {
	hits, misses := t.Hits, t.Misses
	e := Estimate{Upper: 1, Hits: hits.Runs, EffectiveHits: hits.Effective(), Rough: hits.tooFew()}
	withAnother := func(s Sum) Sum {
		if s.tooFew() {
			s.Add(max(hits.Largest, misses.Largest))
		} else {
			s.Add(s.Largest)
		}
		return s
	}
	if hits.Runs > 0 {
		e.Value = hits.Total / (hits.Total + misses.Total)
		e.Lower = min(shareQuantile(hits, withAnother(misses), tail), e.Value)
	}
	if misses.Runs > 0 {
		e.Upper = max(shareQuantile(withAnother(hits), misses, 1-tail), e.Value)
	}
	return e
}

// shareQuantile returns a quantile of part/(part + rest).
func shareQuantile(part, rest Sum, level float64) float64 {
	if part.Total > rest.Total {
		return 1 - shareQuantile(rest, part, 1-level)
	}
	share := part.Total / (part.Total + rest.Total)
	// The delta method gives the variance, and so the beta's first shape.
	shape := 1 / ((1 - share) * (1/part.Effective() + 1/rest.Effective()))
	if math.IsNaN(shape) || shape == 0 { // the weights' squares underflowed
		return share
	}
	const gammaBelow = 1e-5 // where the beta's own inverse loses its digits
	if share < gammaBelow && shape/share > 1/gammaBelow {
		return gammaQuantile(level, share, shape)
	}
	return mathext.InvRegIncBeta(shape, shape*(1-share)/share, level)
}

// CountInterval returns the 95% interval of a sum of weights that are not scaled to
// add up to 1 (Fay and Feuer 1997). Its upper end allows for one more, of a given weight.
func CountInterval(sum, variance, another float64) (lower, upper float64) {
	end := func(level, mean, sd float64) float64 { return gammaQuantile(level, mean, (mean/sd)*(mean/sd)) }
	sd := math.Sqrt(variance)
	return end(tail, sum, sd), end(1-tail, sum+another, math.Hypot(sd, another))
}

func gammaQuantile(level, mean, shape float64) float64 {
	const normal = 1e4 // a shape at which the gamma distribution is as good as that
	if shape < normal {
		return mean / shape * mathext.GammaIncRegInv(shape, level)
	}
	return mean * (1 + distuv.UnitNormal.Quantile(level)/math.Sqrt(shape))
}
