package equations_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/kernels/isa/isatest"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
)

func TestMapWithLags(t *testing.T) {
	m := compile(t, `
steps: 6
states:
  - {name: older, initial: "x - 1", next: x}
  - {name: x, initial: 1, next: "x + older"}
  - {name: sign, initial: 1, next: "-sign"}`+outputs("x", "series(x, 3)", "at(older, 3)", "mean(x)", "sd(t)", "peak(sign*x)", "trough(sign*x)", "peak_time(sign)", "t"), "a")
	// x is 1, 1, 2, 3, 5, 8, 13.
	for o, want := range []float64{13, 2, 5, 13, 2, 33. / 7, 2, 13, -8, 0, 6} {
		near(t, m.Outputs[o].Name, m.values(t, 0)[o], want, 1e-14)
	}
	if m.Stochastic || !m.Smooth || m.Outputs[2] != (sim.Column{Name: "y1[1]", Output: 1}) {
		t.Errorf("traits = %+v", m.Traits)
	}
}

func sameBits(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool { return x == y || math.IsNaN(x) && math.IsNaN(y) })
}

func TestAnswersDependOnNeitherTheBatchNorTheKernels(t *testing.T) {
	for name, text := range map[string]string{
		"formula": outputs("a^b + poisson(99*a)", "log(b - 0.2)"),
		"map":     "steps: 9\n" + `states: [{name: x, initial: "uniform()", next: "sqrt(x + a*normal()) + bernoulli(b)"}]` + outputs("at(x, 9*a)", "at(x, 9*b)"),
		"ODE, some runs stiff, some blowing up": "duration: 2\ntolerance: 1e-5\n" +
			`states: [{name: x, initial: 1, rate: "10^(5*a)*(y - x)"}, {name: y, initial: 1, rate: "b*y^2*(t > 0.5)"}]` + outputs("peak(x)", "at(x, a)", "at(y, b)"),
	} {
		t.Run(name, func(t *testing.T) {
			m := compile(t, text, "a", "b")
			batch := &sim.Batch{Points: space.Sobol(70, 2), Seeds: numbered(70), Derivatives: sim.Exact}
			whole := m.batch(t, batch)
			if n := len(whole.Failures); n == 0 || n > 50 {
				t.Fatalf("%d runs failed, and the test needs some to", n)
			}
			isatest.Each(t, func(t *testing.T) {
				for run := 0; run < 70; run += 5 {
					alone := m.batch(t, batch.Slice(run, run+1))
					if !sameBits(alone.Outputs.Data, whole.Outputs.Row(run)) || !sameBits(alone.Jacobians.Data, whole.Jacobians.Row(run)) || alone.Failures[0] != whole.Failures[run] {
						t.Errorf("run %d alone: %v %v; in the batch: %v %v", run, alone.Outputs.Data, alone.Jacobians.Data, whole.Outputs.Row(run), whole.Jacobians.Row(run))
					}
				}
			})
		})
	}
}

func TestARunFailsAloneWithItsReason(t *testing.T) {
	for model, reason := range map[string]string{
		`{duration: 2, states: [{name: y, initial: 1, rate: 1}, {name: x, initial: 1, rate: "a*x^2"}]}`:                                             "the state x blows up",
		`{duration: 2, states: [{name: x, initial: 1, rate: "-a"}, {name: y, initial: 1, rate: "sqrt(x + 0.1)"}]}`:                                  "the rate of the state y is not a number",
		`{duration: 2, states: [{name: x, initial: 1, rate: "-a + 0*sqrt(x)"}]}`:                                                                    "the rate of the state x is not a number",
		`{duration: 2, states: [{name: x, initial: 1, rate: "max(5, asin(a*t))"}]}`:                                                                 "the rate of the state x is not a number",
		`{duration: 2, states: [{name: x, initial: "1/(1 - a)", rate: 0}]}`:                                                                         "the state x is not a finite",
		`{duration: 2, states: [{name: y, initial: 1, rate: 0}, {name: x, initial: 1, rate: "cos(1e7*a*t)"}]}`:                                      "more than 100000 steps, and the state x",
		`{duration: 2, steps: 1000, states: [{name: y, initial: 0, rate: 0, noise: 1}, {name: x, initial: 1, rate: "-700*a*x"}]}`:                   "the state x relaxes too fast",
		`{duration: 2, steps: 1000, states: [{name: x, initial: 0, rate: "1e6*a*(1.0001 < t < 1.0002)", noise: 0.01}]}`:                             "the state x follows a switch or a pulse",
		`{steps: 2000, states: [{name: y, initial: 1, next: y}, {name: x, initial: 1, next: "x*(1 + a)"}]}`:                                         "the state x is not a finite",
		`{steps: 2, states: [{name: x, initial: 1, next: "bernoulli(2*a)"}]}`:                                                                       "the state x is not a finite",
		`{steps: 2, states: [{name: x, initial: "-a", next: x}]}`:                                                                                   "the output y0 is not a finite",
		`{duration: 0.5, states: [{name: x, initial: 1, rate: 0}]}`:                                                                                 "outside the run",
		`{duration: 2, states: [{name: x, initial: 1, rate: 0}], events: [{at: "0.5 - a", set: {x: 2}}]}`:                                           "at is below 0",
		`{steps: 9, states: [{name: x, initial: 1, next: x}], events: [{at: 1, every: "1 - a/2", set: {x: 2}}]}`:                                    "repeats more often",
		`{duration: 9, states: [{name: x, initial: 1, rate: v}, {name: v, initial: 0, rate: "-9*a"}], events: [{when: "x < 0", set: {v: "-v/2"}}]}`: "keeps becoming true",
	} {
		m := compile(t, model+outputs("log(x + 1) + at(x, a)"), "a")
		a := m.batch(t, &sim.Batch{Points: rows.Of([]float64{0}, []float64{1}, []float64{0}), Seeds: numbered(3), Derivatives: sim.Exact})
		if len(a.Failures) != 1 || !strings.Contains(a.Failures[1], reason) || !math.IsNaN(a.Outputs.At(1, 0)) || math.IsNaN(a.Outputs.At(2, 0)) {
			t.Errorf("%s\nfailures %v, outputs %v, want %q", model, a.Failures, a.Outputs.Data, reason)
		}
	}
}

func TestMemoryDoesNotGrowWithTheSteps(t *testing.T) {
	allocations := func(length, state string) float64 {
		m := compile(t, length+"\nstates: [{name: x, initial: a, "+state+"}]"+outputs("peak(x)", "sd(x)", "series(x, 5)"), "a")
		return testing.AllocsPerRun(2, func() { m.repeat(t, 1, 0.5) })
	}
	for _, c := range [][3]string{{"steps: 10", "steps: 10000", `next: "x + normal()"`}, {"duration: 1", "duration: 500", `rate: "cos(t)"`}} {
		if short, long := allocations(c[0], c[2]), allocations(c[1], c[2]); long > short+2 {
			t.Errorf("%s: %v allocations, and %v with %s", c[1], long, short, c[0])
		}
	}
}

// soonCancelled ends once it has been asked often enough.
type soonCancelled struct {
	context.Context
	asked int
}

func (c *soonCancelled) Err() error {
	if c.asked++; c.asked > 100 {
		return context.Canceled
	}
	return nil
}

func TestALongRunWatchesItsContext(t *testing.T) {
	m := compile(t, "steps: 1e7\nstates: [{name: x, initial: a, next: x}]"+outputs("x"), "a")
	if _, err := m.Run(&soonCancelled{Context: t.Context()}, &sim.Batch{Points: rows.New(1, 1)}); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v", err)
	}
}

func TestOnlyTheDerivativesAskedFor(t *testing.T) {
	m := compile(t, outputs("a*b"), "a", "b")
	got := m.batch(t, &sim.Batch{Points: rows.Of([]float64{2, 3}), Derivatives: sim.Exact, By: []int{1}})
	if !sameBits(got.Jacobians.Data, []float64{math.NaN(), 2}) || len(got.Notes) > 0 {
		t.Errorf("got %+v", got)
	}
}

func BenchmarkForms(b *testing.B) {
	long, names := chain(100, 50, 4)
	for _, c := range []struct {
		name, text string
		names      []string
		runs       int
	}{
		{"SDE", "duration: 10\n" + `states: [{name: x, initial: 0, rate: "a*x - x^3", noise: b}]` + outputs("x", "sd(x)"), []string{"a", "b"}, 1024},
		{"Robertson", robertson + "duration: 1e5" + outputs("x"), []string{"a", "b"}, 1024},
		{"100 states", long, names, 32},
	} {
		for mode, derivatives := range []sim.Derivatives{sim.NoDerivatives, sim.Exact} {
			b.Run(c.name+[]string{"/outputs", "/jacobian"}[mode], func(b *testing.B) {
				m := compile(b, c.text, c.names...)
				batch := &sim.Batch{Points: space.Sobol(c.runs, len(c.names)), Seeds: numbered(c.runs), Derivatives: derivatives}
				for b.Loop() {
					m.batch(b, batch)
				}
				b.ReportMetric(float64(b.N*c.runs)/b.Elapsed().Seconds(), "runs/s")
			})
		}
	}
}
