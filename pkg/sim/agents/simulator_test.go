package agents

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// flip is a model in which agents go from A to B with the given probability.
func flip(probability string, outputs ...string) string {
	e := example{states: "AB", rules: []rule{{from: 0, to: 1, text: probability}}}
	return e.spec("lattice: {rows: 4, columns: 5}", 10, outputs...)
}

func sameBits(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool { return math.Float64bits(x) == math.Float64bits(y) })
}

func TestARunDependsOnItsSeedAlone(t *testing.T) {
	stream := random.New(1, "points")
	for _, e := range examples {
		text := e.spec("random: {nodes: 40, neighbours: 6}", 30, "#0", "sd(#1)")
		batch := replicates(make([]float64, 3), 20, sim.NoDerivatives)
		for i := range batch.Points.Data {
			batch.Points.Data[i] = math.Pow(stream.Float64(), 2) * 0.6 * float64(bit(i%7 != 0))
		}
		s := compile(t, text)
		plain := run(t, s, batch)
		for _, batch.Derivatives = range []sim.Derivatives{sim.Exact, sim.Gumbel, sim.StraightThrough} {
			whole := run(t, s, batch)
			// A surrogate sums a path step by step, which rounds another way.
			tolerance := 1e-14 * float64(bit(batch.Derivatives != sim.Exact))
			if !floats.EqualApprox(whole.Outputs.Data, plain.Outputs.Data, tolerance) {
				t.Errorf("%s: %s derivatives change the outputs", e.name, batch.Derivatives)
			}
			for _, i := range []int{7, 19} {
				alone := run(t, compile(t, text), batch.Slice(i, i+1))
				if !sameBits(alone.Outputs.Data, whole.Outputs.Row(i)) || !sameBits(alone.Jacobians.Data, whole.Jacobians.Row(i)) {
					t.Errorf("%s, %s: run %d differs when it is made alone", e.name, batch.Derivatives, i)
				}
			}
		}
	}
}

func TestForgottenClassesChangeNoRun(t *testing.T) {
	// High degrees and three counts make many more classes than are kept.
	e := example{states: "ABC", third: 1, rules: []rule{
		{from: 0, to: 1, text: "neighbours(B)/degree"}, {from: 1, to: 2, text: "neighbours(C)/degree"}, {from: 2, to: 0, text: "neighbours(A)/degree"},
	}}
	s := compile(t, e.spec("random: {nodes: 300, neighbours: 80}", 60, "A", "B"))
	batch, veteran := replicates([]float64{0.3, 0, 0}, 4, sim.NoDerivatives), newRunner(s.model, sim.NoDerivatives, 0)
	got, want := s.model.blankAnswers(batch), s.model.blankAnswers(batch)
	for i := range batch.Seeds {
		fresh := newRunner(s.model, sim.NoDerivatives, 0)
		if err := errors.Join(veteran.answer(t.Context(), batch, i, got), fresh.answer(t.Context(), batch, i, want)); err != nil {
			t.Fatal(err)
		}
	}
	if kept := len(veteran.events.population.classes); !sameBits(got.Outputs.Data, want.Outputs.Data) || kept > 2*spareClasses {
		t.Errorf("got %v with %d classes kept, want %v", got.Outputs.Data, kept, want.Outputs.Data)
	}
}

func TestSummariesOfAKnownPath(t *testing.T) {
	// Everyone moves in the step from time 3, so B is 0 four times, then 1.
	s := compile(t, flip("t == 3", "peak_time(B)", "mean(share(B))", "sd(B)", "at(B, 3.4)", "at(B, 8*b)", "trough(A - t)", "100*series(B, 5)", "series(A, 3) - series(B, 3)"))
	got := run(t, s, replicates([]float64{0, 0.5, 0}, 1, sim.NoDerivatives)).Outputs.Data
	want := []float64{4, 7.0 / 11, math.Sqrt(28) / 11, 0, 1, -10, 0, 100, 100, 100, 100, 1, -1, -1}
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-14 }) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestARunFailsAlone(t *testing.T) {
	for _, c := range []struct{ spec, want string }{
		{flip("2*b", "B"), "from A to B, is above 1"},
		{flip("0.5 - b", "B"), "from A to B, is below 0"},
		{flip("sqrt(0.5 - b)", "B"), "from A to B, is not a number"},
		{flip("1 - (1 - 2*b)^neighbours(B)", "B"), "from A to B, is above 1"},
		{flip("t < 9 ? 0 : 2*b", "B"), "from A to B, is above 1"},
		{flip("c", "sqrt(0.5 - b)"), "y0 is NaN"},
		{flip("c", "peak(sqrt(0.5 - b*t/10))"), "y0 is NaN"},
		{flip("c", "at(B, 20*b)"), "y0 is NaN"},
		{strings.Replace(flip("c", "B"), "B: a", "B: 2*b", 1), "the initial probability of B is above 1"},
		{strings.Replace(sir.spec(kite, 1, "S"), "I: a", "I: b\n    R: b", 1), "the sum of the initial probabilities is above 1"},
	} {
		for _, derivatives := range []sim.Derivatives{sim.NoDerivatives, sim.Exact, sim.Gumbel} {
			batch := replicates([]float64{0.3, 0.5, 0.5}, 3, derivatives)
			batch.Points.Row(1)[1] = 0.6
			answers := run(t, compile(t, c.spec), batch)
			if len(answers.Failures) != 1 || !strings.Contains(answers.Failures[1], c.want) || !math.IsNaN(answers.Outputs.At(1, 0)) {
				t.Errorf("%s: got %v, want %q", c.spec, answers.Failures, c.want)
			}
		}
	}
}

func TestChancesThatFailNoRun(t *testing.T) {
	for probability, want := range map[string]float64{
		"1 + 1e-12*b":         1,
		"-1e-12*b":            0,
		"neighbours(B)*b*100": 0, // above 1 only for counts that nobody has
	} {
		answers := run(t, compile(t, flip(probability, "B")), replicates([]float64{0, 1, 1}, 1, sim.NoDerivatives))
		if got := answers.Outputs.At(0, 0); got != want {
			t.Errorf("%s: got %g and %v, want %g", probability, got, answers.Failures, want)
		}
	}
}

func TestUnknownDerivativesAreExplained(t *testing.T) {
	for spec, want := range map[string]string{
		flip("neighbours(B)/degree > b ? c : 0", "B"): "a probability has a hard threshold",
		flip("c*floor(4*b + 1)/4", "B"):               "a probability has a hard threshold",
		flip("sqrt(b)*c", "B"):                        "a probability is infinitely steep",
		flip("c", "B > b"):                            "an output has a hard threshold",
		flip("c", "at(B, b)"):                         "an output has a hard threshold",
		flip("c", "B + sqrt(b)"):                      "an output is infinitely steep",
	} {
		answers := run(t, compile(t, spec), replicates([]float64{0.3, 0, 0.1}, 1, sim.Exact))
		row := answers.Jacobians.Row(0)
		if !numeric.Finite(row[0]+row[2]) || !math.IsNaN(row[1]) || len(answers.Notes) != 1 || !strings.Contains(answers.Notes[0], "by b is unknown: "+want) {
			t.Errorf("%s: got %v and %q, want %q", spec, row, answers.Notes, want)
		}
	}
}

func TestFixedAndChoiceParameters(t *testing.T) {
	s, err := tryCompile(t, "parameters: [{name: a, value: 0}, {name: policy, choices: [none, masks]}, {name: b, min: 0, max: 1}]\n",
		"define: {risk: 'policy == \"masks\" ? b/2 : b'}\n"+flip("risk", "A"))
	if err != nil {
		t.Fatal(err)
	}
	answers := run(t, s, replicates([]float64{0, 1, 0.2}, 4000, sim.Exact))
	got, se := slopeOf(answers, 0, 2)
	agree(t, "dA/db", got, se, -5*math.Pow(0.9, 9))
	if len(answers.Notes) > 0 {
		t.Errorf("got the notes %q", answers.Notes)
	}

	batch := replicates([]float64{0, 1, 0.2}, 4000, sim.Exact)
	batch.By = []int{2, 0}
	byFixed := run(t, s, batch)
	got, se = slopeOf(byFixed, 0, 0)
	agree(t, "dA/da", got, se, -math.Pow(0.9, 10))
	if !sameBits(byFixed.Outputs.Data, answers.Outputs.Data) || !sameBits(byFixed.Scores.Column(2), answers.Scores.Column(2)) {
		t.Error("differentiating by a fixed parameter changes the runs")
	}
}

func TestFaults(t *testing.T) {
	good := sir.spec(kite, 10, "S")
	for _, c := range []struct{ old, with, want string }{
		{"steps: 10", "", "steps: is required for an agent model"},
		{"steps: 10", "steps: 1e7", "steps: must be from 1 to 1000000"},
		{kite, "", "agents.network: needs exactly one"},
		{"[S, I, R]", "[S]", "agents.states: must list from 2"},
		{"[S, I, R]", "[S, I, R, I, b, 2x]", "states[3]: the name I is already in use\nagents.states[4]: the name b is"},
		{"I: a", "S: a", "agents.initial.S: must be left out"},
		{"I: a", "I: share(S)", "agents.initial.I: cannot read share(S)"},
		{"to: R", "to: I", "agents.transitions[1].to: must differ"},
		{"from: S", "from: X", `agents.transitions[0].from: "X" is not one of S, I, R`},
		{"neighbours(I)", "neighbours(b)", "neighbours takes the name of a state"},
		{"neighbours(I)", "neighbors(I)", `did you mean "neighbours"`},
		{`"c"`, `"peak(I)"`, "agents.transitions[1].probability: cannot read peak"},
		{`"c"`, `"uniform()"`, "unknown function"},
		{`"S"`, `"degree"`, "outputs[0].value: cannot read degree"},
		{`"S"`, `"peak(neighbours(I))"`, "cannot read neighbours(I)"},
		{`"S"`, `"peak(mean(I))"`, "cannot read mean"},
		{`"S"`, `"at(I, 11)"`, "the time 11 is outside the run"},
		{`"S"`, `"series(I, b)"`, "a whole number from 1 to 10"},
		{`"S"`, `"series(I, 3) + series(S, 4)"`, "mixes series of 3 and 4 points"},
	} {
		if _, err := tryCompile(t, abc, strings.Replace(good, c.old, c.with, 1)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %s: got %v, want %q", c.with, err, c.want)
		}
	}
}

// countdown is a context that ends once it has been asked often enough.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancelStopsALongRun(t *testing.T) {
	s := compile(t, examples[1].spec("complete: {nodes: 10000}", MaxSteps, "I"))
	for _, derivatives := range []sim.Derivatives{sim.NoDerivatives, sim.Exact, sim.Gumbel, sim.StraightThrough} {
		_, err := s.Run(&countdown{t.Context(), 20}, replicates([]float64{0.5, 1e-4, 0.1}, 1, derivatives))
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%q: got %v", derivatives, err)
		}
	}
}
