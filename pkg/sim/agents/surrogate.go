package agents

import (
	"context"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/pkg/internal/random"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// surrogate follows a path and carries tangents along it, as if the states were
// real numbers: x[a][s] is 1 if agent a is in state s, and otherwise 0.
//
// In each step, with r = x[a][s] at first, each transition out of s draws
// b = Bernoulli(r·p), moves b from s to its other state, and takes b from r. The
// draws are hard. Their tangents are db = g·d(r·p), where g is 1 for the
// straight-through surrogate and [relaxation.slope] for the Gumbel-Softmax one.
type surrogate struct {
	population *population
	initial    *initial
	// relaxation is nil for straight-through.
	relaxation *relaxation
	ctx        context.Context
	draws      random.Stream
	time       int
	overflowed bool

	// tangents holds dx: row s·agents + a has an element for each moving
	// parameter. totals has its sum over agents, a row a state, and history has
	// the totals at every time, if the outputs need them.
	tangents, totals rows.Matrix
	history          []float64

	// taken has the transition that each agent makes in this step.
	taken []int32
	// flows lists this step's db, to be moved once all are known.
	flows    []flow
	amounts  []float64
	rest, dp []float64
	cutoffs  []float64
}

type flow struct {
	agent int32
	transition
}

func newSurrogate(m *model, r *relaxation) *surrogate {
	d := ownSlopes
	if r == nil {
		d = allSlopes
	}
	agents, moving := m.network.Nodes, m.inputs.moving
	return &surrogate{
		population: newPopulation(m, d), initial: newInitial(m, true), relaxation: r,
		tangents: rows.New(len(m.states)*agents, moving), totals: rows.New(len(m.states), moving),
		taken: slices.Repeat([]int32{stays}, agents), rest: make([]float64, moving), dp: make([]float64, moving),
	}
}

func (g *surrogate) load(ctx context.Context, parameters []float64, draws random.Stream) {
	g.population.load(parameters)
	_ = g.initial.price(parameters) // the sampler has accepted these chances
	g.ctx, g.draws, g.time, g.overflowed, g.history = ctx, draws, 0, false, g.history[:0]
	clear(g.tangents.Data)
	clear(g.totals.Data)
}

func (g *surrogate) tangent(s state, agent int32) []float64 {
	return g.tangents.Row(int(s)*len(g.taken) + int(agent))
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

// start treats the first states as one step out of state 0, with a trial for
// each other state in turn. Its chance is that state's, given none before it.
func (g *surrogate) start(states []state) {
	g.population.reset(states)
	left, dLeft := 1.0, make([]float64, len(g.dp))
	for s := state(1); int(s) < len(g.initial.chances); s++ {
		chance, dp := 0.0, g.dp
		g.initial.slope(dp, int(s))
		for j, slope := range dp {
			dp[j] = 0
			if left > 0 {
				chance = min(g.initial.chances[s]/left, 1)
				dp[j] = (slope - chance*dLeft[j]) / left
			}
			dLeft[j] -= slope
		}
		left -= g.initial.chances[s]
		for a, own := range states {
			agent, present := int32(a), own == 0 || own >= s
			copy(g.rest, g.tangent(0, agent))
			if gain := g.gain(present, own == s, chance, -int(s)*len(states)+a); gain != 0 {
				g.flow(flow{agent, transition{0, s}}, gain, chance, dp[:len(dp)*bit(present)])
			}
		}
		g.commit()
	}
	g.remember()
}

func (g *surrogate) advance(step int, moves []move) {
	p := g.population
	if !g.overflowed {
		_ = p.price(g.time) // the sampler has accepted these chances
	}
	for ; g.time < step && g.ctx.Err() == nil; g.time++ {
		if g.time == step-1 {
			for _, mv := range moves {
				g.taken[mv.agent] = mv.transition
			}
		}
		if !g.overflowed {
			g.step()
		}
		g.remember()
	}
	for _, mv := range moves {
		g.taken[mv.agent] = stays
	}
	if !g.overflowed {
		p.apply(moves)
	}
}

func (g *surrogate) step() {
	for _, c := range g.population.active {
		if g.relaxation != nil {
			g.visitCloseCalls(c)
			continue
		}
		for _, a := range c.members {
			for s := range g.population.model.exits {
				g.visit(c, a, state(s))
			}
		}
	}
	g.commit()
}

// visitCloseCalls visits the members of a class that moved or nearly did. The
// Gumbel-Softmax slope of any other trial is lost in rounding.
func (g *surrogate) visitCloseCalls(c *class) {
	if c.hazard == 0 {
		return
	}
	m := g.population.model
	exits := m.exits[c.state]
	g.cutoffs = g.cutoffs[:0]
	for _, k := range exits {
		g.cutoffs = append(g.cutoffs, g.relaxation.cutoff(c.prices[k]))
	}
	for _, a := range c.members {
		closeCalls := bit(g.taken[a] != stays)
		for i, k := range exits {
			closeCalls += bit(g.draws.Float64At(m.trial(g.time, a, k)) < g.cutoffs[i])
		}
		if closeCalls > 0 {
			g.visit(c, a, c.state)
		}
	}
}

// visit works out an agent's flows out of state s, which need not be its own.
func (g *surrogate) visit(c *class, agent int32, s state) {
	m := g.population.model
	if len(m.exits[s]) == 0 {
		return
	}
	copy(g.rest, g.tangent(s, agent))
	present := s == c.state
	for _, k := range m.exits[s] {
		moved := k == g.taken[agent]
		if gain := g.gain(present, moved, c.prices[k], m.trial(g.time, agent, k)); gain != 0 {
			var dp []float64
			if present {
				dp = g.chanceTangent(c, agent, k)
			}
			g.flow(flow{agent, m.transitions[k]}, gain, c.prices[k], dp)
		}
		present = present && !moved
	}
}

// gain returns g for a trial. present says whether its r is 1.
func (g *surrogate) gain(present, succeeded bool, chance float64, trial int) float64 {
	if g.relaxation == nil {
		return 1
	}
	if !present {
		return 0
	}
	return g.relaxation.slope(chance, succeeded, g.draws.Float64At(trial))
}

// chanceTangent returns dp for an agent's transition k.
func (g *surrogate) chanceTangent(c *class, agent, k int32) []float64 {
	p, in, dp := g.population, g.population.model.inputs, g.dp
	clear(dp)
	for _, partial := range p.eval.partials[k] {
		switch slope, s := c.prices[partial.output], partial.input-in.neighbours(0); {
		case partial.input < in.moving:
			dp[partial.input] += slope
		case s < 0:
			addScaled(dp, slope/float64(len(g.taken)), g.totals.Row(partial.input-in.share(0)))
		case p.graph.Complete():
			for j, own := range g.tangent(state(s), agent) {
				dp[j] += product(slope, g.totals.At(s, j)-own)
			}
		default:
			ofState, neighbours := g.tangents.Data[s*len(g.taken)*len(dp):], p.graph.Neighbours(agent)
			for j := range dp {
				sum := 0.0
				for _, b := range neighbours {
					sum += ofState[int(b)*len(dp)+j]
				}
				dp[j] += product(slope, sum)
			}
		}
	}
	return dp
}

// flow notes db = gain·(chance·dr + dp), and takes it from dr. An empty dp
// stands for r = 0.
func (g *surrogate) flow(f flow, gain, chance float64, dp []float64) {
	g.flows = append(g.flows, f)
	for j, rest := range g.rest {
		amount := product(chance, rest)
		if j < len(dp) {
			amount += dp[j]
		}
		amount *= gain
		g.amounts, g.rest[j] = append(g.amounts, amount), rest-amount
	}
}

// commit moves the flows. Once a tangent overflows nothing can be learnt from
// the run, so all become NaN and the work stops.
func (g *surrogate) commit() {
	for i, f := range g.flows {
		from, to := g.tangent(f.from, f.agent), g.tangent(f.to, f.agent)
		totalFrom, totalTo := g.totals.Row(int(f.from)), g.totals.Row(int(f.to))
		for j, amount := range g.amounts[i*len(from):][:len(from)] {
			from[j] -= amount
			to[j] += amount
			totalFrom[j] -= amount
			totalTo[j] += amount
		}
	}
	g.flows, g.amounts = g.flows[:0], g.amounts[:0]
	if slices.ContainsFunc(g.totals.Data, func(x float64) bool { return !isFinite(x) }) {
		g.overflowed = true
		for i := range g.totals.Data {
			g.totals.Data[i] = math.NaN()
		}
	}
}

func (g *surrogate) remember() {
	if len(g.population.model.report.summaries) > 0 {
		g.history = append(g.history, g.totals.Data...)
	}
}
