package agents

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// next returns the law of an agent's next state.
func (e example) next(s state, v view) []float64 {
	law := make([]float64, len(e.states))
	law[s] = 1
	for _, r := range e.rules {
		if r.from == int(s) {
			p := law[s] * r.chance(v)
			law[s], law[r.to] = law[s]-p, law[r.to]+p
		}
	}
	return law
}

// enumerated lists the outputs whose means enumerate returns.
var enumerated = []string{"share(#0)", "#1^2 + b*#0", "mean(#1)"}

// enumerate carries the probability of every configuration through the steps.
func (e example) enumerate(point []float64, lists [][]int32, steps int) []float64 {
	n, states := len(lists), len(e.states)
	spread := func(into []float64, mass float64, laws [][]float64) {
		var choose func(a, index int, mass float64)
		choose = func(a, index int, mass float64) {
			if a == n {
				into[index] += mass
				return
			}
			for s, p := range laws[a] {
				if p != 0 {
					choose(a+1, index*states+s, mass*p)
				}
			}
		}
		choose(0, 0, mass)
	}
	masses, means := make([]float64, int(math.Pow(float64(states), float64(n)))), make([]float64, 3)
	spread(masses, 1, slices.Repeat([][]float64{e.first(point)}, n))
	for t := range steps + 1 {
		after := make([]float64, len(masses))
		for index, mass := range masses {
			if mass == 0 {
				continue
			}
			configuration, laws := make([]state, n), make([][]float64, n)
			for a := n - 1; a >= 0; a, index = a-1, index/states {
				configuration[a] = state(index % states)
			}
			x := e.oneHot(configuration)
			share := e.look(point, t, nil, x).share
			if means[2] += mass * share[1] / float64(steps+1); t == steps {
				means[0] += mass * share[0]
				means[1] += mass * (share[1]*share[1] + point[1]*share[0])
				continue
			}
			for a, s := range configuration {
				laws[a] = e.next(s, e.look(point, t, lists[a], x))
			}
			spread(after, mass, laws)
		}
		masses = after
	}
	return means
}

// checkAgainstEnumeration compares means, and their derivatives by one-sided
// differences that stay within the box.
func checkAgainstEnumeration(t *testing.T, e example, network string, point []float64, runs int) {
	t.Helper()
	s := compile(t, e.spec(network, enumeratedSteps, enumerated...))
	checkLaw(t, e, s, neighbourLists(s), point, runs)
}

const enumeratedSteps = 4

func checkLaw(t *testing.T, e example, s *simulator, lists [][]int32, point []float64, runs int) {
	t.Helper()
	answers := run(t, s, replicates(point, runs, sim.Exact))
	if len(answers.Failures)+len(answers.Notes) > 0 {
		t.Fatal(answers.Failures[0], answers.Notes)
	}
	want := e.enumerate(point, lists, enumeratedSteps)
	for o, name := range enumerated {
		got, se := meanOf(answers.Outputs, o)
		agree(t, name, got, se, want[o])
	}
	for j := range point {
		moved, h := slices.Clone(point), math.Copysign(1e-7, 0.5-point[j])
		moved[j] += h
		for o, there := range e.enumerate(moved, lists, enumeratedSteps) {
			got, se := slopeOf(answers, o, j)
			agree(t, fmt.Sprintf("d %s/d %c", enumerated[o], 'a'+j), got, se, (there-want[o])/h)
		}
	}
}

func TestMeansAndSlopesMatchEnumeration(t *testing.T) {
	for _, e := range examples {
		for _, network := range []string{kite, "complete: {nodes: 4}"} {
			t.Run(e.name+" "+network[:5], func(t *testing.T) {
				checkAgainstEnumeration(t, e, network, []float64{0.3, 0.35, 0.25}, 20_000)
			})
		}
	}
}

func TestSlopesAtTheEndsOfProbabilities(t *testing.T) {
	for _, e := range examples {
		for _, point := range [][]float64{{0, 0.4, 0.3}, {0.3, 0, 0.3}, {0.3, 1, 0}, {0.3, 1e-9, 1}, {1 / (1 + e.third), 0.4, 0.3}} {
			t.Run(fmt.Sprint(e.name, point), func(t *testing.T) { checkAgainstEnumeration(t, e, kite, point, 4000) })
		}
	}
}

func TestANearCertainTrialCountsOnlyWhenReached(t *testing.T) {
	e := example{states: "ABC", rules: []rule{{0, 1, "b", func(v view) float64 { return v.b }}, byC(0, 2)}}
	checkAgainstEnumeration(t, e, kite, []float64{0.2, 0.4, 0}, 4000)
}

// stepped lists the outputs of step.
var stepped = []string{"#0", "#1", "peak(#1)", "peak_time(#1)", "trough(#0)", "sd(#1)", "at(#1, 7)", "mean(t*#1)"}

// step is the plain simulator: every agent, every step, a draw a transition.
func (e example) step(point []float64, lists [][]int32, steps int, stream *random.Stream) []float64 {
	n := len(lists)
	states := make([]state, n)
	for a := range states {
		u := stream.Float64()
		for first := e.first(point); u > first[states[a]]; states[a]++ {
			u -= first[states[a]]
		}
	}
	var first, second, timed []float64
	for t := range steps + 1 {
		v := e.look(point, t, nil, e.oneHot(states))
		for s := range v.share {
			v.share[s] = math.Round(v.share[s]*float64(n)) / float64(n)
		}
		first, second, timed = append(first, v.share[0]), append(second, v.share[1]), append(timed, v.t*v.share[1])
		before := slices.Clone(states)
		for a, list := range lists {
			clear(v.neighbours)
			for _, b := range list {
				v.neighbours[before[b]]++
			}
			v.degree = float64(len(list))
			for _, r := range e.rules {
				if r.from == int(before[a]) && stream.Float64() < r.chance(v) {
					states[a] = state(r.to)
					break
				}
			}
		}
	}
	return []float64{
		first[steps], second[steps], floats.Max(second), float64(floats.MaxIdx(second)), floats.Min(first),
		stat.PopStdDev(second, nil), second[7], stat.Mean(timed, nil),
	}
}

func TestPathsMatchPlainStepping(t *testing.T) {
	const steps = 70
	point := []float64{0.1, 0.05, 0.04}
	for _, e := range examples {
		s := compile(t, e.spec("random: {nodes: 30, neighbours: 4}", steps, stepped...))
		if (s.model.contagion >= 0) != e.arrivals {
			t.Errorf("%s: the contagion is %d", e.name, s.model.contagion)
		}
		var plain rows.Matrix
		stream := random.New(1, e.name)
		for range 500 {
			plain.Append(e.step(point, neighbourLists(s), steps, &stream))
		}
		answers := run(t, s, replicates(point, 1500, sim.NoDerivatives))
		for o, name := range stepped {
			got, se := meanOf(answers.Outputs, o)
			want, plainSE := meanOf(plain, o)
			agree(t, e.name+": "+name, got, math.Hypot(se, plainSE), want)
		}
	}
}

func TestBothSamplersHaveOneLaw(t *testing.T) {
	for _, e := range examples {
		if !e.arrivals {
			continue
		}
		text := e.spec(smallWorld, 1000, "#0", "#1", "#0^2", "peak(#1)")
		fast, general := compile(t, text), compile(t, text)
		general.model.contagion = -1
		for _, point := range [][]float64{{0.3, 2e-4, 6e-4}, {0.02, 0.02, 0.1}} {
			checkSameMeans(t, e.name, fast, general, point)
		}
	}
}

func TestSweepingAndJumpingHaveOneLaw(t *testing.T) {
	for _, e := range examples {
		text := e.spec("random: {nodes: 30, neighbours: 4}", 40, "#0", "#1", "#0^2", "peak(#1)")
		sweeping, jumping := compile(t, text), compile(t, text)
		sweeping.model.contagion, sweeping.model.busy = -1, 0
		jumping.model.contagion, jumping.model.busy = -1, math.Inf(1)
		checkSameMeans(t, e.name, sweeping, jumping, []float64{0.1, 0.08, 0.05})
	}
}

func checkSameMeans(t *testing.T, name string, first, second *simulator, point []float64) {
	t.Helper()
	batch := replicates(point, 800, sim.NoDerivatives)
	a, b := run(t, first, batch), run(t, second, batch)
	for o := range a.Outputs.Cols {
		got, se := meanOf(a.Outputs, o)
		want, otherSE := meanOf(b.Outputs, o)
		agree(t, fmt.Sprint(name, point, o), got, math.Hypot(se, otherSE), want)
	}
}

func TestSIRWithoutInfection(t *testing.T) {
	const i0, gamma, steps, degree = 0.1, 0.1, 50, 10
	answers := run(t, compile(t, sir.spec(smallWorld, steps, "S", "I")), replicates([]float64{i0, 0, gamma}, 3000, sim.Exact))
	left := math.Pow(1-gamma, steps)
	got, se := meanOf(answers.Outputs, 1)
	agree(t, "I", got, se, i0*left)
	got, se = slopeOf(answers, 1, 2)
	agree(t, "dI/dγ", got, se, -i0*steps*left/(1-gamma))
	got, se = slopeOf(answers, 0, 1)
	agree(t, "dS/dβ", got, se, -degree*i0*(1-i0)*(1-left)/gamma)
	if se > 0.1 {
		t.Errorf("dS/dβ has a standard error of %g", se)
	}
}

func TestManyAgents(t *testing.T) {
	// With β = 1 and no recovery, infection reaches an agent if a seed lies
	// within as many edges as there are steps: 25 cells of a lattice, for 3.
	s := compile(t, sir.spec("lattice: {rows: 250, columns: 400, wrap: true}", 3, "S"))
	got, se := meanOf(run(t, s, replicates([]float64{0.02, 1, 0}, 20, sim.NoDerivatives)).Outputs, 0)
	agree(t, "S", got, se, math.Pow(0.98, 25))
}
