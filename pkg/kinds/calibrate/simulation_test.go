package calibrate_test

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gamut-sim/gamut/internal/kindtest"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/infer"
	"github.com/gamut-sim/gamut/pkg/kinds/calibrate"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
)

func TestSimulationsAloneGiveThePosteriorOfQuadrature(t *testing.T) {
	normal := func(y, mean, sd float64) float64 { return distuv.Normal{Mu: mean, Sigma: sd}.LogProb(y) }
	for name, c := range map[string]struct {
		value, data, noise string
		logLikelihood      func(a float64) float64
	}{
		"a shift":  {"a + 0.1*normal()", "y;1.3", "", func(a float64) float64 { return normal(1.3, a, 0.1) }},
		"a spread": {"a*normal()", "y;0.4", "", func(a float64) float64 { return normal(0.4, 0, a) }},
		"repeats": {"a*normal()", "y;0.4;-0.9;0.1;0.7;-0.3", "", func(a float64) float64 {
			return normal(math.Sqrt(1.56/5), 0, a) * 5
		}},
		"a common count": {"poisson(a)", "y;0", "", func(a float64) float64 { return -a }},
		"added noise":    {"a + 0.3*normal()", "y;2", "noise: {y: {normal: {sd: 0.4}}}", func(a float64) float64 { return normal(2, a, 0.5) }},
		"failures": {"a + 0.5*normal() + 0*sqrt(uniform() - a/3)", "y;2", "", func(a float64) float64 {
			return normal(2, a, 0.5) + math.Log1p(-a/3)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			got := run(t, "parameters: [{name: a, min: 0.1, max: 3}]\nmodel: {outputs: [{name: y, value: %q}]}\nobserved: %s\nbudget: {runs: 6000}\n%s", c.value, kindtest.Inline(c.data), c.noise)
			_, mean, sd := integrate(0.1, 3, c.logLikelihood)
			if got.matches(0, mean, sd, 0.2); got.Method != infer.Simulated || got.LogEvidence != nil || got.Runs > 6000 {
				t.Errorf("the method is %s, in %d runs", got.Method, got.Runs)
			}
		})
	}
}

func TestASeriesKeepsBothSignsOfAParameter(t *testing.T) {
	c := run(t, `
parameters: [{name: a, min: -2, max: 2}]
model: {steps: 8, states: [{name: x, initial: 0, next: "a^2 + 0.3*normal()"}]}
observed: %s
budget: {runs: 3000}`, kindtest.Inline("t,x;1,0.7;2,1.3;3,1.1;4,0.9;5,0.6;6,1.4;7,1;8,1"))
	testkit.Near(t, "the positive share", c.share("a", func(a float64) bool { return a > 0 }), 0.5, 0.1)
	testkit.Near(t, "the share within a deviation", c.share("a", func(a float64) bool { return math.Abs(a*a-1) < 0.3/math.Sqrt(8) }), 0.68, 0.07)
}

func TestDataThatNoSimulationIsLikeAreNotTrusted(t *testing.T) {
	c := run(t, `
parameters: [{name: a, min: 0, max: 1}]
model: {outputs: [{name: y, value: "a + 0.05*normal()"}, {name: z, value: "a + 0.05*normal()"}]}
observed: {csv: "y,z\n0.2,0.8"}
budget: {runs: 1000}`)
	if c.says("cannot produce these data"); c.Converged {
		t.Error("it converged")
	}
}

// program is an external model whose output is its first two parameters' sum, plus noise.
type program struct {
	noise float64
	calls *int
}

func (p program) Run(ctx context.Context, batch *sim.Batch) (*sim.Answers, error) {
	outputs := rows.New(batch.Points.Rows, 1)
	for i, seed := range batch.Seeds {
		outputs.Data[i] = batch.Points.At(i, 0) + batch.Points.At(i, 1) + p.noise*rand.New(rand.NewPCG(uint64(seed), 0)).NormFloat64()
	}
	*p.calls += outputs.Rows
	return &sim.Answers{Outputs: outputs}, ctx.Err()
}

const external = `{kind: calibrate, model: {external: true, outputs: [{name: y}]}, observed: {csv: "y\n1"},
 parameters: [{name: a, prior: {normal: {mean: 0, sd: 1}}}, {name: b, prior: {normal: {mean: 0, sd: 1}}}], `

func TestAnExternalModelGetsTheMethodThatSuitsIt(t *testing.T) {
	for method, c := range map[infer.Method]struct {
		noise float64
		rest  string
	}{
		infer.Simulated: {0.5, "budget: {runs: 1500}}"},
		infer.Exact:     {0, "noise: {y: {normal: {sd: 0.5}}}}"},
		infer.Emulated:  {0, "noise: {y: {normal: {sd: 0.5}}}, budget: {runs: 40}}"},
	} {
		calls := 0
		out := testkit.Must(engine.Run(t.Context(), []byte(external+c.rest), engine.Inputs{}, engine.Env{External: program{c.noise, &calls}}))
		got := calibration{kindtest.New(t), out.Result.(*calibrate.Result), out}
		if got.matches(0, 1/2.25, math.Sqrt(1-1/2.25), 0.12); got.Method != method || got.Runs != calls {
			t.Errorf("in place of %s, it took %s, and counted %d of %d runs", method, got.Method, got.Runs, calls)
		}
	}
}

func TestACancelledJobKeepsItsDrawsAndDoubtsThem(t *testing.T) {
	for noise, rest := range map[float64]string{0.5: "}", 0: "noise: {y: {normal: {sd: 0.5}}}}"} {
		ctx, cancel := context.WithCancelCause(t.Context())
		out, err := engine.Run(ctx, []byte(external+rest), engine.Inputs{}, engine.Env{External: program{noise, new(0)}, Report: func(p driver.Progress) {
			if p.Runs > 120 {
				cancel(driver.ErrCancelled)
			}
		}})
		testkit.Check(t, err)
		if r := out.Result.(*calibrate.Result); r.Converged || r.Stopped != driver.Cancelled || r.Samples != 4000 {
			t.Errorf("with noise %v, the result is %+v", noise, r)
		}
	}
}

// Here four statistics come from one number, so some combinations of them hold
// nothing but the trace that leaving a run out leaves of its own parameters.
func TestStatisticsTellNoMoreThanTheDataDo(t *testing.T) {
	c := run(t, `
parameters: [{name: a, min: 0, max: 1}, {name: b, min: 0, max: 1}, {name: c, min: 0, max: 1}, {name: d, min: 0, max: 1}]
model: {outputs: [{name: y, value: "a + 0.05*normal()"}, {name: z, value: "0*b*c*d"}, {name: u, value: "1"}, {name: v, value: "2"}, {name: w, value: "3"}]}
observed: {csv: "y,z,u,v,w\n0.5,0,1,2,3\n,0,1,2,3"}
budget: {runs: 3000}`)
	c.matches(0, 0.5, 0.05, 0.2)
	for parameter := 1; parameter < 4; parameter++ {
		c.matches(parameter, 0.5, math.Sqrt(1.0/12), 0.15)
	}
}
