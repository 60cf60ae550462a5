package agents

import (
	"math"
	"testing"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// spreads turn a uniform point into parameters.
var spreads = map[string]func(point []float64){
	"log":     func(p []float64) { p[1], p[2] = math.Pow(10, -4*p[1]), math.Pow(10, -4*p[2]) },
	"uniform": func([]float64) {},
	"slow":    func(p []float64) { p[1], p[2] = 2e-4, 6e-4 },
	"seeded":  func(p []float64) { p[0], p[1], p[2] = 1e-3, 0.01, 0.02 },
}

func BenchmarkRuns(b *testing.B) {
	const large = "small_world: {nodes: 100000, neighbours: 10, rewire: 0.1}"
	sis, voter, timed := examples[1], examples[4], examples[6]
	for _, c := range []struct {
		name, spread, spec string
		derivatives        sim.Derivatives
		runs               int
	}{
		{"sir", "log", sir.spec(smallWorld, 1000, "S", "I", "R"), sim.NoDerivatives, 1024},
		{"sir", "uniform", sir.spec(smallWorld, 1000, "S", "I", "R"), sim.NoDerivatives, 1024},
		{"sir", "slow", sir.spec(smallWorld, 1000, "S", "I", "R"), sim.NoDerivatives, 1024},
		{"exact", "log", sir.spec(smallWorld, 1000, "S", "I", "R"), sim.Exact, 1024},
		{"gumbel", "log", sir.spec(smallWorld, 1000, "S", "I", "R"), sim.Gumbel, 512},
		{"straight", "log", sir.spec(smallWorld, 1000, "S", "I", "R"), sim.StraightThrough, 64},
		{"series", "log", sir.spec(smallWorld, 1000, "series(I, 40)"), sim.NoDerivatives, 1024},
		{"sis", "log", sis.spec(smallWorld, 1000, "I"), sim.NoDerivatives, 256},
		{"voter", "log", voter.spec(smallWorld, 1000, "Y"), sim.NoDerivatives, 256},
		{"voter", "uniform", voter.spec(smallWorld, 1000, "Y"), sim.NoDerivatives, 256},
		{"exact", "uniform", sir.spec(smallWorld, 1000, "S", "I", "R"), sim.Exact, 1024},
		{"timed", "log", timed.spec(smallWorld, 1000, "I"), sim.NoDerivatives, 256},
		{"large-sir", "seeded", sir.spec(large, 1000, "I"), sim.NoDerivatives, 4},
		{"large-timed", "seeded", timed.spec(large, 1000, "I"), sim.NoDerivatives, 4},
		{"large-complete", "seeded", sir.spec("complete: {nodes: 100000}", 1000, "I"), sim.NoDerivatives, 4},
	} {
		b.Run(c.name+"/"+c.spread, func(b *testing.B) {
			s, batch, stream := compile(b, c.spec), replicates(make([]float64, 3), c.runs, c.derivatives), random.New(1, "points")
			for i := range c.runs {
				copy(batch.Points.Row(i), []float64{stream.Float64(), stream.Float64(), stream.Float64()})
				spreads[c.spread](batch.Points.Row(i))
			}
			s.model.network.Graph()
			for b.Loop() {
				run(b, s, batch)
			}
			b.ReportMetric(float64(b.N*c.runs)/b.Elapsed().Seconds(), "runs/s")
		})
	}
}
