package emulator

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Covariance is all that fitting decides about a standardised output.
type Covariance struct {
	// Kernel works on the warped coordinates, and has no nugget.
	Kernel gp.KernelSpec `json:"kernel"`
	// Warps holds the κ of each coordinate.
	Warps []float64 `json:"warps"`
	// Ripples follow the warps, and let a length vary along its input.
	Ripples []Ripple `json:"ripples,omitempty"`
	// Embeddings place the labels of choices, which are otherwise equally far apart.
	Embeddings []Embedding `json:"embeddings,omitempty"`
	// Noise holds the variance of the noise on each kind of observation.
	Noise []float64 `json:"noise"`
	// NoiseTrend, if set, holds for each coordinate the coefficients of its
	// [noiseTerms] in the logarithm of a factor on the noise on values.
	NoiseTrend [][2]float64 `json:"noise_trend,omitempty"`
	// Jitter is the share of its own variance that each observation gains, so
	// that rounding leaves the matrix positive definite.
	Jitter float64 `json:"jitter"`
}

// Embedding gives each label of a choice a position in a plane, so that labels
// that act alike can share their runs (Zhang, Tao, Chen and Apley, 2020).
type Embedding struct {
	// First is the coordinate of the first label.
	First     int          `json:"first"`
	Positions [][2]float64 `json:"positions"`
}

// own returns the choice's part of a point's coordinates.
func (e Embedding) own(coordinates []float64) []float64 {
	return coordinates[e.First:][:len(e.Positions)]
}

func (e Embedding) label(coordinates []float64) int { return floats.MaxIdx(e.own(coordinates)) }

// Warp returns the coordinates that the kernel sees.
func (c Covariance) Warp(coordinates rows.Matrix) rows.Matrix {
	warped := coordinates.Clone()
	for j, kappa := range c.Warps {
		k, growth := warp(kappa), math.Expm1(kappa)
		for i := j; i < len(warped.Data) && k != 0; i += warped.Cols {
			warped.Data[i], _ = k.given(growth, warped.Data[i])
		}
	}
	for _, ripple := range c.Ripples {
		for i := ripple.Coordinate; i < len(warped.Data); i += warped.Cols {
			warped.Data[i], _ = ripple.at(warped.Data[i])
		}
	}
	for _, e := range c.Embeddings {
		for i := range warped.Rows {
			own := e.own(warped.Row(i))
			clear(own)
			copy(own, e.Positions[e.label(coordinates.Row(i))][:])
		}
	}
	return warped
}

// along returns [Covariance.Warp] of one coordinate of a number, and its slope.
func (c Covariance) along(coordinate int, u float64) (w, slope float64) {
	w, slope = warp(c.Warps[coordinate]).at(u)
	if at := slices.IndexFunc(c.Ripples, func(r Ripple) bool { return r.Coordinate == coordinate }); at >= 0 {
		rippled, factor := c.Ripples[at].at(w)
		return rippled, slope * factor
	}
	return w, slope
}

// noiseTerms returns the first two Legendre polynomials on [0,1], held level beyond it.
func noiseTerms(u float64) [2]float64 {
	t := 2*min(max(u, 0), 1) - 1
	return [2]float64{t, (3*t*t - 1) / 2}
}

// noiseFactor returns the noise on a value at some coordinates, over Noise[0].
func (c Covariance) noiseFactor(coordinates []float64) float64 {
	if c.NoiseTrend == nil {
		return 1
	}
	sum := 0.0
	for j, coefficients := range c.NoiseTrend {
		terms := noiseTerms(coordinates[j])
		sum += coefficients[0]*terms[0] + coefficients[1]*terms[1]
	}
	return math.Exp(sum)
}

// noiseSlope returns that of the logarithm of the noise along a coordinate, at u.
func (c Covariance) noiseSlope(coordinate int, u float64) float64 {
	if c.NoiseTrend == nil || u < 0 || u > 1 {
		return 0
	}
	return 2*c.NoiseTrend[coordinate][0] + 6*(2*u-1)*c.NoiseTrend[coordinate][1]
}

// noiseAt returns the variance of the noise on a value at some coordinates.
func (c Covariance) noiseAt(coordinates []float64) float64 {
	return c.Noise[0] * c.noiseFactor(coordinates)
}

// noises is [Covariance.noiseAt] for each row.
func (c Covariance) noises(coordinates rows.Matrix) []float64 {
	noises := make([]float64, coordinates.Rows)
	for i := range noises {
		noises[i] = c.noiseAt(coordinates.Row(i))
	}
	return noises
}
