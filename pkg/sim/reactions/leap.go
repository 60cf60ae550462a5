package reactions

import (
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
)

// Leap holds what an accelerated step needs besides a process.
type Leap struct {
	// Tolerance is the share by which a count may move in a step.
	Tolerance float64
	// Levels are the expressions at whose zeros events happen and summaries switch.
	Levels []node
	// Poisson returns a count with a mean.
	Poisson func(mean node) node
}

const (
	// critical is the number of firings that would empty a count, below which a
	// reaction happens one at a time (Cao, Gillespie and Petzold, 2006).
	critical = 100
	// fewestPerLeap is the number of reactions that cost as much as one leap.
	fewestPerLeap = 100
	// Instant is the share of the duration that parts just before from just after.
	Instant = 1e-12
)

// Leap returns a step of tau-leaping, and whether that pays; if not, the step
// has length zero. The reactions of large counts take the weak trapezoidal
// method of Anderson and Koyama (2012), whose means and variances are of second
// order. The step ends early at a candidate for any other reaction.
func (p *Process) Leap(horizon node, l Leap) (s Step, pays node) {
	g, from := p.Graph, p.Graph.Add(p.Time, p.Graph.Const(Instant*p.Duration))
	isRead := map[node]bool{}
	for _, n := range g.Inputs(append(p.Rates(), l.Levels...)...) {
		isRead[n] = true
	}
	rates, isSlow := p.ratesAt(from, p.States), p.findCritical(isRead)
	only := func(slow bool, rates []node) []node {
		kept := make([]node, len(rates))
		for j, rate := range rates {
			if kept[j] = g.If(isSlow[j], zero, rate); slow {
				kept[j] = g.If(isSlow[j], rate, zero)
			}
		}
		return kept
	}
	fast := only(false, rates)
	drift := p.Fire(make([]node, len(p.States)), fast)
	nominal := g.Div(one, g.Max(p.pace(l.Tolerance, fast, drift, isRead), p.approach(l.Levels, fast)))
	limit, highest := p.lookAhead(l.Tolerance, rates, drift, from, g.Min(horizon, g.Add(p.Time, nominal)))
	bound := g.Scale(headroom, p.sum(only(true, highest)))
	pays = g.Less(g.Const(fewestPerLeap), g.Mul(p.sum(fast), g.Min(nominal, g.Div(one, g.Abs(bound)))))
	candidate := p.race(&s, bound, g.If(pays, limit, p.Time))

	half := g.Scale(0.5, g.Sub(s.End, p.Time))
	stage := func(x, rates []node) []node {
		counts := make([]node, len(rates))
		for j, rate := range rates {
			mean := g.Mul(half, g.Max(rate, zero))
			counts[j] = l.Poisson(mean)
			s.weigh(g, g.Sub(g.Div(counts[j], mean), one), mean)
		}
		return p.Fire(x, counts)
	}
	s.Held = stage(p.States, fast)
	corrected := extrapolate(g, fast, only(false, p.ratesAt(g.Add(from, half), s.Held)))
	// Alone, these rates move the means by the midpoint rule, whose error is a share of the
	// counts and so outgrows their noise. The rates on a path without noise correct it to
	// Kutta's rule, of third order, and the held counts to their average over the step.
	middle := only(false, p.ratesAhead(fast, from, half))
	last := only(false, p.ratesAhead(extrapolate(g, fast, middle), from, g.Scale(2, half)))
	lag := make([]node, len(fast))
	for j := range corrected {
		rise := g.Sub(middle[j], fast[j])
		corrected[j] = g.AddProduct(corrected[j], g.Const(1./3), g.Sub(g.Sub(last[j], middle[j]), rise))
		lag[j] = g.Round(g.Mul(g.Scale(2./3, half), rise))
	}
	s.States, s.Held = stage(s.Held, corrected), p.Fire(s.Held, lag)
	p.accept(&s, candidate, bound, only(true, p.ratesAt(s.End, s.States)))
	p.weighFired(&s)
	s.Weights = append(s.Weights, half)
	s.Total, s.Arrives, s.Reach = p.sum(rates), g.Equal(s.End, horizon), p.Reach
	s.BadRate = p.badRate(rates, s.Total)
	return s, pays
}

// ratesAhead returns the rates just before the end of a time in which the reactions
// fire at the given ones, without noise.
func (p *Process) ratesAhead(rates []node, from, length node) []node {
	g, counts := p.Graph, make([]node, len(rates))
	for j, rate := range rates {
		counts[j] = g.Mul(length, rate)
	}
	return p.ratesAt(g.Max(from, g.Sub(g.Add(p.Time, length), g.Const(Instant*p.Duration))), p.Fire(p.States, counts))
}

// extrapolate returns the rates at the end of a step, on a line through those at its start and its middle.
func extrapolate(g *autodiff.Graph, first, middle []node) []node {
	last := make([]node, len(first))
	for j := range last {
		last[j] = g.Sub(g.Scale(2, middle[j]), first[j])
	}
	return last
}

func (p *Process) sum(terms []node) node { return p.runningSums(terms)[len(terms)-1] }

// findCritical returns for each reaction whether it changes a small count that matters.
func (p *Process) findCritical(isRead map[node]bool) []node {
	g, isSlow := p.Graph, make([]node, len(p.Reactions))
	for j, r := range p.Reactions {
		for _, c := range r.Changes {
			if by, _ := g.Value(c.By); isRead[p.States[c.State]] || by <= 0 {
				isSlow[j] = g.Or(isSlow[j], g.Less(p.States[c.State], g.Scale(critical, g.Abs(c.By))))
			}
		}
	}
	return isSlow
}

// pace returns the inverse of the longest step that the counts allow.
//
// A count x may drift by tolerance × min(x, 10·x^¾). The bias, which goes with the
// square of that share, is then a fixed small part of the count's noise however
// large x is. At an equilibrium nothing drifts, and the step must instead be
// short beside the time in which a count relaxes.
func (p *Process) pace(tolerance float64, fast, drift []node, isRead map[node]bool) node {
	g, relaxation := p.Graph, make([]node, len(p.States))
	for j, r := range p.Reactions {
		for _, c := range r.Changes {
			x := p.States[c.State]
			outflow := g.Div(g.Mul(g.Max(g.Neg(c.By), zero), fast[j]), g.Max(x, one))
			relaxation[c.State] = g.Add(relaxation[c.State], g.Max(outflow, g.Abs(g.Mul(c.By, g.Derive(x, fast[j])[0]))))
		}
	}
	pace := g.Const(1 / p.Duration)
	if p.timed {
		pace = g.Const(4 / (tolerance * p.Duration))
	}
	for i, x := range p.States {
		if root := g.Apply(autodiff.Sqrt, x); isRead[x] && slices.Contains(p.counts, x) {
			size := g.Min(x, g.Scale(10, g.Mul(root, g.Apply(autodiff.Sqrt, root))))
			pace = g.Max(pace, g.Div(g.Abs(drift[i]), g.Scale(tolerance, g.Max(size, one))))
		}
		pace = g.Max(pace, g.Scale(1/(5*tolerance), relaxation[i]))
	}
	return pace
}

// approach returns the inverse of the longest step in which no level is likely to
// reach zero: it may drift half of the way, and its noise may be a sixth. Steps
// so shrink until leaps no longer pay, and exact steps make the crossing.
func (p *Process) approach(levels, fast []node) (pace node) {
	g := p.Graph
	for _, level := range levels {
		slopes := map[node]node{}
		for _, x := range g.Inputs(level) {
			slopes[x] = g.Derive(x, level)[0]
		}
		drift, variance := zero, zero
		for j, r := range p.Reactions {
			move := zero
			for _, c := range r.Changes {
				move = g.AddProduct(move, slopes[p.States[c.State]], c.By)
			}
			drift, variance = g.AddProduct(drift, move, fast[j]), g.AddProduct(variance, g.Mul(move, move), fast[j])
		}
		own := g.Max(g.Abs(g.Div(g.Scale(2, drift), level)), g.Div(g.Scale(36, variance), g.Mul(level, level)))
		pace = g.Max(pace, g.If(g.And(g.Less(zero, variance), g.Equal(level, level)), g.If(level, own, g.Div(one, zero)), zero))
	}
	return pace
}

// lookAhead shortens a step by whose end a steep rate would have changed much.
// It returns the new end, and the highest rates.
func (p *Process) lookAhead(tolerance float64, rates, drift []node, from, end node) (sooner node, highest []node) {
	g, length := p.Graph, p.Graph.Sub(end, p.Time)
	ahead, change := make([]node, len(drift)), zero
	for i, x := range p.States {
		ahead[i] = g.AddProduct(x, length, drift[i])
	}
	later := p.ratesAt(from, ahead)
	for j, over := range p.enclose(from, g.Max(from, g.Sub(end, g.Const(Instant*p.Duration)))) {
		most, least := g.Max(g.Max(rates[j], later[j]), over.Hi), g.Min(g.Min(rates[j], later[j]), over.Lo)
		highest, change = append(highest, most), g.Max(change, g.If(g.Less(zero, most), g.Min(g.Div(g.Sub(most, least), most), one), zero))
	}
	allowed := g.Const(3 * tolerance)
	return g.If(g.Less(allowed, change), g.AddProduct(p.Time, length, g.Div(allowed, change)), end), highest
}
