package emulator

import (
	"math"
	"slices"
)

// Transform names the scale on which an output is fitted.
type Transform string

// The transforms. With none named, cross-validation chooses.
const (
	Identity Transform = "none"
	Log      Transform = "log"
)

// apply returns the transform of y, and its slope in y.
func (t Transform) apply(y float64) (z, slope float64) {
	if t == Log {
		return math.Log(y), 1 / y
	}
	return y, 1
}

// invert returns the y whose transform is z, and its slope in z.
func (t Transform) invert(z float64) (y, slope float64) {
	if t == Log {
		y = math.Exp(min(z, largestLog))
		return y, y
	}
	return z, 1
}

// largestLog keeps the square of a far extrapolation finite.
const largestLog = 345

// Allows reports whether every value of an output has a transform.
func (t Transform) Allows(o Output) bool {
	if t != Log {
		return true
	}
	return !slices.ContainsFunc(o.Values, func(y float64) bool { return y <= 0 })
}

// transforms returns those to try on an output.
func (options Options) transforms(o Output) []Transform {
	named, given, values := options.Transforms[o.Name], options.Kernel, known(o.Values)
	switch {
	case !Log.Allows(o):
	case named != "":
		return []Transform{named}
	case given.Variance != nil || given.Nugget != nil && *given.Nugget > 0 || given.TrendCovariance != nil || given.Theta != nil:
		// What is given describes the output on its own scale.
	case o.Gradients.Rows > 0 && o.hasSlopesAlone():
		// The derivative of a logarithm is unknown without its value.
	case len(values) > fewestToCompare && slices.Max(values) > 2*slices.Min(values):
		// Over a narrower range the logarithm is nearly a straight line.
		return []Transform{Identity, Log}
	}
	return []Transform{Identity}
}

// value returns a standardised value in the user's units, and the slope of that map.
func (r *Runs) value(standardised float64) (y, slope float64) {
	y, slope = r.Transform.invert(r.Centre + r.Scale*standardised)
	return y, slope * r.Scale
}

// expected is [Runs.value] for the mean of a value with normal noise of some variance.
func (r *Runs) expected(standardised, noise float64) (y, slope float64) {
	return r.value(standardised + r.offset(noise))
}

// offset returns how far noise of some variance moves the mean from the median, on the standardised scale.
func (r *Runs) offset(noise float64) float64 {
	if r.Transform == Log {
		return r.Scale * noise / 2
	}
	return 0
}
