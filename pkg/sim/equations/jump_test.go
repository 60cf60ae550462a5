package equations_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// network returns the YAML of a stochastic model. states is like "x=1 y=0", and
// each reaction like "x -> y: k*x".
func network(settings, states string, reactions ...string) string {
	var listed []string
	for state := range strings.FieldsSeq(states) {
		name, initial, _ := strings.Cut(state, "=")
		listed = append(listed, fmt.Sprintf("{name: %s, initial: %q}", name, initial))
	}
	for i, reaction := range reactions {
		equation, rate, _ := strings.Cut(reaction, ": ")
		reactions[i] = fmt.Sprintf("{reaction: %q, rate: %q}", equation, rate)
	}
	return fmt.Sprintf("{stochastic: true, %s, states: [%s], reactions: [%s]}", settings, strings.Join(listed, ", "), strings.Join(reactions, ", "))
}

// meanIs checks a sample's mean to within four standard errors.
func meanIs(t *testing.T, what string, sample []float64, want float64) {
	t.Helper()
	mean, sd := stat.MeanStdDev(sample, nil)
	testkit.Near(t, what, mean, want, 4*sd/math.Sqrt(float64(len(sample)))+1e-9*math.Abs(want))
}

func varianceIs(t *testing.T, what string, sample []float64, want float64) {
	t.Helper()
	mean, squares := stat.Mean(sample, nil), make([]float64, len(sample))
	for i, x := range sample {
		squares[i] = (x - mean) * (x - mean)
	}
	meanIs(t, "the variance of "+what, squares, want)
}

// meansAre checks the means of n runs, and of their derivatives, against a function.
func (m model) meansAre(t *testing.T, n int, want func(p []float64) []float64, point ...float64) *sim.Answers {
	t.Helper()
	a := m.repeat(t, n, point...)
	if len(a.Failures)+len(a.Notes) > 0 {
		t.Fatalf("%d failures such as %q, notes %v", len(a.Failures), a.Failures[0], a.Notes)
	}
	for o, y := range want(point) {
		meanIs(t, m.Outputs[o].Name, a.Outputs.Column(o), y)
		for j, name := range m.names {
			up, down := slices.Clone(point), slices.Clone(point)
			up[j], down[j] = up[j]+1e-5, down[j]-1e-5
			slopes := a.Jacobians.Column(o*len(point) + j)
			for run := range slopes {
				slopes[run] -= y * a.Scores.At(run, j)
			}
			meanIs(t, "d"+m.Outputs[o].Name+"/d"+name, slopes, (want(up)[o]-want(down)[o])/2e-5)
		}
	}
	return a
}

// A path of immigration and death is Poisson at every time, with the mean of its ODE.
func TestJumpsAgreeWithTheirLinearODE(t *testing.T) {
	chain := []string{"-> x: 20*a", "x -> y: b*x", "y -> : 0.3*y"}
	for name, c := range map[string]struct {
		settings, states string
		reactions        []string
	}{
		"plain":    {"duration: 4", "x=0 y=0", chain},
		"seasonal": {"duration: 4", "x=0 y=0", []string{"-> x: 20*a*(1.1 + sin(5*t))", "x -> y: (t > 2 ? 3*b : 0)*x"}},
		"pulse":    {"duration: 4", "x=0 y=0", []string{"-> x: 5000*a*exp(-((t - 1.3)/0.002)^2)", "x -> y: b*x"}},
		"grouped": {"duration: 4", "x=0 y=0 z=0", append([]string{"-> y: 3", "x -> z: a*x/3", "x -> : 0.1*x", "z -> x: z*b", "z -> y: 2*z",
			"y -> x: a*b*y", "z -> : 0*z", "-> z: b"}, chain...)},
		"doses": {`duration: 4, events: [{at: 1, every: 1, set: {x: "x + 5"}}, {when: "t > 2.5", delay: 0.25, set: {k: "a"}}]`,
			"x=0 y=0 k=b", []string{"x -> y: k*x", "-> x: 4*a"}},
	} {
		t.Run(name, func(t *testing.T) {
			text := network(c.settings, c.states, slices.Clone(c.reactions)...) + outputs("x", "y", "at(x, 2)", "mean(x)", "integral(a*y*t)")
			text += "\n  - {name: late, value: \"mean(y)\", window: [1.5, 3]}"
			ode := compile(t, strings.Replace(text, "stochastic: true, ", "", 1), "a", "b")
			a := compile(t, text, "a", "b").meansAre(t, 4000, ode.itself(t), 0.6, 0.4)
			if name != "doses" {
				varianceIs(t, "x", a.Outputs.Column(0), ode.values(t, 0.6, 0.4)[0])
			}
		})
	}
}

// In an epidemic among three, each event is an infection or a recovery at known odds.
func TestEpidemicHasItsExactFinalSize(t *testing.T) {
	m := compile(t, network("duration: 200", "S=2 I=1", "S + I -> 2I: a*S*I", "I -> : b*I")+
		outputs("S == 2", "S == 1", "peak(I) == 3", "first_time(S + I < 3) < first_time(S < 2)", "count(I == 3)"), "a", "b")
	m.meansAre(t, 20_000, func(p []float64) []float64 {
		first, second := 2*p[0]/(2*p[0]+p[1]), p[0]/(p[0]+p[1])
		return []float64{1 - first, first * (1 - second) * (1 - second), first * second, 1 - first, first * second}
	}, 0.5, 0.7)
}

func TestLeapsKeepMeansAndVariances(t *testing.T) {
	n := testkit.Size(256, 1000)
	t.Run("decay", func(t *testing.T) {
		a := compile(t, network("duration: 3", "x=1e9 y=0", "x -> y: a*x")+outputs("x", "mean(x)"), "a").meansAre(t, n, func(p []float64) []float64 {
			return []float64{1e9 * math.Exp(-3*p[0]), 1e9 * -math.Expm1(-3*p[0]) / (3 * p[0])}
		}, 0.5)
		varianceIs(t, "x", a.Outputs.Column(0), 1e9*math.Exp(-1.5)*-math.Expm1(-1.5))
		if len(a.Approximations) != 1 {
			t.Errorf("approximations = %v", a.Approximations)
		}
	})
	t.Run("equilibrium beside a slow reaction", func(t *testing.T) {
		m := compile(t, network("duration: 10", "x=0 rare=0", "-> x: 1e6*a", "x -> : x", "-> rare: 1e-6*x", "rare -> : rare")+outputs("x", "rare"), "a")
		a := m.meansAre(t, n, func(p []float64) []float64 {
			return []float64{1e6 * p[0] * -math.Expm1(-10), p[0] * (1 - 11*math.Exp(-10))}
		}, 0.9)
		varianceIs(t, "x", a.Outputs.Column(0), 9e5)
	})
	t.Run("extinction before growth", func(t *testing.T) {
		a := compile(t, network("duration: 32", "x=1", "x -> 2x: x", "x -> : a*x")+outputs("x == 0", "x"), "a").batch(t,
			&sim.Batch{Points: rows.Matrix{Rows: n, Cols: 1, Data: slices.Repeat([]float64{0.5}, n)}, Seeds: numbered(n)})
		meanIs(t, "extinction", a.Outputs.Column(0), 0.5)
		meanIs(t, "x", a.Outputs.Column(1), math.Exp(16))
	})
	t.Run("a threshold", func(t *testing.T) {
		// Growth from 10⁸ waits for each of 10⁸ births, at rates of x.
		m := compile(t, network(`duration: 1, events: [{when: "x >= 2e8", set: {seen: x}}]`, "x=1e8 seen=0", "x -> 2x: x")+outputs("first_time(x >= 2e8)", "seen"))
		a := m.batch(t, &sim.Batch{Points: rows.New(n, 0), Seeds: numbered(n)})
		meanIs(t, "the time", a.Outputs.Column(0), math.Ln2)
		varianceIs(t, "the time", a.Outputs.Column(0), 0.5e-8)
		meanIs(t, "the count at the event", a.Outputs.Column(1), 2e8)
	})
	t.Run("recrossings", func(t *testing.T) {
		// A walk that has risen through a level falls back with the chance down/up.
		m := compile(t, network("duration: 1", "x=1e6", "-> x: 4e6", "x -> : 2e6")+outputs("count(x > 1.1e6)"))
		meanIs(t, "crossings", m.batch(t, &sim.Batch{Points: rows.New(4*n, 0), Seeds: numbered(4 * n)}).Outputs.Data, 2)
	})
	t.Run("a source with little noise", func(t *testing.T) {
		a := compile(t, network("duration: 3", "x=0", "-> x: 1e9*(1.2 + sin(3*t))")+outputs("x", "integral(x)")).batch(t, &sim.Batch{Points: rows.New(n/4, 0), Seeds: numbered(n / 4)})
		meanIs(t, "x", a.Outputs.Column(0), 1e9*(3.6+(1-math.Cos(9))/3))
		meanIs(t, "its integral", a.Outputs.Column(1), 1e9*(6.4-math.Sin(9)/9))
	})
	t.Run("a switch in time", func(t *testing.T) {
		compile(t, network("duration: 2", "x=1e8", "x -> : (t > 0.777 ? a : 0.1)*x")+outputs("x"), "a").meansAre(t, n/4, func(p []float64) []float64 {
			return []float64{1e8 * math.Exp(-0.0777-1.223*p[0])}
		}, 0.5)
	})
}

func TestAJumpRunDependsOnItsSeedAlone(t *testing.T) {
	reactions := []string{"x -> 2x: a*x", "x -> : 0.3*x", "x -> y: 0.01*x", "y -> x: y", "y -> : y", "-> y: 0.01", "y -> z: y", "z -> : z"}
	m := compile(t, network("duration: 21", "x=1 y=0 z=0", reactions...)+outputs("x", "peak(y)"), "a")
	all := m.repeat(t, 70, 0.9)
	for run := range 8 {
		alone := m.batch(t, &sim.Batch{Points: rows.Of([]float64{0.9}), Seeds: []int32{int32(9 * run)}})
		if !slices.Equal(alone.Outputs.Row(0), all.Outputs.Row(9*run)) {
			t.Errorf("seed %d gives %v alone, and %v in a batch with derivatives", 9*run, alone.Outputs.Row(0), all.Outputs.Row(9*run))
		}
	}
	if len(all.Approximations) == 0 || !slices.Contains(all.Outputs.Column(0), 0) {
		t.Errorf("the runs should both leap and die out: %v", all.Outputs.Column(0))
	}
}

func TestJumpDerivativesThatNoRunShowsAreBlank(t *testing.T) {
	for _, text := range []string{
		network("duration: 2", "x=100*a", "x -> : x"),
		network("duration: 2", "x=100", "x -> : (t > a)*x"),
		network("duration: 2", "x=100", "x -> : (a - 0.5)*x"),
		network("duration: 2", "x=0", "-> (10*a) x: 1"),
		network("duration: 2, events: [{at: a, set: {x: 0}}]", "x=0", "-> x: 10"),
	} {
		a := compile(t, text+outputs("x"), "a").repeat(t, 1, 0.5)
		if !math.IsNaN(a.Jacobians.At(0, 0)) || len(a.Notes) != 1 || len(a.Failures) > 0 {
			t.Errorf("%s\nderivative %v, notes %v, failures %v", text, a.Jacobians.Data, a.Notes, a.Failures)
		}
	}
}

func TestJumpFailuresAndFaults(t *testing.T) {
	for want, text := range map[string]string{
		"the state x fell below 0":            network("duration: 9", "x=1", "x -> : 5"),
		"reaction 2 of 2 is negative":         network("duration: 9", "x=1", "-> x: 5", "x -> : x*(3 - x)"),
		"reaction 1 of 2 is negative":         network("duration: 9", "x=1", "x -> : (a - 1)*x", "-> x: 5"),
		"reaction 1 of 1 is negative or not":  network("duration: 9", "x=0", "-> x: 1/x"),
		"x starts below 0":                    network("duration: 9", "x=a-4", "-> x: 1"),
		"more than 50 steps":                  network("duration: 9, max_steps: 50", "x=1", "-> x: 100"),
		"more than 200000 steps":              network("duration: 9, max_steps: 200000, tolerance: 0", "x=1e9", "x -> : x"),
		"states[0].initial: has 0.999":        network("duration: 9", "x=0.999", "-> x: 1"),
		"reactions[0].reaction: has 0.5":      network("duration: 9", "x=0", "-> 0.5 x: 1"),
		`"z" is not a state`:                  network("duration: 9", "x=0", "z -> x: 1"),
		"goes both ways":                      network("duration: 9", "x=0 y=0", "y <-> x: 1"),
		"may only compare the time itself":    network(`duration: 9, events: [{when: "sin(t) > 0.5", set: {x: 0}}]`, "x=0", "-> x: 1"),
		"stochastic: needs reactions":         network("duration: 9", "x=0"),
		"only reactions and events change":    strings.Replace(network("duration: 9", "x=0", "-> x: 1"), "initial", "rate: 1, initial", 1),
		"duration: is required for a stochas": network("max_steps: 9", "x=0", "-> x: 1"),
	} {
		got := ""
		if m, err := tryCompile(t, text+outputs("x"), "a"); err != nil {
			got = err.Error()
		} else {
			got = m.repeat(t, 1, 0.5).Failures[0]
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s\ngot %q, want %q", text, got, want)
		}
	}
}
