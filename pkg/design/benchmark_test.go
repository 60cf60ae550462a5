package design

import (
	"fmt"
	"math"
	"testing"

	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/space"
)

// benchmark solves p, or steps it until enough says so.
func benchmark(b *testing.B, p Problem, enough func(*stage) bool) {
	var d *Design
	for b.Loop() {
		s := testkit.Must(NewSearch(b.Context(), p))
		for !testkit.Must(s.Step(b.Context())) && (enough == nil || !enough(&s.state.Stage)) {
		}
		d = testkit.Must(s.Design(b.Context()))
	}
	b.ReportMetric(d.Value, "logdet")
}

func BenchmarkGreedy(b *testing.B) {
	benchmark(b, among(space.Sobol(100_000, 8), kernel(gp.Gaussian, 2), Greedy, 500), nil)
}

func BenchmarkLocalOptimum(b *testing.B) {
	p := among(space.Sobol(10_000, 5), kernel(gp.Gaussian, 2), Exchange, 100)
	benchmark(b, p, func(s *stage) bool { return s.Exchange.Settled })
}

// BenchmarkRestarts runs until the design is as good as the baseline's after ten seconds.
func BenchmarkRestarts(b *testing.B) {
	const baseline = -84.48
	for seed := range int64(5) {
		b.Run(fmt.Sprint("seed", 1+seed), func(b *testing.B) {
			p := among(space.Sobol(10_000, 5), kernel(gp.Gaussian, 2), Exchange, 100)
			p.Seed, p.Seconds = 1+seed, math.Inf(1)
			benchmark(b, p, func(s *stage) bool { return s.Best.Sites != nil && s.Best.LogDet >= baseline })
		})
	}
}

// BenchmarkUnlistedSizes reports how far the default exchange is below a proved optimum.
func BenchmarkUnlistedSizes(b *testing.B) {
	for _, c := range []struct {
		matrix string
		size   int
	}{{"cov63", 15}, {"cov63", 35}, {"cov90", 10}, {"cov90", 30}, {"cov90", 60}, {"cov124", 30}, {"cov124", 50}, {"cov124", 110}} {
		b.Run(fmt.Sprint(c.matrix, "/", c.size), func(b *testing.B) {
			m := testMatrix(b, c.matrix)
			optimum := testkit.Must(Choose(b.Context(), fromMatrix(m, Exact, c.size)))
			var found *Design
			for b.Loop() {
				found = testkit.Must(Choose(b.Context(), fromMatrix(m, Exchange, c.size)))
			}
			b.ReportMetric(optimum.UpperBound-found.Value, "shortfall")
		})
	}
}

func BenchmarkSmallGrid(b *testing.B) {
	for _, method := range methods {
		b.Run(string(method), func(b *testing.B) {
			benchmark(b, among(Grid(cube(2), 5), kernel(gp.Exponential, 1), method, 6), nil)
		})
	}
}

func BenchmarkProof(b *testing.B) {
	b.Run("grid11/6", func(b *testing.B) {
		benchmark(b, among(Grid(cube(2), 11), kernel(gp.Exponential, 1), Exact, 6), nil)
	})
	for _, c := range []struct {
		matrix string
		size   int
	}{{"cov90", 40}, {"cov90", 45}, {"cov124", 40}, {"cov124", 60}, {"cov124", 100}} {
		b.Run(fmt.Sprint(c.matrix, "/", c.size), func(b *testing.B) {
			benchmark(b, fromMatrix(testMatrix(b, c.matrix), Exact, c.size), nil)
		})
	}
}
