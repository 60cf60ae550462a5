package chart

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/numeric"
)

// Axis is one side of a panel.
type Axis struct {
	Label    string
	Min, Max float64
	// Scale is linear if it is nil.
	Scale Scale
	// Whole keeps ticks to whole numbers, and Percent writes them as shares.
	Whole, Percent bool
	// Longitude writes the degrees past 180 as those west of Greenwich.
	Longitude bool
	// Names labels the values 0, 1, 2 and so on, in place of numbers.
	Names []string
}

// A Scale transforms an axis, to give room to values that would crowd together.
type Scale interface {
	transform(x float64) float64
	invert(y float64) float64
	// ticks returns every stride-th of its natural ticks, which may lie
	// beyond lo and hi.
	ticks(lo, hi float64, stride int) []tick
	String() string
}

// Log gives each order of magnitude the same room.
type Log struct{}

func (Log) transform(x float64) float64 { return math.Log(max(x, 0)) }
func (Log) invert(y float64) float64    { return math.Exp(y) }
func (Log) String() string              { return "log scale" }

// logit is a log scale towards both ends of a range.
type logit struct{ lo, hi float64 }

func (s logit) transform(x float64) float64 { return math.Log(max(x-s.lo, 0) / max(s.hi-x, 0)) }
func (s logit) invert(y float64) float64    { return s.lo + (s.hi-s.lo)/(1+math.Exp(-y)) }
func (logit) String() string                { return "logit scale" }

// signedLog is linear within 10^power of zero, and a log scale on either side.
type signedLog struct{ power int }

func (s signedLog) transform(x float64) float64 { return math.Asinh(2 * x / math.Pow10(s.power)) }
func (s signedLog) invert(y float64) float64    { return math.Sinh(y) / 2 * math.Pow10(s.power) }
func (signedLog) String() string                { return "signed log scale" }

// Over returns a, with its range set to hold every finite value that its scale
// can show.
func (a Axis) Over(values ...[]float64) Axis {
	a.Min, a.Max = math.Inf(1), math.Inf(-1)
	for _, column := range values {
		for _, x := range column {
			if numeric.Finite(x) && (x > 0 || a.Scale != Log{}) {
				a.Min, a.Max = min(a.Min, x), max(a.Max, x)
			}
		}
	}
	return a.opened()
}

// opened gives some width to a range that has none beyond rounding.
func (a Axis) opened() Axis {
	switch size := math.Abs(a.Min); {
	case a.Min > a.Max:
		a.Min, a.Max, a.Scale = 0, 1, nil
	case a.Max-a.Min > 1e-12*size+1e-300:
	case a.Scale == Log{}:
		a.Min, a.Max = max(a.Min/2, math.SmallestNonzeroFloat64), min(a.Max*2, math.MaxFloat64)
	case size < 1e-300 || a.Whole && size < 1e9:
		a.Min, a.Max = a.Min-1, a.Max+1
	default:
		a.Min, a.Max = max(a.Min-size/10, -math.MaxFloat64), min(a.Max+size/10, math.MaxFloat64)
	}
	return a
}

// Padded returns a with a little room at both ends, for marks that lie there.
func (a Axis) Padded() Axis {
	const room = 0.04
	if lo, hi := a.At(-room), a.At(1+room); numeric.Finite(lo) && numeric.Finite(hi) && (lo > 0 || a.Scale != Log{}) {
		a.Min, a.Max = lo, hi
	}
	return a
}

// Named returns an axis with a place for each name.
func Named(label string, names []string) Axis {
	return Axis{Label: label, Min: -0.5, Max: float64(len(names)) - 0.5, Names: names}
}

// Placer returns the function that says how far along the axis a value lies:
// 0 at Min and 1 at Max.
func (a Axis) Placer() func(x float64) float64 {
	transform := func(x float64) float64 { return x / 2 } // so that no difference overflows
	if a.Scale != nil {
		transform = a.Scale.transform
	}
	lo := transform(a.Min)
	span := transform(a.Max) - lo
	return func(x float64) float64 { return (transform(x) - lo) / span }
}

// At is the inverse of the function that [Axis.Placer] returns.
func (a Axis) At(place float64) float64 {
	if a.Scale == nil {
		return a.Min*(1-place) + a.Max*place
	}
	return a.Scale.invert(a.Scale.transform(a.Min)*(1-place) + a.Scale.transform(a.Max)*place)
}

func (a Axis) title() string {
	if a.Scale == nil || a.Label == "" {
		return a.Label
	}
	return a.Label + " (" + a.Scale.String() + ")"
}

func (a Axis) equal(b Axis) bool {
	return a.Label == b.Label && a.Min == b.Min && a.Max == b.Max && a.Scale == b.Scale && slices.Equal(a.Names, b.Names)
}

// fittedValues is how many values are enough to choose a scale by.
const fittedValues = 2000

func sortedSample(values []float64) []float64 {
	var sample []float64
	for i := 0; i < len(values); i += (len(values)+fittedValues-1)/fittedValues | 1 {
		if numeric.Finite(values[i]) {
			sample = append(sample, values[i])
		}
	}
	slices.Sort(sample)
	return sample
}

// Fitted returns a with round ends, or its range on a log or signed log scale if
// that spreads the values far more evenly, as it does those with a heavy tail.
func (a Axis) Fitted(values []float64) Axis {
	const leastGain = 2.5
	sample := sortedSample(values)
	if a.Scale != nil || a.Names != nil || len(sample) == 0 {
		return a
	}
	scaled := a
	if a.Min > 0 {
		scaled.Scale = Log{}
	} else {
		var sizes []float64
		for _, x := range sample {
			if x != 0 {
				sizes = append(sizes, math.Abs(x))
			}
		}
		if len(sizes) == 0 {
			return a
		}
		slices.Sort(sizes)
		scaled.Scale = signedLog{max(int(math.Floor(math.Log10(sizes[len(sizes)/4]))), -300)}
	}
	if scaled.perplexity(sample) > leastGain*a.perplexity(sample) {
		return scaled
	}
	return a.withRoundEnds()
}

// withRoundEnds moves each end out to a round number, if one is near, so that
// values from 0.01 to 0.99 get ticks at 0 and 1.
func (a Axis) withRoundEnds() Axis {
	span := a.Max - a.Min
	if a.Whole || !numeric.Finite(span) {
		return a
	}
	step := math.Pow10(int(math.Floor(math.Log10(span))))
	if lo := math.Floor(a.Min/step) * step; a.Min-lo < span/20 {
		a.Min = min(a.Min, lo)
	}
	if hi := math.Ceil(a.Max/step) * step; hi-a.Max < span/20 {
		a.Max = max(a.Max, hi)
	}
	return a
}

// FittedWithin is [Axis.Fitted] for values that a's ends bound, and that may
// crowd against either. A transformed axis stops short of an end that it cannot reach,
// and leaves the last few values beyond it.
func (a Axis) FittedWithin(values []float64) Axis {
	const leastGain, leastLogitGain = 1.5, 1.2
	sample := sortedSample(values)
	if a.Scale != nil || len(sample) == 0 {
		return a
	}
	span, outliers := a.Max-a.Min, len(sample)/70
	low := min(max(sample[outliers], a.Min+1e-12*span), a.Min+span/50)
	high := max(min(sample[len(sample)-1-outliers], a.Max-1e-12*span), a.Max-span/50)
	logged, both := a, a
	logged.Scale, logged.Min = Log{}, max(a.Min, math.Pow10(int(math.Floor(math.Log10(low)))))
	both.Scale, both.Min, both.Max = logit{a.Min, a.Max}, low, high

	best, bar := a, leastGain*a.perplexity(sample)
	if a.Min >= 0 && logged.perplexity(sample) > bar {
		best, bar = logged, leastLogitGain*logged.perplexity(sample)
	}
	if low > a.Min && high < a.Max && both.perplexity(sample) > bar {
		best = both
	}
	if a.Min < 0 && a.Max > 0 && best.Scale == nil {
		if scaled := a.Fitted(values); scaled.Scale != nil {
			return scaled
		}
	}
	return best
}

// perplexity returns how many of the axis' cells the values fill evenly: the
// exponential of their histogram's entropy.
func (a Axis) perplexity(values []float64) float64 {
	var shares [32]float64
	place := a.Placer()
	for _, x := range values {
		shares[int(clamp(place(x))*(float64(len(shares))-0.5))] += 1 / float64(len(values))
	}
	return math.Exp(stat.Entropy(shares[:]))
}

// clamp brings a place on to the axis, and NaN to its start.
func clamp(place float64) float64 {
	if place > 0 {
		return min(place, 1)
	}
	return 0
}
