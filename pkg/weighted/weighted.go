// Package weighted estimates probabilities under the prior from runs that were
// drawn in other ways too, by multiple importance sampling.
//
// [Balance] gives each run its weight. [Probability] and [Tally] turn the runs
// that met a condition into an estimate with a 95% interval.
package weighted

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/choose"
)

// Balance returns the weight of each run, when nPrior of them are independent
// draws from the prior p and the rest from a proposal q. logRatios holds
// ln q/p at every run, of either kind. The weights
//
//	wᵢ ∝ 1/(nPrior + nProposal·qᵢ/pᵢ)
//
// are the balance heuristic of Veach and Guibas (1995), scaled to sum to 1. An
// estimate P then has the variance ∫ (1{hit} − P)²·p·w, to first order. That is
// at most P(1 − P)/nPrior whatever q is: no more than the prior's runs alone give.
//
// For several proposals, q is their mixture in the shares that they drew.
func Balance(logRatios []float64, nPrior int) []float64 {
	weights, nProposal := make([]float64, len(logRatios)), float64(len(logRatios)-nPrior)
	for i, logRatio := range logRatios {
		const largest = 300 // keeps a weight's square above zero
		weights[i] = 1 / (float64(nPrior) + nProposal*math.Exp(min(logRatio, largest)))
	}
	floats.Scale(1/floats.Sum(weights), weights)
	return weights
}

// Quantiles returns the least values with the given shares of the weight at or
// below them. The shares must ascend, and some weight must be above 0.
func Quantiles(values, weights []float64, shares ...float64) []float64 {
	sorted := slices.Clone(values)
	order := choose.Sort(sorted)
	quantiles, total := make([]float64, len(shares)), floats.Sum(weights)
	rank, below := 0, weights[order[0]]
	for k, share := range shares {
		for below < share*total && rank+1 < len(order) {
			rank++
			below += weights[order[rank]]
		}
		quantiles[k] = sorted[rank]
	}
	return quantiles
}
