package emulator

import "math"

// warp bends a coordinate u in [0,1], keeping both ends in place:
//
//	w(u) = ln(1 + (e^κ − 1)·u)/κ
//
// It is the identity at κ = 0. For κ > 0 it is the log scale of a range whose
// ends differ by a factor of e^κ, and for κ < 0 its mirror image. Beyond [0,1]
// it goes on as a straight line.
type warp float64

// at returns w(u) and its slope in u.
func (k warp) at(u float64) (w, slope float64) { return k.given(math.Expm1(float64(k)), u) }

// given is [warp.at] for a caller that has growth = e^κ − 1 at hand.
func (k warp) given(growth, u float64) (w, slope float64) {
	if k == 0 {
		return u, 1
	}
	inside := min(max(u, 0), 1)
	slope = growth / (float64(k) * (1 + growth*inside))
	return math.Log1p(growth*inside)/float64(k) + slope*(u-inside), slope
}

// change returns the derivatives in κ of w(u) and of the logarithm of its slope.
func (k warp) change(u float64) (ofWarp, ofLogSlope float64) {
	inside, kappa := min(max(u, 0), 1), float64(k)
	if math.Abs(kappa) < 1e-6 { // the limits, where the quotients lose their digits
		ofWarp, ofLogSlope = inside*(1-inside)/2, 0.5-inside
	} else {
		growth := math.Expm1(kappa)
		share := (1 + growth) * inside / (1 + growth*inside)
		ofWarp = (share - math.Log1p(growth*inside)/kappa) / kappa
		ofLogSlope = (1+growth)/growth - 1/kappa - share
	}
	if u != inside {
		_, slope := k.at(u)
		ofWarp += slope * ofLogSlope * (u - inside)
	}
	return ofWarp, ofLogSlope
}

// Ripple stretches some parts of a coordinate and shrinks others. It is the maps
//
//	w ← w + aₖ·sin(kπw)/(kπ),   k = 1, 2, …
//
// in turn. Each keeps 0 and 1 in place, and rises while |aₖ| < 1.
type Ripple struct {
	Coordinate int                  `json:"coordinate"`
	Amplitudes [rippleTerms]float64 `json:"amplitudes"`
}

const rippleTerms = 4

// at returns the ripple of w, and its slope in w.
func (r Ripple) at(w float64) (rippled, slope float64) {
	slope = 1
	for k, amplitude := range r.Amplitudes {
		frequency := float64(k+1) * math.Pi
		sin, cos := math.Sincos(frequency * w)
		w, slope = w+amplitude*sin/frequency, slope*(1+amplitude*cos)
	}
	return w, slope
}
