package agents

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/internal/strict"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// view is what an agent's chances may read. It has real counts, so that the
// tests can differentiate by them.
type view struct {
	a, b, c           float64
	t, degree         float64
	neighbours, share []float64
}

// rule is a transition, written once for the engine and once in Go.
type rule struct {
	from, to int
	text     string
	chance   func(v view) float64
}

// example is a model of the parameters a, b and c. Its states are named by the
// letters of a word, and agents start in state 1 with probability a.
type example struct {
	name, states string
	rules        []rule
	// third is the probability of starting in state 2, in units of a.
	third    float64
	arrivals bool
}

var (
	infect = rule{0, 1, "1 - (1 - b)^neighbours(I)", func(v view) float64 { return 1 - math.Pow(1-v.b, v.neighbours[1]) }}
	byC    = func(from, to int) rule { return rule{from, to, "c", func(v view) float64 { return v.c }} }
	sir    = example{name: "SIR", states: "SIR", rules: []rule{infect, byC(1, 2)}, arrivals: true}
)

var examples = []example{
	sir,
	{name: "SIS", states: "SI", rules: []rule{infect, byC(1, 0)}},
	{name: "SEIR", states: "SIER", third: 0.5, arrivals: true, rules: []rule{
		{0, 2, infect.text, infect.chance}, {2, 1, "0.6", func(view) float64 { return 0.6 }}, byC(1, 3),
	}},
	{name: "two infectious states and outside infection", states: "SIAR", arrivals: true, rules: []rule{
		{0, 2, "1 - (1 - c/8)*exp(-b*(2*neighbours(I) + neighbours(A)/2))", func(v view) float64 {
			return 1 - (1-v.c/8)*math.Exp(-v.b*(2*v.neighbours[1]+v.neighbours[2]/2))
		}},
		byC(2, 1), {2, 3, "b", func(v view) float64 { return v.b }}, byC(1, 3),
	}},
	{name: "voter", states: "NY", rules: []rule{
		{0, 1, "b*neighbours(Y)/max(degree, 1)", func(v view) float64 { return v.b * v.neighbours[1] / max(v.degree, 1) }},
		{1, 0, "c*neighbours(N)/max(degree, 1)", func(v view) float64 { return v.c * v.neighbours[0] / max(v.degree, 1) }},
	}},
	{name: "threshold", states: "NY", rules: []rule{
		{0, 1, "neighbours(Y) > 0.37*degree ? b : c/10", func(v view) float64 {
			if v.neighbours[1] > 0.37*v.degree {
				return v.b
			}
			return v.c / 10
		}},
	}},
	{name: "vaccination by share and time", states: "SIR", rules: []rule{
		infect,
		{0, 2, "c*share(I)", func(v view) float64 { return v.c * v.share[1] }},
		{1, 2, "c*(t + 1)/(t + 3)", func(v view) float64 { return v.c * (v.t + 1) / (v.t + 3) }},
	}},
}

// spec returns the example as a model with the given outputs.
func (e example) spec(network string, steps int, outputs ...string) string {
	var text strings.Builder
	states := strings.Split(e.states, "")
	fmt.Fprintf(&text, "steps: %d\nagents:\n  network: {%s}\n  states: [%s]\n", steps, network, strings.Join(states, ", "))
	fmt.Fprintf(&text, "  initial:\n    %s: a\n", states[1])
	if e.third > 0 {
		fmt.Fprintf(&text, "    %s: %g*a\n", states[2], e.third)
	}
	text.WriteString("  transitions:\n")
	for _, r := range e.rules {
		fmt.Fprintf(&text, "  - {from: %s, to: %s, probability: %q}\n", states[r.from], states[r.to], r.text)
	}
	text.WriteString("outputs:\n")
	for i, output := range outputs {
		fmt.Fprintf(&text, "- {name: y%d, value: %q}\n", i, strings.NewReplacer("#0", states[0], "#1", states[1]).Replace(output))
	}
	return text.String()
}

// first returns the probability of starting in each state.
func (e example) first(point []float64) []float64 {
	a := point[0]
	return []float64{1 - a - e.third*a, a, e.third * a, 0}[:len(e.states)]
}

// look returns what an agent sees, given every agent's weight on every state.
func (e example) look(point []float64, t int, neighbours []int32, x [][]float64) view {
	v := view{a: point[0], b: point[1], c: point[2], t: float64(t), degree: float64(len(neighbours))}
	v.neighbours, v.share = make([]float64, len(e.states)), make([]float64, len(e.states))
	for s := range v.share {
		for _, b := range neighbours {
			v.neighbours[s] += x[b][s]
		}
		for b := range x {
			v.share[s] += x[b][s] / float64(len(x))
		}
	}
	return v
}

func (e example) oneHot(states []state) [][]float64 {
	x := make([][]float64, len(states))
	for a, s := range states {
		x[a] = make([]float64, len(e.states))
		x[a][s] = 1
	}
	return x
}

const (
	// kite has a hub, a triangle, a leaf and a hermit.
	kite       = `edges: {csv: "1,2\n1,3\n2,3\n1,4\n5,5\n"}`
	smallWorld = "small_world: {nodes: 200, neighbours: 10, rewire: 0.1}"
	abc        = "parameters: [{name: a, min: 0, max: 1}, {name: b, min: 0, max: 1}, {name: c, min: 0, max: 1}]\n"
)

func tryCompile(t testing.TB, parameters, text string) (*simulator, error) {
	t.Helper()
	var spec struct {
		Parameters []space.Parameter `json:"parameters"`
		sim.Model
	}
	if err := strict.Decode([]byte(parameters+text), &spec); err != nil {
		t.Fatal(err)
	}
	s, err := space.New(spec.Parameters, nil)
	if err != nil {
		t.Fatal(err)
	}
	inline := func(_ context.Context, s table.Source) ([]byte, error) { return []byte(s.CSV), nil }
	compiled, _, err := Compile(t.Context(), &spec.Model, s, inline)
	if err != nil {
		return nil, err
	}
	return compiled.(*simulator), nil
}

func compile(t testing.TB, text string) *simulator {
	t.Helper()
	s, err := tryCompile(t, abc, text)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func neighbourLists(s *simulator) [][]int32 {
	g := s.model.network.Graph()
	lists := make([][]int32, g.Nodes())
	for a := range int32(len(lists)) {
		if !g.Complete() {
			lists[a] = g.Neighbours(a)
			continue
		}
		for b := range int32(len(lists)) {
			if b != a {
				lists[a] = append(lists[a], b)
			}
		}
	}
	return lists
}

func replicates(point []float64, n int, derivatives sim.Derivatives) *sim.Batch {
	batch := &sim.Batch{Derivatives: derivatives, Temperature: 0.1}
	for i := range n {
		batch.Points.Append(point)
		batch.Seeds = append(batch.Seeds, random.RunSeed(1, i))
	}
	return batch
}

func run(t testing.TB, s *simulator, batch *sim.Batch) *sim.Answers {
	t.Helper()
	answers, err := s.Run(t.Context(), batch)
	if err != nil {
		t.Fatal(err)
	}
	return answers
}

func meanOf(m rows.Matrix, column int) (mean, standardError float64) {
	mean, sd := stat.MeanStdDev(m.Column(column), nil)
	return mean, sd / math.Sqrt(float64(m.Rows))
}

// slopeOf estimates a mean output's derivative, with the mean as baseline.
func slopeOf(a *sim.Answers, output, parameter int) (slope, standardError float64) {
	baseline, _ := meanOf(a.Outputs, output)
	terms := rows.New(a.Outputs.Rows, 1)
	for i := range terms.Data {
		terms.Data[i] = a.Jacobians.At(i, output*a.Scores.Cols+parameter) - baseline*a.Scores.At(i, parameter)
	}
	return meanOf(terms, 0)
}

// agree allows 4.5 standard errors, as the tests make about a thousand checks.
func agree(t *testing.T, what string, got, standardError, want float64) {
	t.Helper()
	testkit.Near(t, what, got, want, 4.5*standardError+1e-4)
}
