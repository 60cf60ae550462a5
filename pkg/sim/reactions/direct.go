package reactions

import (
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
)

// Process is the jump process of a network, whose rates are propensities.
type Process struct {
	Network
	Settings
	counts     []node
	dependence func(node) autodiff.Dependence
	products   map[node]product
	// timed is set if a rate reads the time.
	timed  bool
	groups []group
}

// Settings holds what a step needs to know of its run.
type Settings struct {
	Duration float64
	// Wait is a standard exponential draw, and Choice a uniform one.
	Wait, Choice node
	// Reach is a variable: how far ahead rates that read the time are bounded.
	Reach node
	// Fired is a variable in which a [Chooser] leaves the reaction that it chose,
	// counted from 1. If it is zero, the step always chooses for itself.
	Fired node
}

// Step takes a run to the next reaction, or to a horizon if none comes before.
type Step struct {
	// End is the time after it, and Arrives whether that is the horizon.
	End, Arrives node
	// States are those at the end, and Held those that stand for the time before it.
	States, Held []node
	Reach        node
	// Total is the sum of the rates, and BadRate holds if one is no propensity.
	Total, BadRate node
	// If the process has a [Chooser], it fires a reaction of the first group whose
	// running sum is above the target.
	Target node
	Sums   []node
	// Score has the derivatives of the step's log-probability, provided that
	// those of the Weights are taken to be zero. Its value means nothing.
	Score   node
	Weights []node
}

// NewProcess returns the process of a network whose states are counts.
func NewProcess(n Network, s Settings) *Process {
	g := n.Graph
	p := &Process{Network: n, Settings: s, dependence: g.Dependence(append(slices.Clone(n.States), n.Time)...), products: map[node]product{}}
	for i, isCount := range n.Counts() {
		if isCount {
			p.counts = append(p.counts, n.States[i])
		}
	}
	p.timed = slices.Contains(g.Inputs(n.Rates()...), n.Time)
	p.groups = p.findGroups()
	return p
}

// Counts reports for each state whether a reaction changes it.
func (n Network) Counts() []bool {
	counts := make([]bool, len(n.States))
	for _, r := range n.Reactions {
		for _, c := range r.Changes {
			counts[c.State] = true
		}
	}
	return counts
}

// ratesAt returns the rates at other states and another time.
func (p *Process) ratesAt(t node, x []node) []node {
	g, moved := p.Graph, map[node]node{p.Time: t}
	for i, state := range p.States {
		moved[state] = x[i]
	}
	rates := make([]node, len(p.Reactions))
	for j, r := range p.Reactions {
		split := p.factorise(r.Rate)
		rates[j] = g.Mul(split.constant, split.varying)
	}
	return g.Substitute(moved, rates...)
}

// Exact returns a step of Gillespie's direct method. Rates that read the time
// are thinned (Lewis and Shedler, 1979), which is exact too.
func (p *Process) Exact(horizon node) Step {
	g := p.Graph
	if p.timed {
		return p.thinned(horizon)
	}
	s := Step{Held: p.States, States: p.States, Reach: p.Reach}
	rates := p.ratesAt(p.Time, p.States)
	sums := p.runningSums(rates)
	if p.groups != nil {
		sums = p.groupSums()
	}
	s.Total = sums[len(sums)-1]
	s.BadRate = p.badRate(rates, s.Total)
	fires := p.race(&s, s.Total, horizon)
	target := g.Mul(p.Choice, s.Total)
	if p.groups != nil {
		p.chooseGroup(&s, fires, target, sums)
	} else {
		p.fire(&s, choose(g, fires, target, sums), rates)
	}
	// The chance that nothing happens for a time τ is exp(−τ·total).
	s.weigh(g, g.Sub(p.Time, s.End), s.Total)
	return s
}

// race ends a step at the next arrival at a rate, or at the horizon. It returns
// whether the arrival came first.
func (p *Process) race(s *Step, rate, horizon node) (first node) {
	g := p.Graph
	arrival := g.Add(p.Time, g.Div(p.Wait, g.Abs(rate))) // a product can be −0
	first = g.Less(arrival, horizon)
	s.End, s.Arrives = g.If(first, arrival, horizon), g.Not(first)
	return first
}

func (p *Process) runningSums(rates []node) []node {
	g, sums, sum := p.Graph, make([]node, len(rates)), zero
	for j, rate := range rates {
		if args := g.Args(rate); g.Op(rate) == autodiff.Mul {
			sum = g.AddProduct(sum, args[0], args[1])
		} else {
			sum = g.Add(sum, rate)
		}
		sums[j] = sum
	}
	return sums
}

// aim returns a target, which is beyond every sum if nothing happens.
func aim(g *autodiff.Graph, happens, target node) node {
	return g.If(happens, target, g.Div(one, zero))
}

// choose returns 1 for the first running sum above the target, and 0 for the others.
func choose(g *autodiff.Graph, happens, target node, sums []node) []node {
	chosen, passed := make([]node, len(sums)), zero
	for j, sum := range sums {
		above := g.Less(aim(g, happens, target), sum)
		chosen[j], passed = g.Sub(above, passed), above
	}
	return chosen
}

// fire applies the chosen reaction, whose chance was in proportion to its rate.
func (p *Process) fire(s *Step, chosen, rates []node) {
	s.States = p.Fire(s.States, chosen)
	for j, rate := range rates {
		s.weighLog(p.Graph, chosen[j], rate)
	}
}

// weigh adds weight × the derivative of x to the score.
func (s *Step) weigh(g *autodiff.Graph, weight, x node) {
	s.Score, s.Weights = g.Add(s.Score, g.Apply(autodiff.Chain, weight, x)), append(s.Weights, weight)
}

// weighLog adds times × the derivative of ln x. Where a parameter moves an x
// that is 0 this is 0/0, and rightly so: no run can show what is about to
// become possible.
func (s *Step) weighLog(g *autodiff.Graph, times, x node) {
	if g.Op(x) != autodiff.Const {
		s.weigh(g, g.Div(times, x), x)
	}
}

// headroom is how far a bound lies above the rates. The score of a candidate
// that is rejected has the gap in its denominator.
const headroom = 1.5

// thinned draws candidates at a rate that interval arithmetic proves to be above
// the total for some time ahead.
func (p *Process) thinned(horizon node) Step {
	g := p.Graph
	limit := g.Min(horizon, g.Add(p.Time, p.Reach))
	bound := zero
	for _, rate := range p.enclose(p.Time, limit) {
		bound = g.Add(bound, g.Max(rate.Hi, zero))
	}
	s, bounded := Step{Held: p.States, States: p.States}, g.IsFinite(bound)
	bound = g.If(bounded, g.Scale(headroom, bound), zero)
	candidate := p.race(&s, bound, g.If(bounded, limit, p.Time))
	rates := p.ratesAt(s.End, p.States)
	s.Total = p.accept(&s, candidate, bound, rates)
	s.Arrives = g.Equal(s.End, horizon)
	// A reach of a few candidates keeps the bound tight.
	wanted := g.If(bounded, g.Div(g.Const(4), bound), zero)
	s.Reach = g.Min(g.Max(wanted, g.Scale(0.25, p.Reach)), g.Min(g.Scale(2, p.Reach), g.Const(p.Duration)))
	s.BadRate = g.Or(p.badRate(rates, s.Total), g.Less(s.Reach, g.Const(1e-15*p.Duration)))
	return s
}

// enclose bounds the rates over a stretch of time, with the states as they are.
func (p *Process) enclose(from, to node) []autodiff.Interval {
	return p.Graph.Enclose(func(n node) (autodiff.Interval, bool) {
		return autodiff.Interval{Lo: from, Hi: to}, n == p.Time
	}, p.ratesAt(p.Time, p.States)...)
}

// accept turns a candidate into each reaction with the chance rate/bound, and
// returns the total rate.
func (p *Process) accept(s *Step, candidate, bound node, rates []node) (total node) {
	g, sums := p.Graph, p.runningSums(rates)
	total, target := sums[len(sums)-1], g.Mul(p.Choice, bound)
	p.fire(s, choose(g, candidate, target, sums), rates)
	rejected := g.And(candidate, g.LessEqual(total, target))
	s.weigh(g, g.If(rejected, g.Div(one, g.Sub(total, bound)), zero), total)
	return total
}
