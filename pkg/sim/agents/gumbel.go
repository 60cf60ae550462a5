package agents

import (
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// gumbel is the Gumbel-Softmax [relaxation]. A trial of chance p succeeds when
// a uniform draw u is below p. Its gain is the derivative by p of
//
//	σ((logit p − logit u)/τ)
//
// with σ the logistic function and τ the temperature, and 0 where r·p is 0 or 1.
//
// The outcome is already known, so u is drawn given that: a uniform v says how
// far u lies through (0, p), or through (p, 1). The gain falls so steeply with
// the distance from p that only successes and near misses need working out.
type gumbel struct {
	*surrogate
	temperature float64
	// faintest is the least ratio of odds whose gain rounding does not lose
	// beside the greatest gain.
	faintest float64

	// calls lists the trials of this step that matter, with their gains and
	// their flows db alongside.
	calls []closeCall
	gains []float64
	flows rows.Matrix
	// outflows has, for each agent, the sum of its db so far in this step.
	outflows rows.Matrix
}

type closeCall struct {
	move
	chance float64
}

func newGumbel(s *surrogate, temperature float64) *gumbel {
	return &gumbel{
		surrogate: s, temperature: temperature, faintest: math.Exp2(-53 * temperature),
		outflows: rows.New(len(s.taken), len(s.dp)),
	}
}

func (g *gumbel) firstGains(s state, chance float64) []float64 {
	states := g.population.states
	g.calls, g.gains = g.calls[:0], g.gains[:0]
	for a, own := range states {
		ratio := 0.0
		if own == 0 || own >= s {
			ratio = oddsRatio(chance, own == s, g.draws.Float64At(a-int(s)*len(states)))
		}
		g.calls, g.gains = append(g.calls, closeCall{chance: chance}), append(g.gains, ratio)
	}
	g.ratiosToGains()
	return g.gains
}

func (*gumbel) prepare() {}

func (g *gumbel) step() bool {
	p, transitions := g.population, g.population.model.transitions
	g.calls, g.gains = g.calls[:0], g.gains[:0]
	for _, c := range p.active {
		for _, k := range p.model.exits[c.state] {
			if chance := c.probabilities[k]; chance > 0 && chance < 1 {
				g.findCloseCalls(c.members, k, chance)
			}
		}
	}
	g.ratiosToGains()
	g.flows = resize(g.flows, len(g.calls), len(g.dp))
	clear(g.flows.Data)
	for i, call := range g.calls {
		a, db := int(call.agent), g.flows.Row(i)
		g.addChanceTangent(db, p.home[a], call.agent, call.transition)
		dx, outflow := g.tangents[transitions[call.transition].from].Row(a), g.outflows.Row(a)
		for j := range db {
			db[j] = g.gains[i] * (call.chance*(dx[j]-outflow[j]) + db[j])
			outflow[j] += db[j]
		}
	}
	for i, call := range g.calls {
		a, t := int(call.agent), transitions[call.transition]
		from, to, outflow := g.tangents[t.from].Row(a), g.tangents[t.to].Row(a), g.outflows.Row(a)
		for j, db := range g.flows.Row(i) {
			from[j], to[j], outflow[j] = from[j]-db, to[j]+db, 0
		}
	}
	return len(g.calls) > 0
}

// findCloseCalls lists the agents' trials of transition k that succeed or
// nearly do, each with its ratio of odds.
func (g *gumbel) findCloseCalls(agents []int32, k int32, chance float64) {
	cutoff := chance * (1 - g.faintest) / (chance + g.faintest*(1-chance))
	n, first, draws, taken := len(g.calls), g.population.model.trial(g.time, 0, k), g.draws, g.taken
	calls, gains := slices.Grow(g.calls, len(agents))[:n+len(agents)], slices.Grow(g.gains, len(agents))[:n+len(agents)]
	for _, a := range agents {
		v := draws.Float64At(first + int(a))
		calls[n].agent, gains[n] = a, v
		n += bit(taken[a] == k) | bit(taken[a] > k)&bit(v < cutoff)
	}
	for i := len(g.calls); i < n; i++ {
		call := &calls[i]
		call.transition, call.chance = k, chance
		gains[i] = oddsRatio(chance, taken[call.agent] == k, gains[i])
	}
	g.calls, g.gains = calls[:n], gains[:n]
}

// oddsRatio returns the lesser of the odds of u and of p, over the greater.
func oddsRatio(p float64, succeeded bool, v float64) float64 {
	if succeeded {
		return v * (1 - p) / (1 - p*v)
	}
	return p * (1 - v) / (p + (1-p)*v)
}

// ratiosToGains turns each call's ratio of odds into its gain, which is
// e/((1 + e)²·τ·p·(1 − p)) with e = ratio^(1/τ).
func (g *gumbel) ratiosToGains() {
	simd.Log(g.gains, g.gains)
	simd.Scale(g.gains, 1/g.temperature, g.gains)
	simd.Exp(g.gains, g.gains)
	for i, e := range g.gains {
		if p := g.calls[i].chance; e > 0 {
			g.gains[i] = e / ((1 + e) * (1 + e) * g.temperature * p * (1 - p))
		}
	}
}
