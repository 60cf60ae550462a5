package design

import (
	"math"
	"math/rand/v2"
	"sort"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// The law of an unknown kernel. BenchmarkEmulation measures what it gives.
const (
	// smoothness scales the inverse lengths, and the deviations are those of
	// the logarithms of each input's and of all together.
	smoothness, inputDeviation, sharedDeviation = 0.55, 0.8, 0.5
	// jitter keeps a Gaussian kernel's matrix positive definite.
	jitter = 1e-7
)

// kernelPrior returns a way to draw the kernels that a simulator may turn out to
// have, for a design of so many points over a region. They are Gaussian.
// Inputs matter unequally, by log-normal factors rₖ, and the scale s solves
//
//	Π (1 + s·rₖ) = points,
//
// so that the design could about resolve the process.
func (p Process) kernelPrior(region rows.Matrix, points int) func(*rand.Rand) *gp.Kernel {
	widths, coordinates, first := p.Scaling.Widths(), gp.ByColumn(p.Scaling.Coordinates(region)), 0
	ranges := make([]float64, len(widths)) // of the uniform law with each input's variance
	for k, width := range widths {
		for range width {
			ranges[k] = math.Hypot(ranges[k], math.Sqrt(12*stat.PopVariance(coordinates.Column(first), nil)))
			first++
		}
	}
	return func(rng *rand.Rand) *gp.Kernel {
		const finest = 1e-3
		theta := make(gp.Theta, len(widths))
		for k := range theta {
			theta[k] = math.Exp(inputDeviation * rng.NormFloat64())
		}
		scale := finest * float64(sort.Search(1<<24, func(s int) bool {
			cells := 1.0
			for _, r := range theta {
				cells *= 1 + finest*float64(s)*r
			}
			return cells > float64(max(points, 2))
		}))
		scale *= smoothness * math.Exp(sharedDeviation*rng.NormFloat64())
		for k, r := range theta {
			if theta[k] = scale * scale * r * r; ranges[k] > 1e-9 {
				theta[k] /= ranges[k] * ranges[k]
			}
		}
		kernel, _ := gp.NewKernel(gp.KernelSpec{Type: gp.Gaussian, Theta: theta, Trend: gp.ConstantTrend, Nugget: new(jitter)}, widths) // valid by construction
		return kernel
	}
}
