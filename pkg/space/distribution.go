package space

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// distribution is a continuous distribution, as gonum's distuv has them.
type distribution interface {
	CDF(x float64) float64
	Quantile(p float64) float64
	LogProb(x float64) float64
}

// supported is a distribution with the ends of its support, which may be infinite.
type supported struct {
	distribution
	lower, upper float64
}

// truncated is a distribution given that its value lies from lower to upper.
type truncated struct {
	supported
	// below and mass are the whole distribution's probabilities of lying below
	// that interval, and within it.
	below, mass float64
}

func (d supported) truncate(from, to float64) *truncated {
	whole := truncated{d, 0, 1}
	below := whole.cdf(from)
	return &truncated{supported{d.distribution, max(from, d.lower), min(to, d.upper)}, below, whole.cdf(to) - below}
}

func (t *truncated) cdf(x float64) float64 {
	switch {
	case x <= t.lower:
		return 0
	case x >= t.upper:
		return 1
	}
	return min(max((t.CDF(x)-t.below)/t.mass, 0), 1)
}

// thinnestTail is the least probability that float64 can leave above a quantile.
const thinnestTail = 0x1p-53

// quantile inverts cdf, and stays finite.
func (t *truncated) quantile(u float64) float64 {
	p := min(max(t.below+float64(u*t.mass), thinnestTail), 1-thinnestTail)
	return min(max(t.Quantile(p), t.lower), t.upper)
}

func (t *truncated) logDensity(x float64) float64 {
	if l := t.LogProb(x); !math.IsNaN(l) { // which gonum may give at an end of the support
		return l - math.Log(t.mass)
	}
	return math.Inf(-1)
}

// stretched is the distribution of from + width·X.
type stretched struct {
	of          distribution
	from, width float64
}

func (s stretched) CDF(x float64) float64      { return s.of.CDF((x - s.from) / s.width) }
func (s stretched) Quantile(p float64) float64 { return s.from + float64(s.width*s.of.Quantile(p)) }
func (s stretched) LogProb(x float64) float64 {
	return s.of.LogProb((x-s.from)/s.width) - math.Log(s.width)
}

// histogram spreads the weight of choice k evenly from k − ½ to k + ½. It holds
// the share of the weight below each of those edges.
type histogram []float64

func newHistogram(weights []float64) supported {
	h := make(histogram, len(weights)+1)
	floats.CumSum(h[1:], weights)
	floats.Scale(1/h[len(weights)], h)
	h[len(weights)] = 1
	return supported{h, -0.5, float64(len(weights)) - 0.5}
}

func (h histogram) bar(x float64) int { return min(int(x+0.5), len(h)-2) }

func (h histogram) CDF(x float64) float64 {
	k := h.bar(x)
	return h[k] + float64((x+0.5-float64(k))*(h[k+1]-h[k]))
}

func (h histogram) Quantile(p float64) float64 {
	k, _ := slices.BinarySearch(h[1:], p)
	return float64(k) - 0.5 + (p-h[k])/(h[k+1]-h[k])
}

func (h histogram) LogProb(x float64) float64 { return math.Log(h[h.bar(x)+1] - h[h.bar(x)]) }
