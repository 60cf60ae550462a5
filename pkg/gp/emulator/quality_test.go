package emulator

import (
	"fmt"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/pkg/gp"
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
// derivatives of 3 an input and 10 more. Run it with -benchtime 1x.
func BenchmarkCoverage(b *testing.B) {
	for group, functions := range [][]function{validation, training} {
		for _, f := range functions {
			fresh := f.observe(uniform(1000, f.dim, 0), false)
			for runs, kind := range map[int]string{10*f.dim + 10: "values", 3*f.dim + 10: "derivatives"} {
				b.Run(fmt.Sprint([]string{"validation", "training"}[group], "/", f.name, "/", kind), func(b *testing.B) {
					coverages := make([]float64, 10)
					for b.Loop() {
						for seed := range coverages {
							e, _ := fitted(b, cube(f.dim), f.latin(runs, kind == "derivatives", int64(100+seed)), auto)
							_, coverages[seed] = score(e, fresh)
						}
					}
					b.ReportMetric(stat.Mean(coverages, nil), "mean")
					b.ReportMetric(slices.Min(coverages), "least")
					outside := func(c float64) bool { return c < 0.88 || c > 0.995 }
					b.ReportMetric(float64(len(slices.DeleteFunc(coverages, outside))), "of-10-within-88-to-99.5")
				})
			}
		}
	}
}
