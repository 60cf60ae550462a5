package flow

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/kernels/isa/isatest"
	"github.com/gamut-sim/gamut/internal/kernels/simd32"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// checkGradient compares the gradient that step uses with central differences
// of loss, along random directions within each map's matrix and bias.
func checkGradient(t *testing.T, f *Flow, loss func(naive) float64, step func(*Trainer)) {
	const h = 1e-6
	mask, r := simd32.Flat(newAdamW(f).mask), random.Rand(1, "directions")
	var directions [][]float64
	var want []float64
	for _, l := range f.layers {
		for _, m := range l.network {
			for _, span := range [][2]int{{0, m.in * m.out}, {m.in * m.out, (m.in + 1) * m.out}} {
				direction, up, down := make([]float64, f.arch.Weights()), newNaive(f), newNaive(f)
				for k := m.start + span[0]; k < m.start+span[1]; k++ {
					direction[k] = float64(mask[k]) * r.NormFloat64()
				}
				floats.AddScaled(up.w, h, direction)
				floats.AddScaled(down.w, -h, direction)
				directions, want = append(directions, direction), append(want, (loss(up)-loss(down))/(2*h))
			}
		}
	}
	isatest.Each(t, func(t *testing.T) {
		trainer := NewTrainer(f.Clone(), Optimiser{})
		step(trainer)
		got := make([]float64, len(want))
		for i, direction := range directions {
			for k, d := range direction {
				got[i] += d * float64(simd32.Flat(trainer.adam.first)[k]) / (1 - beta1)
			}
		}
		expectClose(t, "derivatives", got, want, 1e-3)
	})
}

func TestLikelihoodGradient(t *testing.T) {
	eachFlow(t, func(t *testing.T, f *Flow) {
		// Few points carry weight, since the naive inverse is slow. They span two tiles.
		x, weights := normals(lanes+5, f.arch.Dim, 3, 6), make([]float64, lanes+5)
		for i := 0; i < x.Rows; i += 6 {
			weights[i] = float64(1 + i%5)
		}
		loss := func(n naive) (sum float64) {
			for i := 0; i < x.Rows; i += 6 {
				sum -= weights[i] * n.logDensity(x.Row(i))
			}
			return sum / floats.Sum(weights)
		}
		want := []float64{loss(newNaive(f))}
		checkGradient(t, f, loss, func(trainer *Trainer) {
			expectClose(t, "loss", []float64{trainer.LikelihoodStep(x, weights)}, want, 1e-4)
		})
	})
}

func TestPathGradient(t *testing.T) {
	check := func(t *testing.T, f *Flow, n int) {
		const volumeWeight = 0.7
		z, grad := normals(n, f.arch.Dim, 2.5, 7), normals(n, f.arch.Dim, 1/float64(n), 8)
		terms := func(twin naive) (linear, volume float64) {
			for i := range n {
				x, v := twin.push(z.Row(i))
				linear, volume = linear+floats.Dot(x, grad.Row(i)), volume+v/float64(n)
			}
			return linear, volume
		}
		_, volume := terms(newNaive(f))
		checkGradient(t, f, func(twin naive) float64 {
			linear, volume := terms(twin)
			return linear - volumeWeight*volume
		}, func(trainer *Trainer) {
			expectClose(t, "Push", trainer.Push(z).Data, f.Push(z).Data, 0)
			expectClose(t, "volume", []float64{trainer.PathStep(grad, volumeWeight)}, []float64{volume}, 1e-4)
		})
	}
	eachFlow(t, func(t *testing.T, f *Flow) { check(t, f, lanes+5) })
	t.Run("too many tiles to keep", func(t *testing.T) { check(t, bent(variety[3]), mostShards*lanes+70) })
}

func TestAdamWFollowsItsFormula(t *testing.T) {
	isatest.Each(t, func(t *testing.T) {
		o, weights := Optimiser{Rate: 0.1, WeightDecay: 0.3, MaxNorm: 12}, []row{simd32.Filled(1)}
		adam := adamW{first: make([]row, 1), second: make([]row, 1), mask: ones}
		want, first, second := 1.0, 0.0, 0.0
		for i, g := range []float64{0.5, -30, 1e-3, 0} {
			adam.step(o, weights, []row{simd32.Filled(float32(g))})
			g *= min(1, o.MaxNorm/math.Abs(g*math.Sqrt(lanes)))
			first, second = 0.9*first+0.1*g, 0.999*second+0.001*g*g
			steps := float64(i + 1)
			want -= o.Rate * (o.WeightDecay*want + first/(1-math.Pow(0.9, steps))/(math.Sqrt(second/(1-math.Pow(0.999, steps)))+1e-8))
			expectClose(t, "weight", []float64{float64(weights[0][lanes-1])}, []float64{want}, 1e-5)
		}
	})
}

func TestBadStepsAreSkippedWithoutTrace(t *testing.T) {
	o := Optimiser{Rate: 0.01, WeightDecay: 0.1}
	troubled, calm, x := NewTrainer(bent(typical), o), NewTrainer(bent(typical), o), normals(200, 3, 1, 1)
	bad := x.Clone()
	bad.Data[500] = math.NaN()
	troubled.Push(x)
	troubled.PathStep(bad, 0)
	troubled.LikelihoodStep(bad, nil)
	bad.Data[500] = 1e35
	troubled.LikelihoodStep(bad, nil)
	troubled.LikelihoodStep(x, make([]float64, x.Rows))
	if troubled.LikelihoodStep(x, nil) != calm.LikelihoodStep(x, nil) || !slices.Equal(troubled.flow.weights, calm.flow.weights) {
		t.Error("the skipped steps changed the next")
	}
	if troubled.Skipped() != 4 || calm.Skipped() != 0 {
		t.Errorf("skipped %d and %d", troubled.Skipped(), calm.Skipped())
	}
}

// ridge draws from a narrow parabola far from the origin, and gives its entropy.
func ridge(n int, seed int64) (x rows.Matrix, entropy float64) {
	const width = 0.02
	x = normals(n, 2, 1, seed)
	for i := range n {
		p := x.Row(i)
		p[0], p[1] = p[0]-20, 20+p[0]*p[0]/2+width*p[1]
	}
	return x, math.Log(2 * math.Pi * math.E * width)
}

func TestFitLearnsANarrowRidge(t *testing.T) {
	testkit.SkipIfShort(t)
	x, entropy := ridge(4000, 1)
	fresh, _ := ridge(4000, 2)
	for _, masks := range []Masks{Coupling, Autoregressive} {
		f := testkit.Must(New(Architecture{2, masks, 4, 16, 1, 8}, 1))
		testkit.Must(0, f.SetOuter([]float64{-20, 20.5}, []float64{1, 0.7}))
		trainer := NewTrainer(f, Optimiser{Rate: 5e-3, MaxNorm: 5})
		loss := testkit.Must(trainer.Fit(t.Context(), x, nil, FitOptions{Steps: 800, Batch: 128, Anneal: true}))
		gap := -stat.Mean(f.LogDensity(fresh), nil) - entropy
		if t.Log(gap, loss-entropy); math.Abs(gap) > 0.1 || math.Abs(loss-entropy) > 0.1 || trainer.Rate != 5e-3 {
			t.Errorf("%s: %g nats from the truth, with loss %g and rate %g", masks, gap, loss, trainer.Rate)
		}
	}
}

func TestFitHeedsWeights(t *testing.T) {
	x, weights := normals(5000, 1, 1, 1), make([]float64, 5000)
	for i, v := range x.Data {
		weights[i] = math.Exp(-1.5 * (v - 1) * (v - 1)) // leaves a mean of 3/4 and a variance of 1/4
	}
	f := testkit.Must(New(Architecture{1, Coupling, 1, 4, 0, 0}, 1))
	testkit.Must(NewTrainer(f, Optimiser{Rate: 0.03}).Fit(t.Context(), x, weights, FitOptions{Steps: 300, Batch: 100, Anneal: true}))
	expectClose(t, "mean, and mean + sd", f.Push(rows.Of([]float64{0}, []float64{1})).Data, []float64{0.75, 0.75 + 0.5}, 0.02)
}

func TestFitStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := NewTrainer(bent(typical), Optimiser{}).Fit(ctx, normals(9, 3, 1, 1), nil, FitOptions{Steps: 1 << 30, Batch: 1})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// exercise trains in every way, and returns numbers that depend on all of it.
func exercise(trainer *Trainer) []float64 {
	f, ctx := trainer.Flow(), context.Background()
	x := normals(3000, f.arch.Dim, 2, 1)
	testkit.Must(0, f.SetBase(testkit.Must(FitMixture(ctx, f.Latent(x), nil, MixtureOptions{Components: 12, Start: f.Base(), Iterations: 3}))))
	testkit.Must(trainer.Fit(ctx, x, nil, FitOptions{Steps: 20, Batch: 300}))
	trainer.LikelihoodStep(x, nil)
	trainer.PathStep(trainer.Push(f.Draw(300, random.Rand(1, "draws"))), 1)
	return f.LogDensity(x)
}

func TestSameBitsOnAnyCoresAndVectors(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	run := func(threads int) []float64 {
		runtime.GOMAXPROCS(threads)
		return exercise(NewTrainer(bent(typical), Optimiser{Rate: 0.003, MaxNorm: 1}))
	}
	want := run(1)
	expectClose(t, "five threads", run(5), want, 0)
	isatest.Each(t, func(t *testing.T) { expectClose(t, "these kernels", run(2), want, 0) })
}
