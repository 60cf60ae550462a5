package flow

import (
	"fmt"
	"testing"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/internal/testkit"
)

var usual = Optimiser{Rate: 1e-3, WeightDecay: 1e-2}

// BenchmarkPathStep does the baseline's work: it draws 256 points, pushes them
// through the paper's flow, and steps down mean(|x|²/2 − ln det dx/dz).
func BenchmarkPathStep(b *testing.B) {
	const batch = 256
	trainer, source := NewTrainer(testkit.Must(New(paper, 1)), usual), random.Rand(1, "draws")
	for b.Loop() {
		x := trainer.Push(trainer.Flow().Draw(batch, source))
		simd.Scale(x.Data, 1.0/batch, x.Data)
		trainer.PathStep(x, 1)
	}
}

// overMixture returns an untrained flow with a base of eight components.
func overMixture(arch Architecture) *Flow {
	f := testkit.Must(New(arch, 1))
	testkit.Must(0, f.SetBase(randomMixture(8, arch.Dim, random.Rand(1, "base"))))
	return f
}

func BenchmarkLikelihoodStep(b *testing.B) {
	trainer, x := NewTrainer(overMixture(typical), usual), normals(10_000, 3, 1, 1)
	for i := 0; b.Loop(); i += 256 {
		trainer.LikelihoodStep(x.Slice(i%9000, i%9000+256), nil)
	}
}

// BenchmarkFit times one step of a long fit.
func BenchmarkFit(b *testing.B) {
	for _, c := range []struct {
		arch  Architecture
		batch int
	}{
		{Architecture{3, Coupling, 4, 16, 1, 8}, 256},
		{typical, 256},
		{typical, 1024},
		{Architecture{3, Coupling, 6, 32, 1, 8}, 256},
		{Architecture{20, Coupling, 6, 32, 1, 8}, 256},
		{Architecture{20, Coupling, 6, 32, 1, 0}, 256},
		{paper, 256},
	} {
		b.Run(fmt.Sprint(c), func(b *testing.B) {
			trainer, x := NewTrainer(overMixture(c.arch), usual), normals(10_000, c.arch.Dim, 1, 1)
			b.ResetTimer()
			testkit.Must(trainer.Fit(b.Context(), x, nil, FitOptions{Steps: b.N, Batch: c.batch}))
		})
	}
}

// BenchmarkFitMixture times a start from nothing, and a refit to new points.
func BenchmarkFitMixture(b *testing.B) {
	for _, c := range [][2]int{{3, 8}, {3, 32}, {20, 8}, {50, 32}} {
		truth := randomMixture(c[1], c[0], random.Rand(1, "truth"))
		x, cold := truth.draw(10_000, 1), MixtureOptions{Components: c[1]}
		warm := MixtureOptions{Components: c[1], Start: testkit.Must(FitMixture(b.Context(), truth.draw(10_000, 2), nil, cold))}
		for _, o := range []MixtureOptions{cold, warm} {
			b.Run(fmt.Sprintf("dim=%d/components=%d/warm=%t", c[0], c[1], o.Start != nil), func(b *testing.B) {
				for b.Loop() {
					testkit.Must(FitMixture(b.Context(), x, nil, o))
				}
			})
		}
	}
}

func BenchmarkMillionPoints(b *testing.B) {
	f, x := overMixture(typical), normals(1_000_000, 3, 1, 1)
	b.Run("draw", func(b *testing.B) {
		for b.Loop() {
			f.Push(f.Draw(x.Rows, random.Rand(1, "draws")))
		}
	})
	b.Run("density", func(b *testing.B) {
		for b.Loop() {
			f.LogDensity(x)
		}
	})
}
