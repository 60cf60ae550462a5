package design

import (
	"fmt"
	"testing"

	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/space"
)

// benchmark solves p, or steps it until enough says so.
func benchmark(b *testing.B, p Problem, enough func(*stage) bool) {
	var d *Design
	for b.Loop() {
		s := must(NewSearch(b.Context(), p))
		for !must(s.Step(b.Context())) && (enough == nil || !enough(&s.state.Stage)) {
		}
		d = must(s.Design(b.Context()))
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
