package emulator

import (
	"fmt"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

// BenchmarkBorehole times the fit of one named kernel to runs with their
// gradients, and reports its error.
func BenchmarkBorehole(b *testing.B) {
	fresh := borehole.observe(uniform(5000, 8, 0), false)
	for _, runs := range []int{20, 40, 80} {
		b.Run(fmt.Sprint(runs), func(b *testing.B) {
			data := borehole.latin(runs, true, 1)
			var e *Emulator
			for b.Loop() {
				e, _ = fitted(b, cube(8), data, Options{Kernel: gp.KernelSpec{Type: gp.Gaussian}, Warp: true})
			}
			relativeError, _ := score(e, fresh)
			b.ReportMetric(relativeError, "error")
		})
	}
}

// BenchmarkCoverage reports the share of fresh runs that 95% intervals hold,
// over ten Latin hypercubes: of 10 runs an input and 10 more, or with
// derivatives of 3 an input and 10 more. Run it and those below with -benchtime 1x.
func BenchmarkCoverage(b *testing.B) {
	for group, functions := range [][]function{validation, training, further} {
		for _, f := range functions {
			fresh := f.observe(uniform(1000, f.dim, 0), false)
			for i, kind := range []string{"values", "derivatives"} {
				b.Run(fmt.Sprint([]string{"validation", "training", "further"}[group], "/", f.name, "/", kind), func(b *testing.B) {
					errors, coverages := make([]float64, 10), make([]float64, 10)
					for b.Loop() {
						for seed := range coverages {
							e, _ := fitted(b, cube(f.dim), f.latin([]int{10, 3}[i]*f.dim+10, i == 1, int64(100+seed)), auto)
							errors[seed], coverages[seed] = score(e, fresh)
						}
					}
					b.ReportMetric(stat.GeometricMean(errors, nil), "error")
					b.ReportMetric(stat.Mean(coverages, nil), "mean")
					b.ReportMetric(slices.Min(coverages), "least")
					outside := func(c float64) bool { return c < 0.88 || c > 0.995 }
					b.ReportMetric(float64(len(slices.DeleteFunc(coverages, outside))), "of-10-within-88-to-99.5")
				})
			}
		}
	}
}

// bruteForce returns a function's first-order and total indices, from many runs of it.
func (f function) bruteForce() (mains, totals []float64) {
	const n = 1 << 17
	var a, b rows.Matrix
	for i, pairs := 0, space.Sobol(n, 2*f.dim); i < n; i++ {
		a.Append(pairs.Row(i)[:f.dim])
		b.Append(pairs.Row(i)[f.dim:])
	}
	simd.AddConst(a.Data, 0.5/n, a.Data)
	simd.AddConst(b.Data, 0.5/n, b.Data)
	first, second := f.observe(a, false).Outputs[0].Values, f.observe(b, false).Outputs[0].Values
	mean, variance := stat.MeanVariance(first, nil)
	mains, totals = make([]float64, f.dim), make([]float64, f.dim)
	for c := range f.dim {
		for i := range n {
			x := slices.Clone(a.Row(i))
			x[c] = b.At(i, c)
			change := f.at(x) - first[i]
			mains[c], totals[c] = mains[c]+(second[i]-mean)*change/variance/n, totals[c]+change*change/2/variance/n
		}
	}
	return mains, totals
}

// BenchmarkExplanations reports how often the intervals of Sobol indices above
// 1% and the bands of effects hold the truth, and the mean width of the former.
// It takes five designs each of 10 and of 30 runs an input.
func BenchmarkExplanations(b *testing.B) {
	for _, f := range append(slices.Clone(validation[:6]), product, cornerPeak, training[6]) {
		b.Run(f.name, func(b *testing.B) {
			mains, totals := f.bruteForce()
			background := space.Sobol(1<<13, f.dim)
			simd.AddConst(background.Data, 0.5/(1<<13), background.Data)
			truth := map[[2]int]float64{}
			var indices, widths, bands []float64
			held := map[bool]float64{true: 1}
			for seed := range 10 {
				inputs, effects := explained(b, f.latin((10+20*(seed%2))*f.dim, false, int64(seed)), auto)
				for c, input := range inputs {
					for want, got := range map[float64]*Interval{mains[c]: input.MainEffectInterval, totals[c]: input.ImportanceInterval} {
						if want > 0.01 {
							indices, widths = append(indices, held[got.holds(want)]), append(widths, got.Upper-got.Lower)
						}
					}
					for i, x := range effects[c].Values {
						if seed == 0 {
							points := cube(f.dim).Box().given(sample{points: background}, c, []float64{x})
							truth[[2]int{c, i}] = stat.Mean(f.observe(points, false).Outputs[0].Values, nil)
						}
						bands = append(bands, held[Interval{effects[c].Lower[i], effects[c].Upper[i]}.holds(truth[[2]int{c, i}])])
					}
				}
			}
			b.ReportMetric(stat.Mean(indices, nil), "indices-held")
			b.ReportMetric(stat.Mean(widths, nil), "width")
			b.ReportMetric(stat.Mean(bands, nil), "effects-held")
		})
	}
}

// BenchmarkNoise reports in how many of 300 tables of pure noise an input is said to matter.
func BenchmarkNoise(b *testing.B) {
	ranked := 0.0
	for seed := range 300 {
		if noiseIsRanked(b, []int{12, 25, 60}[seed%3], 1+seed%5, int64(100+seed)) {
			ranked++
		}
	}
	b.ReportMetric(ranked, "ranked")
}

// BenchmarkClusters reports the error after a cluster has joined some spread
// runs over that before, for twelve clusters of various places and widths.
func BenchmarkClusters(b *testing.B) {
	for _, f := range slices.Concat(validation[:4], training[1:4]) {
		b.Run(f.name, func(b *testing.B) {
			var changes []float64
			for seed := range int64(12) {
				changes = append(changes, clusterEffect(b, f, uniform(1, f.dim, 50+seed).Data, []float64{0.01, 0.04, 0.1}[seed%3], 10+seed))
			}
			b.ReportMetric(stat.GeometricMean(changes, nil), "typical")
			b.ReportMetric(slices.Max(changes), "worst")
		})
	}
}
