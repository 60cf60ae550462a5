package weighted_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/weighted"
)

func ExampleProbability() {
	weights := weighted.Balance(make([]float64, 1000), 1000)
	p := weighted.Probability(weights, func(int) bool { return false })
	fmt.Printf("below %.2g", p.Upper)
	// Output: below 0.0037
}

func TestEqualWeightsGiveTheExactBinomialInterval(t *testing.T) {
	const n = 40
	for hits := 1; hits < n; hits++ {
		p := weighted.Probability(slices.Repeat([]float64{3}, n), func(run int) bool { return run < hits })
		atLeast, atMost := distuv.Binomial{N: n, P: p.Lower}.Survival(float64(hits-1)), distuv.Binomial{N: n, P: p.Upper}.CDF(float64(hits))
		if math.Abs(atLeast-0.025) > 1e-9 || math.Abs(atMost-0.025) > 1e-9 {
			t.Errorf("%d hits give %+v, which leaves %g and %g", hits, p, atLeast, atMost)
		}
	}
}

// draw returns n runs of a standard normal prior and n of a normal proposal, with their weights.
func draw(seed, n int, proposal distuv.Normal) (x, weights []float64) {
	r, logRatios := random.Rand(int64(seed), "runs"), make([]float64, 2*n)
	for i := range logRatios {
		if x = append(x, r.NormFloat64()); i >= n {
			x[i] = proposal.Mu + proposal.Sigma*x[i]
		}
		logRatios[i] = proposal.LogProb(x[i]) - distuv.UnitNormal.LogProb(x[i])
	}
	return x, weighted.Balance(logRatios, n)
}

func TestIntervalsHoldAndNoProposalDoesHarm(t *testing.T) {
	const n, trials = 400, 200
	thresholds := []float64{-3, 0, 2, 4, 6}
	for name, proposal := range map[string]distuv.Normal{"wide": {Sigma: 4}, "useless": {Mu: -1, Sigma: 0.01}, "beyond": {Mu: 7, Sigma: 0.7}} {
		held, squares := make([]float64, len(thresholds)), make([]float64, len(thresholds))
		for seed := range trials {
			x, weights := draw(seed, n, proposal)
			for k, threshold := range thresholds {
				truth, p := distuv.UnitNormal.Survival(threshold), weighted.Probability(weights, func(run int) bool { return x[run] > threshold })
				if squares[k] += (p.Value - truth) * (p.Value - truth) / (truth * (1 - truth) / n); p.Lower <= truth && truth <= p.Upper {
					held[k]++
				}
			}
		}
		for k, threshold := range thresholds {
			if held[k] < 0.92*trials || threshold <= 2 && squares[k] > 1.25*trials {
				t.Errorf("%s, above %g: %g of %d intervals hold, with %.2f of plain sampling's variance", name, threshold, held[k], trials, squares[k]/trials)
			}
		}
	}
}

func TestOneInABillionHasANarrowInterval(t *testing.T) {
	x, weights := draw(1, 4000, distuv.Normal{Sigma: 4})
	p := weighted.Probability(weights, func(run int) bool { return x[run] > 6 })
	if truth := distuv.UnitNormal.Survival(6); p.Rough || p.Lower < truth/2 || p.Upper > 2*truth {
		t.Errorf("got %+v for %g", p, truth)
	}
}

// A proposal that has found only the far end of an outcome sees weights that
// climb towards the part that it lacks.
func TestHitsOfWhichAFewOutweighThousandsAreRough(t *testing.T) {
	tally := weighted.Tally{Misses: weighted.Sum{Runs: 1e4, Total: 1, Squares: 1e-4, Largest: 1e-4}}
	for i := range 6000 {
		tally.Add(1e-10*math.Exp(-float64(i%2000)/3), true)
	}
	if p := tally.Estimate(); p.EffectiveHits < 15 || !p.Rough || p.Upper < 1e-4 {
		t.Errorf("got %+v", p)
	}
}

func TestQuantilesFollowTheWeights(t *testing.T) {
	if got := weighted.Quantiles([]float64{3, 1, 2}, []float64{7, 2, 1}, 0, 0.25, 0.5, 1); !slices.Equal(got, []float64{1, 2, 3, 3}) {
		t.Errorf("got %v", got)
	}
}
