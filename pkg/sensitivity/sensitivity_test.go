package sensitivity

import (
	"context"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
)

// A known is a function on the unit cube with its indices.
type known struct {
	name string
	dim  int
	f    func(x []float64, r *rand.Rand) float64
	// first and total are found by brute force if they are nil. chance is set for a random function.
	first, total []float64
	chance       float64
}

// product is Sobol's g-function with its corners at c, where each factor has mean 1.
func product(name string, c float64, a ...float64) known {
	k := known{name: name, dim: len(a), f: func(x []float64, _ *rand.Rand) float64 {
		y := 1.0
		for j, u := range x {
			y *= (2*max((c-u)/c, (u-c)/(1-c)) + a[j]) / (1 + a[j])
		}
		return y
	}}
	whole := 1.0
	for _, weight := range a {
		whole *= 1 + 1/(3*square(1+weight))
	}
	for _, weight := range a {
		v := 1 / (3 * square(1+weight))
		k.first, k.total = append(k.first, v/(whole-1)), append(k.total, v*whole/(1+v)/(whole-1))
	}
	return k
}

func plain(name string, dim int, f func(x []float64) float64) known {
	return known{name: name, dim: dim, f: func(x []float64, _ *rand.Rand) float64 { return f(x) }}
}

var (
	ishigami = known{name: "Ishigami", dim: 3, first: []float64{0.313905, 0.442411, 0}, total: []float64{0.557589, 0.442411, 0.243684},
		f: func(x []float64, _ *rand.Rand) float64 {
			return math.Sin(math.Pi*(2*x[0]-1))*(1+0.1*math.Pow(math.Pi*(2*x[2]-1), 4)) + 7*square(math.Sin(math.Pi*(2*x[1]-1)))
		}}
	step = plain("step", 4, func(x []float64) float64 {
		if x[0]+x[1]/2 > 0.7 {
			return 1 + x[1]
		}
		return 0.3 * math.Sin(3*x[0])
	})
	// The variance is 1/12 from x0, 1/9 from x1 and x2 together, and 1/3 by chance, which x3 only scales.
	noisy = known{name: "noisy", dim: 4, chance: 12.0 / 19, first: []float64{3.0 / 19, 0, 0, 0}, total: []float64{3.0 / 19, 4.0 / 19, 4.0 / 19, 0},
		f: func(x []float64, r *rand.Rand) float64 { return x[0] + (2*x[1]-1)*(2*x[2]-1) + x[3]*r.NormFloat64() }}
	// No surrogate follows this, yet it is all x0 and x1.
	rough = known{name: "rough", dim: 5, first: make([]float64, 5), total: []float64{1, 1, 0, 0, 0},
		f: func(x []float64, _ *rand.Rand) float64 { return math.Sin(2 * math.Pi * (401*x[0] + 307*x[1])) }}
)

var knowns = []known{
	ishigami, product("g", 0.5, 0, 1, 4.5, 9, 99, 99, 99, 99),
	plain("borehole", 8, func(x []float64) float64 {
		at := func(j int, lo, hi float64) float64 { return lo + x[j]*(hi-lo) }
		rw, tu := at(0, 0.05, 0.15), at(2, 63070, 115600)
		return 2 * math.Pi * tu * (at(3, 990, 1110) - at(5, 700, 820)) /
			(math.Log(at(1, 100, 5e4)/rw)*(1+tu/at(4, 63.1, 116)) + 2*at(6, 1120, 1680)*tu/(rw*rw*at(7, 9855, 12045)))
	}),
	step, noisy, rough, product("g-off-knot", 0.37, 0, 1, 4.5, 9, 99, 99, 99, 99),
	plain("robot", 8, func(x []float64) float64 {
		var end complex128
		for j, angle := 0, 0.0; j < 4; j++ {
			angle += 2 * math.Pi * x[j]
			end += cmplx.Rect(x[4+j], angle)
		}
		return cmplx.Abs(end)
	}),
	plain("corner-peak", 6, func(x []float64) float64 { return math.Pow(1+2*x[0]+x[1]+x[2]/2+x[3]/4+x[4]/8, -7) }),
	plain("threshold", 20, func(x []float64) float64 { return max(math.Copysign(1, x[0]*x[1]+x[2]/3+floats.Sum(x[3:])/30-1.1), 0) }),
}

// solved fills in the indices by the pick-freeze estimators, on so many Sobol points.
func (k known) solved(n int) known {
	if k.first != nil {
		return k
	}
	k.first, k.total = make([]float64, k.dim), make([]float64, k.dim)
	points, values, moved := space.ScrambledSobol(n, 2*k.dim, 1), make([]float64, n), make([]float64, k.dim)
	for i := range n {
		base, fresh := points.Row(i)[:k.dim], points.Row(i)[k.dim:]
		values[i] = k.f(base, nil)
		other := k.f(fresh, nil)
		for j := range moved {
			copy(moved, base)
			moved[j] = fresh[j]
			change := k.f(moved, nil) - values[i]
			k.first[j], k.total[j] = k.first[j]+other*change, k.total[j]+change*change/2
		}
	}
	floats.Scale(1/(float64(n)*stat.Variance(values, nil)), k.first)
	floats.Scale(1/(float64(n)*stat.Variance(values, nil)), k.total)
	return k
}

func (k known) Run(_ context.Context, batch *sim.Batch) (*sim.Answers, error) {
	answers := &sim.Answers{Outputs: rows.New(batch.Points.Rows, 1)}
	for i, seed := range batch.Seeds {
		answers.Outputs.Data[i] = k.f(batch.Points.Row(i), random.Rand(int64(seed), "test"))
	}
	return answers, nil
}

// study returns the worst index's error, the share of intervals that hold and the greatest width.
func (k known) study(t testing.TB, runs int, seed int64) (o Output, worst, held, widest float64) {
	parameters := make([]space.Parameter, k.dim)
	for j := range parameters {
		parameters[j] = space.Parameter{Name: fmt.Sprint("x", j), Min: new(0.0), Max: new(1.0)}
	}
	s := New(Problem{Space: testkit.Must(space.New(parameters, nil)), Widths: []int{1}, Runs: runs, Seed: seed, MayBeStochastic: k.chance > 0})
	testkit.Must((&driver.Driver{Seed: seed, Budget: driver.Budget{Runs: runs}}).Experiment(t.Context(), s, k))
	o = testkit.Must(s.Finish(t.Context(), false))[0]
	for j, in := range o.Inputs {
		for e, estimate := range []Estimate{in.First, in.Total} {
			const known = 2e-5 // how well the truth is
			truth := [][]float64{k.first, k.total}[e][j]
			worst, widest = max(worst, math.Abs(estimate.Value-truth)), max(widest, estimate.Upper-estimate.Lower)
			if estimate.Lower-known <= truth && truth <= estimate.Upper+known {
				held += 1 / float64(2*k.dim)
			}
		}
	}
	return o, worst, held, widest
}

// BenchmarkIndices has a seed for each iteration.
func BenchmarkIndices(b *testing.B) {
	for _, k := range knowns {
		b.Run(k.name, func(b *testing.B) {
			k := k.solved(1 << 20)
			for _, runs := range []int{200, 1000, 10_000} {
				b.Run(fmt.Sprint(runs), func(b *testing.B) {
					var errors, widths, shares, left []float64
					for seed := int64(1); b.Loop(); seed++ {
						o, worst, held, widest := k.study(b, runs, seed)
						errors, widths, shares, left = append(errors, worst), append(widths, widest), append(shares, held), append(left, o.Unexplained)
					}
					b.ReportMetric(report.Median(errors), "worst-error")
					b.ReportMetric(report.Median(widths), "widest")
					b.ReportMetric(stat.Mean(shares, nil), "held")
					b.ReportMetric(report.Median(left), "unexplained")
				})
			}
		})
	}
}

func TestIndicesMatchTheirClosedForms(t *testing.T) {
	for _, c := range []struct {
		known
		runs          int
		worst, widest float64
	}{
		{ishigami, 200, 0.002, 0.02},
		// A Gaussian process alone is off by 0.02 here, and on the step the low-rank fit alone by more.
		{product("g", 0.37, 0, 1, 4.5, 9, 99), 200, 0.008, 0.05},
		{step.solved(1 << 16), 400, 0.04, 0.25},
		{rough, 3000, 0.15, 0.5},
		{noisy, 2000, 0.06, 0.3},
	} {
		o, worst, held, widest := c.study(t, c.runs, 1)
		if worst > c.worst || widest > c.widest || held < 0.8 {
			t.Errorf("%s is off by %.2g, and intervals of up to %.2g hold %.2g of its indices", c.name, worst, widest, held)
		}
		if (o.Chance != nil) != (c.chance > 0) || c.chance > 0 && (o.Chance.Lower > c.chance || o.Chance.Upper < c.chance) {
			t.Errorf("%s has the chance %+v, want %v", c.name, o.Chance, c.chance)
		}
	}
}
