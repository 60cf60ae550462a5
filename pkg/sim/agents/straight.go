package agents

import (
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// straightThrough is the [relaxation] whose gain is always 1. Tangents then
// flow along every transition of every agent, whatever its state, so a step
// works on whole matrices.
type straightThrough struct {
	*surrogate
	// chances and flows have p and db for each transition, shaped as tangents.
	chances, flows []rows.Matrix
	rest, ones     []float64
	// filledFrom has the class whose probabilities fill each agent's row of chances, and
	// when they were worked out.
	filledFrom []classVersion
}

type classVersion struct {
	class *class
	at    int
}

func newStraightThrough(s *surrogate, m *model) *straightThrough {
	agents, moving := len(s.taken), len(s.dp)
	g := &straightThrough{
		surrogate: s, rest: make([]float64, agents*moving), ones: slices.Repeat([]float64{1}, agents),
		filledFrom: make([]classVersion, agents),
	}
	for range m.transitions {
		g.chances, g.flows = append(g.chances, rows.New(agents, moving)), append(g.flows, rows.New(agents, moving))
	}
	return g
}

func (g *straightThrough) firstGains(state, float64) []float64 { return g.ones }

func (g *straightThrough) prepare() {
	for a, c := range g.population.home {
		if now := (classVersion{c, c.updatedAt}); g.filledFrom[a] != now {
			g.filledFrom[a] = now
			for k, chances := range g.chances {
				// A chance need not make sense for agents that never face it.
				chance := c.probabilities[k]
				if !numeric.Finite(chance) {
					chance = 0
				}
				for j := range chances.Row(a) {
					chances.Row(a)[j] = chance
				}
			}
		}
	}
}

func (g *straightThrough) step() bool {
	m := g.population.model
	for s, exits := range m.exits {
		rest := g.tangents[s].Data
		for i, k := range exits {
			if i > 0 {
				simd.Sub(g.rest, rest, g.flows[exits[i-1]].Data)
				rest = g.rest
			}
			simd.Mul(g.flows[k].Data, g.chances[k].Data, rest)
			g.addTrials(state(s), k)
		}
	}
	for k, t := range m.transitions {
		from, to := g.tangents[t.from].Data, g.tangents[t.to].Data
		simd.Sub(from, from, g.flows[k].Data)
		simd.Add(to, to, g.flows[k].Data)
	}
	return true
}

// addTrials adds dp to the flows of the agents that make the trial of k.
func (g *straightThrough) addTrials(s state, k int32) {
	flows, width, taken := g.flows[k].Data, len(g.dp), g.taken
	for _, c := range g.population.active {
		if c.state != s {
			continue
		}
		for _, partial := range g.population.eval.partials[k] {
			slope := c.probabilities[partial.output]
			for _, a := range c.members {
				switch at := int(a) * width; {
				case taken[a] < k:
				case partial.input < width:
					flows[at+partial.input] += slope
				default:
					g.addInputTangent(flows[at:at+width], slope, partial.input, a)
				}
			}
		}
	}
}
