package flow

import (
	"encoding/json"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/kernels/simd32"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/internal/testkit"
)

func TestAScaleAndAxesAreTheSameGaussianAsTheirFactor(t *testing.T) {
	for _, dim := range []int{3, packedDim + 1} { // each has kernels of its own
		padded := func(with float64, values ...float64) []float64 {
			return append(values, slices.Repeat([]float64{with}, dim-len(values))...)
		}
		expectSameAsDense(t, Component{
			Weight: 1, Mean: padded(0, 1, -2, 0.5), Scale: padded(0.3, 0.5, 2, 1),
			Axes: []Axis{{padded(0, 0.6, 0.8, 0), 2}, {padded(0, -0.48, 0.36, 0.8), 0.2}},
		})
	}
}

func expectSameAsDense(t *testing.T, c Component) {
	t.Helper()
	arch, other := Architecture{len(c.Mean), Coupling, 2, 4, 1, 4}, randomMixture(1, len(c.Mean), random.Rand(1, "other"))[0]
	lowRank, dense := bent(arch), bent(arch)
	testkit.Must(0, lowRank.SetBase(Mixture{c, other}))
	testkit.Must(0, dense.SetBase(Mixture{c.Dense(), other}))
	testkit.Must(0, json.Unmarshal(testkit.Must(json.Marshal(lowRank)), lowRank))
	x := dense.Push(dense.Draw(200, random.Rand(1, "points")))
	expectClose(t, "the density", lowRank.LogDensity(x), dense.LogDensity(x), 1e-4)

	var gradients [2][]float64
	for i, f := range []*Flow{lowRank, dense} {
		trainer := NewTrainer(f, Optimiser{Rate: 1e-9})
		trainer.LikelihoodStep(x, nil)
		for _, v := range simd32.Flat(trainer.adam.first) {
			gradients[i] = append(gradients[i], float64(v))
		}
	}
	expectClose(t, "the gradient", gradients[0], gradients[1], 1e-4)

	var covariances [2]mat.SymDense
	for i, m := range []Mixture{{c}, {c.Dense()}} {
		stat.CovarianceMatrix(&covariances[i], m.draw(40_000, 1).Dense(), nil)
	}
	expectClose(t, "the draws' covariance", covariances[0].RawSymmetric().Data, covariances[1].RawSymmetric().Data, 0.04)
}
