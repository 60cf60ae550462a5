package emulator

import (
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
)

// optimism is the ratio of the squared error on fresh runs to that on the n
// observations to which p hyperparameters were fitted, as in Akaike's final
// prediction error.
func optimism(p float64, n int) float64 {
	return (float64(n) + p) / max(float64(n)-p, 1)
}

// allowance brings the mean coverage on the tests' training functions to 95%.
const allowance = 1.25

// calibrate scales predictions by how they fared on the runs left out. With z
// those runs' standardised residuals, the scale is the larger of their root mean
// square and what brings 95% of them inside, times the optimism and an allowance
// for its own sampling error. As that scale rests on the places left out, so do
// the degrees of freedom.
func calibrate(fit Fit, r *Runs) Spread {
	spread := Spread{Degrees: priorDegrees + float64(len(r.sites)-1), Calibration: 1}
	if r.constant() {
		spread.Calibration = 0
	}
	if r.constant() || len(fit.HeldOut) == 0 {
		return spread
	}
	z := make([]float64, len(fit.HeldOut))
	for i, h := range fit.HeldOut {
		z[i] = math.Abs(h.Residual) / math.Sqrt(h.Variance)
	}
	slices.Sort(z)
	n := float64(len(z))
	typical := math.Sqrt((priorDegrees + simd.Dot(z, z)) / (priorDegrees + n))
	tail := z[int(math.Ceil(Level*n))-1] / spread.halfWidth()
	spread.Calibration = max(typical, tail) * optimism(fit.Effective, r.count()) * (1 + allowance/math.Sqrt(n))
	return spread
}
