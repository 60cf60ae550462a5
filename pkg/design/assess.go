package design

import (
	"context"
	"math"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// GaussianEntropy returns the entropy, in nats, of so many jointly normal
// observations whose covariance has the given log-determinant.
func GaussianEntropy(observations int, logDet float64) float64 {
	return (float64(observations)*math.Log(2*math.Pi*math.E) + logDet) / 2
}

// Posterior is a process once some sites have been observed.
type Posterior struct{ basis *basis }

// Observe conditions c on some sites.
func Observe(ctx context.Context, c Covariance, sites []int) (Posterior, error) {
	b, err := newBasis(ctx, c, sites)
	return Posterior{b}, err
}

// LogDet returns the log-determinant of the observations at the first n sites.
// By the chain rule, a difference of two is that of the sites between, given
// those before.
func (p Posterior) LogDet(n int) float64 { return p.basis.logDet(n) }

// NearlySingular reports whether some observation is so nearly determined by
// the others that rounding blurs the log-determinant.
func (p Posterior) NearlySingular() bool { return p.basis.leastPivot < 1e3*rankTolerance }

// Variances returns the variance of the value at each of some sites, before
// and after the observations.
func (p Posterior) Variances(ctx context.Context, sites []int) (before, after []float64, err error) {
	variance := func(dst []float64, c *conditional) {
		for j, v := range c.own.Row(0) {
			if v > c.floor.At(0, j) {
				dst[j] = v
			}
		}
	}
	if before, err = (&basis{covariance: p.basis.covariance}).scan(ctx, sites, variance); err != nil {
		return nil, nil, err
	}
	after, err = p.basis.scan(ctx, sites, variance)
	return before, after, err
}

// VariancesAt is [Posterior.Variances] at any points, for a posterior of
// [Sites]. They are those of the process itself, without the nugget.
func (p Posterior) VariancesAt(ctx context.Context, points rows.Matrix) (before, after []float64, err error) {
	sites := p.basis.covariance.(*Sites)
	all := sites.Points.Pick(p.basis.sites)
	all.Extend(points)
	order, observed := lists.UpTo(all.Rows), len(p.basis.sites)
	joined := Posterior{&basis{covariance: sites.At(all), sites: order[:observed], lower: p.basis.lower}}
	before, after, err = joined.Variances(ctx, order[observed:])
	for _, variances := range [][]float64{before, after} {
		for j := range variances {
			variances[j] = max(variances[j]-sites.Kernel.Nugget(), 0)
		}
	}
	return before, after, err
}

// Values returns the covariance of the values alone, without their derivatives.
func (s *Sites) Values() *Sites {
	values := *s
	values.Slopes = nil
	return &values
}
