package gp

import (
	"encoding/json"
	"errors"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/pkg/fault"
)

// The types of kernel. With d the distance along each input:
const (
	// Exponential is exp(−Σ θ·|d|^p).
	Exponential = "exponential"
	// Gaussian is exp(−Σ θ·d²).
	Gaussian = "gaussian"
	// Brownian is the Brownian sheet, Π min(s, t). It has no θ.
	Brownian = "brownian"
	// Matern32 is (1 + a)·exp(−a), with a² = 3·Σ (θ·d)².
	Matern32 = "matern32"
	// Matern52 is (1 + a + a²/3)·exp(−a), with a² = 5·Σ (θ·d)².
	Matern52 = "matern52"
)

var kernelTypes = []string{Exponential, Gaussian, Brownian, Matern32, Matern52}

// KernelSpec describes the covariance of a process,
//
//	cov(y(s), y(t)) = variance·(R(s, t) + f(s)ᵀ·V·f(t))
//
// where R is the correlation named by Type, f holds the terms of the trend and
// V is their prior covariance. Each observation adds Nugget to its own variance.
type KernelSpec struct {
	Type            string          `json:"type,omitempty" enum:"exponential,gaussian,brownian,matern32,matern52" doc:"The form of the correlation."`
	Theta           Theta           `json:"theta,omitempty" doc:"How fast correlation falls with distance: one number, or one for each input."`
	Power           *float64        `json:"power,omitempty" doc:"The exponent of an exponential kernel, above 0 and at most 2. The default is 1."`
	Variance        *float64        `json:"variance,omitempty" doc:"The variance of the process. The default is 1."`
	Nugget          *float64        `json:"nugget,omitempty" doc:"The variance of the noise on each observation. A design has none by default, and an emulator estimates it."`
	Trend           string          `json:"trend,omitempty" enum:"none,constant,linear,quadratic" doc:"A polynomial with unknown coefficients, added to the process."`
	TrendCovariance TrendCovariance `json:"trend_covariance,omitempty" doc:"The prior covariance of the trend's coefficients, in units of variance: a number, a diagonal or a matrix. The default is 1."`
}

// Theta is written as one number or as a list.
type Theta []float64

// UnmarshalJSON reads either form.
func (t *Theta) UnmarshalJSON(data []byte) error {
	var one float64
	if json.Unmarshal(data, &one) == nil {
		*t = Theta{one}
	} else if json.Unmarshal(data, (*[]float64)(t)) != nil {
		return errors.New("must be a number or a list of numbers")
	}
	return nil
}

// MarshalJSON writes a single θ as a number.
func (t Theta) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return json.Marshal(t[0])
	}
	return json.Marshal([]float64(t))
}

// TrendCovariance holds the rows of a matrix. A single row is a diagonal, and
// a single number a multiple of the identity.
type TrendCovariance [][]float64

// UnmarshalJSON reads a number, a list or a list of lists.
func (c *TrendCovariance) UnmarshalJSON(data []byte) error {
	var diagonal Theta
	if diagonal.UnmarshalJSON(data) == nil {
		*c = TrendCovariance{diagonal}
	} else if json.Unmarshal(data, (*[][]float64)(c)) != nil {
		return errors.New("must be a number, a list of numbers or a list of rows")
	}
	return nil
}

// MarshalJSON writes the shortest of the three forms.
func (c TrendCovariance) MarshalJSON() ([]byte, error) {
	if len(c) == 1 {
		return Theta(c[0]).MarshalJSON()
	}
	return json.Marshal([][]float64(c))
}

// Normalise fills in the defaults of a spec whose Type is set.
func (s *KernelSpec) Normalise() {
	if len(s.Theta) == 0 && s.Type != Brownian {
		s.Theta = Theta{1}
	}
	if s.Power == nil && s.Type == Exponential {
		s.Power = new(1.0)
	}
	if s.Variance == nil {
		s.Variance = new(1.0)
	}
	if s.TrendCovariance == nil && s.Trend != "" && s.Trend != NoTrend {
		s.TrendCovariance = TrendCovariance{{1}}
	}
}

// Differentiable reports whether the process has first derivatives.
func (s KernelSpec) Differentiable() bool {
	if s.Type == Exponential {
		return s.Power != nil && *s.Power == 2
	}
	return s.Type != Brownian
}

// CheckDifferentiable returns a fault if the process has no first derivatives.
func (s KernelSpec) CheckDifferentiable() error {
	if s.Differentiable() {
		return nil
	}
	return fault.New("type", "the %s kernel is not differentiable, so it cannot take derivatives; use %s, %s or %s",
		s.Type, Gaussian, Matern52, Matern32)
}

// Check returns the faults of a spec for so many inputs. It lets an empty Type
// pass, which the caller may yet choose.
func (s KernelSpec) Check(inputs int) error {
	var faults fault.List
	if s.Type != "" {
		fault.OneOf(&faults, "type", s.Type, kernelTypes...)
	}
	switch n := len(s.Theta); {
	case n > 0 && s.Type == Brownian:
		faults.Add("theta", "the brownian kernel has no theta")
	case n > 1 && n != inputs:
		faults.Add("theta", "has %d values; give one, or one for each of the %d inputs", n, inputs)
	case slices.ContainsFunc(s.Theta, func(theta float64) bool { return !positive(theta*theta) || theta < 0 }):
		faults.Add("theta", "must be above 0, and finite")
	}
	switch {
	case s.Power == nil:
	case s.Type != Exponential:
		faults.Add("power", "only the exponential kernel has a power")
	case !(*s.Power > 0 && *s.Power <= 2):
		faults.Add("power", "must be above 0 and at most 2, or the kernel is no covariance")
	}
	if s.Variance != nil && !positive(*s.Variance) {
		faults.Add("variance", "must be above 0, and finite")
	}
	if s.Nugget != nil && *s.Nugget != 0 && !positive(*s.Nugget) {
		faults.Add("nugget", "must be 0 or more, and finite")
	}
	if s.Trend != "" {
		fault.OneOf(&faults, "trend", s.Trend, trendNames...)
	}
	if s.TrendCovariance != nil && (s.Trend == "" || s.Trend == NoTrend) {
		faults.Add("trend_covariance", "needs a trend")
	}
	return faults.Err()
}

func positive(x float64) bool { return x > 0 && !math.IsInf(x, 1) }

// Rates returns the inverse length along each coordinate, for inputs of some
// widths, of a spec that has a θ.
func (s KernelSpec) Rates(widths []int) (rates []float64) {
	for input, width := range widths {
		rate := math.Pow(s.Theta[input%len(s.Theta)], 1/s.ThetaExponent())
		rates = append(rates, slices.Repeat([]float64{rate}, width)...)
	}
	return rates
}

// ThetaExponent returns the p for which θ is an inverse length to the power p.
func (s KernelSpec) ThetaExponent() float64 {
	switch {
	case s.Type == Gaussian:
		return 2
	case s.Power != nil:
		return *s.Power
	}
	return 1
}
