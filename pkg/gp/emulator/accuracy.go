package emulator

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/pkg/rows"
)

// accuracy is what is known of the error of a process over its region. All but
// sd is in units of the output's standard deviation.
type accuracy struct {
	sd float64
	// leftOut is the root mean square error of the runs left out, and stated that
	// with what they cannot test: the gaps, and points further from the runs than they are.
	leftOut, stated float64
	// fresh is the square of the stated error times the optimism, and missed is
	// the part of that which is not noise.
	fresh, missed float64
	// residuals is how many normal residuals would say as much as those left out.
	residuals float64
	// informative is set if the process beats the plain mean by more than chance.
	informative bool
}

// assess returns the accuracy of a process over some coordinates of its region.
func (p *Process) assess(fit Fit, variances uncalibrated, probes rows.Matrix) accuracy {
	// Fits to pure noise gain less deviance than this over the mean, 99 times in 100.
	const chance = 15
	held, weights := fit.HeldOut, fit.HeldOut.weights()
	if len(held) == 0 {
		return accuracy{sd: p.Scale}
	}
	var a accuracy
	folds := floats.Sum(weights)
	a.sd, a.leftOut = p.leftOutError(fit)
	inGaps := 0.0
	for i := range probes.Rows {
		inGaps += p.gapVariance(probes.Row(i)) / float64(probes.Rows)
	}
	squared, perVariance := a.leftOut*a.leftOut, 1/stat.Mean(variances.leftOut, weights)
	a.stated = math.Sqrt(max(squared*variances.region*perVariance, squared, fit.OffGrid.SquaredError) + inGaps)
	inflation := optimism(fit.Effective, p.count())
	a.fresh = a.stated * a.stated * inflation
	a.missed = max(squared*variances.region*perVariance, fit.OffGrid.SquaredError)*inflation*max(1-stat.Mean(fit.noises(probes), nil)/variances.region, 0) + inGaps
	a.informative = -folds*math.Log(squared*inflation) > chance
	_, residuals, _ := p.residuals(fit)
	a.residuals = max(1, folds*min(3*square(squared)/cmp.Or(stat.MomentAbout(4, residuals, 0, weights), 1), 1))
	return a
}
