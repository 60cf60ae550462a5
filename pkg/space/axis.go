package space

import (
	"math"
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
)

// axis maps one parameter's unit coordinate to its value and back.
//
// The map is the quantile function of the prior. Without one, it spreads [0,1]
// evenly over [from, to], or over their logarithms. A discrete parameter's
// range is half a step wider at each end and is then rounded, so the end values
// get whole cells. A choice is an integer index.
type axis struct {
	least, most float64 // the smallest and largest value or index
	from, to    float64 // the range, which a prior's tails pass
	span        float64 // to − from, or log to − log from if there is no prior
	prior       *truncated
	log, whole  bool
	labels      []string  // of a choice among labels
	numbers     []float64 // of a choice among numbers
}

func newAxis(least, most float64, log, whole bool) axis {
	a := axis{least: least, most: most, from: least, to: most, log: log, whole: whole}
	if whole {
		a.from, a.to = least-0.5, most+0.5
	}
	a.span = a.distance(a.to)
	return a
}

func (a *axis) fixed() bool { return a.least == a.most }

// distance returns how far x lies above the start of the range, on its scale.
func (a *axis) distance(x float64) float64 {
	if !a.log {
		return x - a.from
	}
	if growth := (x - a.from) / a.from; growth < 1 {
		return math.Log1p(growth)
	}
	return math.Log(x) - math.Log(a.from)
}

// cdf returns the probability below x, before any rounding.
func (a *axis) cdf(x float64) float64 {
	if a.prior != nil {
		return a.prior.cdf(x)
	}
	return a.distance(x) / a.span
}

// cell returns the unit coordinates between which a discrete value lies.
func (a *axis) cell(x float64) (lo, hi float64) {
	if a.numbers != nil {
		x = float64(slices.Index(a.numbers, x))
	}
	return a.cdf(x - 0.5), a.cdf(x + 0.5)
}

// value returns the value at u, clamped to the bounds. It works up from the
// lower end, so a value such as 1e-15 on [0,1] keeps all its digits. The
// conversions forbid a fused multiply-add, which not every processor has.
func (a *axis) value(u float64) float64 {
	var x float64
	switch {
	case u >= 1:
		x = a.to
	case a.prior != nil && u > 0:
		x = a.prior.quantile(u)
	case a.prior != nil:
		x = a.from
	case a.log:
		half := math.Exp(u * a.span / 2) // the whole can overflow
		x = a.from * half * half
	default:
		x = a.from + float64(u*a.span)
	}
	if a.whole {
		x = math.Floor(x + 0.5)
	}
	if x > a.most {
		x = a.most
	} else if x < a.least || math.IsNaN(x) {
		x = a.least
	}
	if a.numbers != nil {
		return a.numbers[int(x)]
	}
	return x
}

// values is value for a register. Lanes outside [0,1) are left undefined.
func (a *axis) values(dst, unit *autodiff.Register) {
	if a.prior != nil || a.log || a.whole || a.from+a.span > a.to {
		for lane, u := range unit {
			dst[lane] = a.value(u)
		}
		return
	}
	from, span := a.from, a.span
	for lane, u := range unit {
		dst[lane] = from + float64(u*span)
	}
}

// unit inverts value. A value outside the range falls outside [0,1].
func (a *axis) unit(x float64) float64 {
	if a.prior != nil && a.numbers == nil && (x < a.least || x > a.most) {
		return a.cdf(x) + (x-min(max(x, a.least), a.most))/a.span
	}
	if a.whole {
		lo, hi := a.cell(x)
		return (lo + hi) / 2
	}
	return a.cdf(x)
}

// holds reports whether the parameter can take the value x.
func (a *axis) holds(x float64) bool {
	if a.numbers != nil {
		return slices.Contains(a.numbers, x)
	}
	return a.least <= x && x <= a.most && (!a.whole || x == math.Floor(x))
}
