package emulator

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// optimism is the ratio of the squared error on fresh runs to that on the n
// observations to which p hyperparameters were fitted, as in Akaike's final
// prediction error.
func optimism(p float64, n int) float64 {
	return (float64(n) + p) / max(float64(n)-p, 1)
}

// Rival is another kernel's fit to the same runs. Where its mean differs from
// the chosen one's, the runs have not settled the prediction, whatever one
// kernel's variance says. So the variance gains Share times the squared difference.
type Rival struct {
	Covariance
	// Weights holds K⁻¹·y, so that the mean needs no factorisation.
	Weights []float64 `json:"weights"`
	Share   float64   `json:"share"`
}

// Up to mostRivals kernels are compared with the best, and their root mean square
// difference from it counts rivalFactor times. A greater factor brings more
// designs near 95%, and makes the intervals wider on average.
const mostRivals, rivalFactor = 3, 6

// uncalibrated holds the variances of predictions, with what their rivals add:
// that of each run left out, and the mean over the region.
type uncalibrated struct {
	leftOut []float64
	region  float64
}

// calibrate gives the process of the best fit its rivals,
// and scales its predictions by how they fared on the runs left out.
//
// With z the standardised residuals, the scale is their root mean square times
// the optimism. As it rests on the folds, so do the degrees of freedom.
func (p *Process) calibrate(best Fit, rivals []Fit) uncalibrated {
	p.Spread = Spread{Degrees: priorDegrees + float64(len(p.folds)-1), Calibration: 1}
	if p.constant() {
		p.Calibration = 0
	}
	variances, region := best.HeldOut.variances(), best.RegionVariance
	if p.constant() || len(best.HeldOut) == 0 {
		return uncalibrated{variances, region}
	}
	weights := best.HeldOut.weights()
	meanSquare := func() float64 {
		squares := make([]float64, len(variances))
		for i, h := range best.HeldOut {
			squares[i] = h.Residual * h.Residual / variances[i]
		}
		return max(stat.Mean(squares, weights), best.OffGrid.MeanSquare)
	}
	for i, share := range p.shares(best, rivals, meanSquare()) {
		fit := rivals[i]
		if !(share < math.Inf(1)) { // every residual is zero
			continue
		}
		p.Rivals = append(p.Rivals, Rival{fit.Covariance, fit.Weights, share})
		for i, h := range fit.HeldOut {
			variances[i] += share * square(h.Residual-best.HeldOut[i].Residual)
		}
		region += share * square(floats.Distance(fit.RegionMeans, best.RegionMeans, 2)) / float64(len(best.RegionMeans))
	}
	p.Calibration = math.Sqrt(cmp.Or(meanSquare(), 1)) * optimism(best.Effective, p.count())
	return uncalibrated{variances, region}
}

// shares returns those of the rivals of a fit, whose standardised residuals have
// some mean square. Whatever they add, calibration takes from the whole variance,
// noise included. So they may add little where the noise is most of it, unless a
// grid's levels put a floor under the calibration.
func (p *Process) shares(best Fit, rivals []Fit, meanSquare float64) []float64 {
	shares := make([]float64, len(rivals))
	var added, noise, rest float64
	for r, fit := range rivals {
		// A poorer kernel differs more, and says less.
		shares[r] = rivalFactor * rivalFactor * min(square(best.worstError()/fit.worstError()), 1) / float64(len(rivals)) / meanSquare
		for i, h := range best.HeldOut {
			added += shares[r] * square(fit.HeldOut[i].Residual-h.Residual) / h.Variance / float64(len(best.HeldOut))
		}
	}
	for _, h := range best.HeldOut {
		own := p.noiseAt(p.Coordinates.row(h.Run)) / p.replicates(h.Run)
		noise, rest = noise+own, rest+max(h.Variance-own, 0)
	}
	if most := rest / noise / 2; added > most && best.OffGrid.MeanSquare == 0 {
		floats.Scale(most/added, shares)
	}
	return shares
}
