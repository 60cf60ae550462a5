package equations_test

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// BenchmarkLeaps sets leaps beside exact runs on nonlinear networks. It reports
// how far each output's mean moves, in standard deviations, and the ratio of
// standard deviations. Noise alone gives about 0.045 and 1 ± 0.03.
func BenchmarkLeaps(b *testing.B) {
	const n = 1000
	for name, text := range map[string]string{
		"epidemic": network("duration: 80", "S=1000000 I=3", "S + I -> 2 I: 0.3*S*I/1e6", "I -> : 0.1*I") +
			outputs("S", "first_time(I > 1e5)", "integral(I)"),
		"predators": network("duration: 10", "x=100000 y=50000", "x -> 2 x: x", "x + y -> 2 y: x*y/1e5", "y -> : y") +
			outputs("x", "y", "peak(y)"),
		"feedback": network("duration: 20", "m=0 p=0", "-> m: 5/(1 + (p/3e4)^4)", "m -> : 0.3*m", "m -> m + p: 1e4*m", "p -> : 2*p") +
			outputs("m", "p", "sd(p)"),
		"division": network(`duration: 20, events: [{when: "x > 1e5", set: {x: "x/2"}}]`, "x=50000", "x -> 2 x: x", "2 x -> x: x*(x - 1)/1e6") +
			outputs("x", "count(x > 9e4)", "mean(x)"),
	} {
		b.Run(name, func(b *testing.B) {
			batch := &sim.Batch{Points: rows.New(n, 0), Seeds: numbered(n)}
			exact := compile(b, strings.Replace(text, "duration", "tolerance: 0, duration", 1)).batch(b, batch)
			m := compile(b, text)
			var leapt *sim.Answers
			for b.Loop() {
				leapt = m.batch(b, batch)
			}
			if len(leapt.Approximations) == 0 || len(leapt.Failures) > 0 {
				b.Fatalf("approximations %v, failures %v", leapt.Approximations, leapt.Failures)
			}
			for o, column := range m.Outputs {
				mean, sd := stat.MeanStdDev(exact.Outputs.Column(o), nil)
				b.ReportMetric(math.Abs(stat.Mean(leapt.Outputs.Column(o), nil)-mean)/sd, column.Name+"-shift")
				b.ReportMetric(stat.StdDev(leapt.Outputs.Column(o), nil)/sd, column.Name+"-sd-ratio")
			}
		})
	}
}

// BenchmarkLeapBias reports how far the means of a count and of its integral are from
// their closed forms, in standard deviations of a run. Noise alone gives 0.005.
func BenchmarkLeapBias(b *testing.B) {
	const n = 40_000
	for _, c := range []struct {
		name, model string
		want        [2]float64
	}{
		{"growth", network("duration: 4", "x=1e6", "x -> 2 x: x"), [2]float64{1e6 * math.Exp(4), 1e6 * math.Expm1(4)}},
		{"decay", network("duration: 3", "x=1e7", "x -> : x"), [2]float64{1e7 * math.Exp(-3), -1e7 * math.Expm1(-3)}},
		{"filling", network("duration: 3", "x=0", "-> x: 1e7", "x -> : x"), [2]float64{-1e7 * math.Expm1(-3), 1e7 * (3 + math.Expm1(-3))}},
		{"source", network("duration: 3", "x=0", "-> x: 1e8*(1.2 + sin(3*t))"), [2]float64{1e8 * (3.6 + (1-math.Cos(9))/3), 1e8 * (6.4 - math.Sin(9)/9)}},
	} {
		b.Run(c.name, func(b *testing.B) {
			for m := compile(b, c.model+outputs("x", "integral(x)")); b.Loop(); {
				got := m.batch(b, &sim.Batch{Points: rows.New(n, 0), Seeds: numbered(n)}).Outputs
				for o, name := range []string{"count", "integral"} {
					mean, sd := stat.MeanStdDev(got.Column(o), nil)
					b.ReportMetric((mean-c.want[o])/sd, name+"-bias")
				}
			}
		})
	}
}
