package agents

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/strict"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// To the enumeration, a weight of k is a neighbour that is listed k times.
func TestWeightedAndDirectedEdgesMatchEnumeration(t *testing.T) {
	const rows = `edges: {csv: "from,to,w\n1,2,1\n1,3,2\n2,3,3\n4,1,1\n4,1,1\n2,4,0\n"}, `
	for network, lists := range map[string][][]int32{
		"directed: true":            {{3}, {0}, {0, 1}, {1}},
		"weight: w":                 {{1, 2, 2, 3, 3}, {0, 2, 2, 2}, {0, 0, 1, 1, 1}, {0, 0}},
		"weight: w, directed: true": {{3, 3}, {0}, {0, 0, 1, 1, 1}, {}},
	} {
		for _, e := range examples {
			t.Run(e.name+" "+network, func(t *testing.T) {
				s := compile(t, e.spec(rows+network, enumeratedSteps, enumerated...))
				checkLaw(t, e, s, lists, []float64{0.3, 0.35, 0.25}, 8000)
			})
		}
	}
}

func TestFractionalWeightsAddUpExactly(t *testing.T) {
	s := compile(t, `steps: 2
agents:
  network: {edges: {csv: "from,to,weight\na,c,0.1\nb,c,0.2"}, weight: weight, directed: true}
  states: [N, Y]
  transitions: [{from: N, to: Y, probability: "degree == 0 || neighbours(Y) == 0.3"}]
outputs: [{name: y, value: Y}]`)
	if got := run(t, s, replicates([]float64{0, 0, 0}, 1, "")).Outputs.At(0, 0); got != 1 {
		t.Errorf("the share is %v", got)
	}
}

const people = `attributes: {csv: "id,age,sex,town\n3,80,f,\n1,10,m,Ely\n2,40,f,Wells\n4,40,m,Ripon"}`

func TestAttributesGiveEachAgentItsChance(t *testing.T) {
	for _, network := range []string{"complete: {nodes: 4}", "lattice: {rows: 2, columns: 2}", `edges: {csv: "1,2\n2,3\n"}`} {
		s := compile(t, fmt.Sprintf(`steps: 3
agents:
  network: {%s}
  %s
  states: [N, Y]
  transitions: [{from: N, to: Y, probability: "a*age/100*(sex == 'f' ? 1 : 0.5)"}]
outputs: [{name: y, value: Y}]`, network, people))
		var mean, slope float64
		for _, rate := range []float64{0.8, 0.05, 0.4, 0.2} {
			escape := 1 - 0.6*rate
			mean, slope = mean+(1-escape*escape*escape)/4, slope+3*rate*escape*escape/4
		}
		answers := run(t, s, replicates([]float64{0.6, 0, 0}, 20_000, sim.Exact))
		got, se := meanOf(answers.Outputs, 0)
		agree(t, network, got, se, mean)
		got, se = slopeOf(answers, 0, 0)
		agree(t, "the slope on "+network, got, se, slope)
	}
}

func TestAttributesFollowTheirIDs(t *testing.T) {
	// Agent 3, who is 80, starts it. Only 1 hears from 3, and only 4 from 1.
	s := compile(t, `steps: 3
agents:
  network: {edges: {csv: "from,to\n3,1\n1,4\n2,3"}, directed: true}
  `+people+`
  states: [N, Y]
  transitions: [{from: N, to: Y, probability: "age == 80 || neighbours(Y) > 0"}]
outputs: [{name: y, value: "series(Y, 3)"}]`)
	if got := run(t, s, replicates([]float64{0, 0, 0}, 1, "")).Outputs.Row(0); !slices.Equal(got, []float64{0.25, 0.5, 0.75}) {
		t.Errorf("the shares are %v", got)
	}
}

func TestACountIsExactAndTheOthersDraw(t *testing.T) {
	s := compile(t, `steps: 1
agents:
  network: {edges: {csv: "1,2\n1,3\n1,4\n1,5\n"}}
  states: [S, I, V]
  initial: {I: {count: 2}, V: a}
  transitions: [{from: S, to: I, probability: "neighbours(I) > 0"}]
outputs: [{name: first, value: "at(I, 0)"}, {name: last, value: I}, {name: spared, value: V}]`)
	for _, a := range []float64{0, 0.3} {
		answers := run(t, s, replicates([]float64{a, 0, 0}, 20_000, sim.Exact))
		if first := answers.Outputs.Column(0); slices.Min(first) != 0.4 || slices.Max(first) != 0.4 {
			t.Errorf("the first shares run from %v to %v", slices.Min(first), slices.Max(first))
		}
		// The hub is a first case in two runs of five, and then infects three.
		const infected = (0.4*3 + 0.6*1) / 5
		got, se := meanOf(answers.Outputs, 1)
		agree(t, "the last share", got, se, 0.4+infected*(1-a))
		got, se = slopeOf(answers, 1, 0)
		agree(t, "its slope", got, se, -infected)
	}
	through := run(t, s, replicates([]float64{0.3, 0, 0}, 1, sim.StraightThrough))
	testkit.Near(t, "the surrogate slope of the spared", through.Jacobians.At(0, 2*3), 0.6, 1e-12)
}

func TestFaultsOfAttributesAndCounts(t *testing.T) {
	for _, c := range [][4]string{
		{"complete: {nodes: 5}", people, "a", "has 4 rows, and the network has 5 agents"},
		{`edges: {csv: "1,2\n2,7\n"}`, people, "a", `no row for the agent "7"`},
		{"complete: {nodes: 4}", people, "town == 'Ely'", "row 2"},
		{"complete: {nodes: 2}", `attributes: {csv: "id,b\n1,0\n2,1"}`, "a", "the name b is already in use"},
		{"complete: {nodes: 2}", `attributes: {csv: "id,x\n1,0\n1,1"}`, "a", "each agent needs one row"},
		{"complete: {nodes: 3}", `attributes: {csv: "id,x\n1,0\n2,1\n3,1O"}`, "x", `"1O"`},
		{"complete: {nodes: 3}", `attributes: {csv: "id,x\n1,child\n2,adult\n3,Child"}`, "x == 'child'", `"Child" and "child" differ only in case`},
		{"complete: {nodes: 5}", `attributes: {csv: "id,x\n1,Aa\n2,AA\n3,none\n4,N/A\n5,aa"}`, "x == 'AA'", `row 5, column "x": a probability reads this`},
		{"complete: {nodes: 2}", "initial: {Y: {cuont: 1}}", "a", `agents.initial.Y.cuont`},
		{"complete: {nodes: 2}", "initial: {Y: {count: t}}", "a", "agents.initial.Y.count: cannot read t"},
		{"complete: {nodes: 2}, directed: true", "initial: {}", "a", "directed: goes with edges only"},
		{`edges: {csv: "from,to,w\n1,2,1\n2,1,3"}, weight: w`, "initial: {}", "a", "set directed: true"},
		{`edges: {csv: "from,to,w\n1,2,1\n2,3,"}, weight: w`, "initial: {}", "a", "weight: is missing for edge 2"},
	} {
		text := fmt.Sprintf("steps: 1\noutputs: [{name: y, value: Y}]\nagents: {network: {%s}, %s, states: [N, Y], transitions: [{from: N, to: Y, probability: %q}]}", c[0], c[1], c[2])
		err := strict.Decode([]byte(text), new(sim.Model))
		if err == nil {
			_, err = tryCompile(t, abc, text)
		}
		if err == nil || !strings.Contains(err.Error(), c[3]) {
			t.Errorf("%s\ngave %v, want %q", text, err, c[3])
		}
	}
}

func TestAttributeHeadersMayDifferInCaseAndUnits(t *testing.T) {
	for _, header := range []string{"Age,SEX,A", "age (years),Sex,A", "AGE [y],sex,A"} {
		// The parameter a is 1, whatever the column A holds.
		s := compile(t, fmt.Sprintf(`steps: 1
define: {old: "age > 50"}
agents:
  network: {complete: {nodes: 4}}
  attributes: {csv: "id,%s\n1,80,f,0\n2,70,m,0\n3,10,f,0\n4,20,m,0"}
  states: [N, Y]
  transitions: [{from: N, to: Y, probability: "a*(old && sex == 'f')"}]
outputs: [{name: y, value: Y}]`, header))
		if got := run(t, s, replicates([]float64{1, 0, 0}, 1, "")).Outputs.At(0, 0); got != 0.25 {
			t.Errorf("under %s the share is %v", header, got)
		}
	}
}
