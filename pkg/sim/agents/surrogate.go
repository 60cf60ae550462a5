package agents

import (
	"context"
	"slices"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// surrogate follows a path and carries tangents along it, as if the states were
// real numbers: x[s][a] is 1 if agent a is in state s, and otherwise 0.
//
// In each step, with r = x[s][a] at first, each transition out of s draws
// b = Bernoulli(r·p), moves b from s to its other state, and takes b from r. The
// draws are hard. Their tangents are db = gain·(p·dr + r·dp), and the gain is
// what tells one [relaxation] from another.
type surrogate struct {
	population *population
	initial    *initial
	placement  *placement
	relaxation relaxation
	ctx        context.Context
	draws      random.Stream
	time       int
	// taken has the transition that each agent makes in this step. An agent
	// makes the trial of its exit k if taken ≥ k.
	taken []int32

	// tangents has dx for each state: a row an agent, a column a moving parameter.
	tangents []rows.Matrix
	// totals has their sums over the agents, a row a state. It is kept up to
	// date during a run only if something reads it.
	totals        rows.Matrix
	totalsAreRead bool
	// history has the totals at every time, if there are path summaries.
	history []float64
	dp      []float64
}

// relaxation is a way to give tangents to hard draws.
type relaxation interface {
	// firstGains returns each agent's gain in its trial to start in state s,
	// which has the given chance for those that are in no earlier state.
	firstGains(s state, chance float64) []float64
	// prepare is called when the classes or their probabilities may have changed.
	prepare()
	// step takes the tangents through one step, and reports whether any moved.
	step() bool
}

func newSurrogate(m *model, placement *placement, kind sim.Derivatives, temperature float64) *surrogate {
	agents, moving := m.network.Nodes, m.inputs.moving
	g := &surrogate{
		initial: newInitial(m, true), placement: placement, taken: slices.Repeat([]int32{stays}, agents),
		totals: rows.New(len(m.states), moving), dp: make([]float64, moving),
		totalsAreRead: len(m.report.summaries)+len(m.reads.shares) > 0 || m.network.Graph().Complete(),
	}
	for range m.states {
		padded := make([]float64, agents*moving, agents*moving+rowPadding)
		g.tangents = append(g.tangents, rows.Matrix{Rows: agents, Cols: moving, Data: padded})
	}
	if kind == sim.Gumbel {
		g.population, g.relaxation = newPopulation(m, ownSlopes), newGumbel(g, temperature)
	} else {
		g.population, g.relaxation = newPopulation(m, allSlopes), newStraightThrough(g, m)
	}
	return g
}

func (g *surrogate) load(ctx context.Context, parameters []float64, draws random.Stream) {
	g.population.load(parameters)
	_ = g.initial.update(parameters) // the sampler has accepted these chances
	g.ctx, g.draws, g.time, g.history = ctx, draws, 0, g.history[:0]
	for _, tangents := range g.tangents {
		clear(tangents.Data)
	}
}

// start treats the first states as one step out of state 0, with a trial for
// each other state in turn. Its chance is that state's, given none before it.
func (g *surrogate) start(states []state) {
	g.population.reset(states)
	left, dLeft := 1.0, make([]float64, len(g.dp))
	for s := state(1); int(s) < len(g.tangents) && left > 0; s++ {
		chance, dp := min(g.initial.chances[s]/left, 1), g.dp
		g.initial.slope(dp, int(s))
		for j, slope := range dp {
			dp[j] = (slope - chance*dLeft[j]) / left
			dLeft[j] -= slope
		}
		left -= g.initial.chances[s]
		for a, gain := range g.relaxation.firstGains(s, chance) {
			r := float64(bit(!g.placement.placed[a] && (states[a] == 0 || states[a] >= s)))
			dr, db := g.tangents[0].Row(a), g.tangents[s].Row(a)
			for j := range db {
				db[j] = product(chance*dr[j]+product(dp[j], r), gain)
				dr[j] -= db[j]
			}
		}
	}
	g.sumUp(true)
}

func (g *surrogate) advance(step int, moves []move) {
	_ = g.population.update(g.time) // the sampler has accepted these chances
	g.relaxation.prepare()
	for g.time < step && g.ctx.Err() == nil {
		if g.time == step-1 {
			for _, mv := range moves {
				g.taken[mv.agent] = mv.transition
			}
		}
		moved := g.relaxation.step()
		g.time++
		g.sumUp(moved && g.totalsAreRead || g.time == g.population.model.steps)
	}
	for _, mv := range moves {
		g.taken[mv.agent] = stays
	}
	g.population.apply(moves)
}

// sumUp records the totals, having worked them out afresh if they are stale.
func (g *surrogate) sumUp(stale bool) {
	for s := 0; stale && s < len(g.tangents); s++ {
		tangents := g.tangents[s]
		for j := range tangents.Cols {
			total := 0.0
			for i := j; i < len(tangents.Data); i += tangents.Cols {
				total += tangents.Data[i]
			}
			g.totals.Row(s)[j] = total
		}
	}
	if len(g.population.model.report.summaries) > 0 {
		g.history = append(g.history, g.totals.Data...)
	}
}

// share returns the tangent of a state's share at time t. It is a
// [shareTangents], whose result the next call overwrites.
func (g *surrogate) share(t, s int) []float64 {
	total := g.totals.Row(s)
	if t < g.time {
		total = g.history[t*len(g.totals.Data)+s*len(total):][:len(total)]
	}
	for j := range total {
		g.dp[j] = total[j] / float64(len(g.taken))
	}
	return g.dp
}

// addChanceTangent adds to dst the dp of transition k, for an agent of class c.
func (g *surrogate) addChanceTangent(dst []float64, c *class, agent, k int32) {
	for _, partial := range g.population.eval.partials[k] {
		if slope := c.probabilities[partial.output]; partial.input < len(dst) {
			dst[partial.input] += slope
		} else {
			g.addInputTangent(dst, slope, partial.input, agent)
		}
	}
}

// addInputTangent adds to dst a multiple of the tangent of a share, or of a count
// of an agent's neighbours.
func (g *surrogate) addInputTangent(dst []float64, slope float64, input int, agent int32) {
	graph, in := g.population.graph, &g.population.model.inputs
	switch s := input - in.neighbours(0); {
	case s < 0:
		addScaled(dst, slope/float64(len(g.taken)), g.totals.Row(input-in.share(0)))
	case graph.Complete():
		for j, own := range g.tangents[s].Row(int(agent)) {
			dst[j] += product(slope, g.totals.At(s, j)-own)
		}
	case graph.Weighted():
		ends, weights := graph.In(agent)
		for i, b := range ends {
			addScaled(dst, slope*graph.Real(weights[i]), g.tangents[s].Row(int(b)))
		}
	default:
		addRows(dst, slope, g.tangents[s].Data, graph.Neighbours(agent))
	}
}

// rowPadding is the spare capacity that addRows needs after the last row.
const rowPadding = 3

// addRows adds to dst a multiple of the sum of some rows of its width. It sums
// four columns at a time, and drops those that lie past the row's end.
func addRows(dst []float64, multiple float64, data []float64, which []int32) {
	width := len(dst)
	for j := 0; j < width; j += 4 {
		var a, b, c, d float64
		for _, row := range which {
			at := int(row)*width + j
			x := data[at : at+4]
			a, b, c, d = a+x[0], b+x[1], c+x[2], d+x[3]
		}
		sums := [...]float64{a, b, c, d}
		addScaled(dst[j:], multiple, sums[:min(4, width-j)])
	}
}
