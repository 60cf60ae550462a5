package equations

import (
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/sim/summary"
)

// influence is the graph of what feeds what in a system, across steps too. It
// tells which derivatives a run can estimate without bias.
//
// A run's own derivative misses whatever happens in jumps. For counts, the
// score of the draws makes up for that. For a threshold on continuous noise,
// nothing does: the mean moves with the parameter, and no single run shows it.
type influence struct {
	*system
	users map[node][]node
	// noisy holds what varies continuously with a draw.
	noisy map[node]bool
}

func newInfluence(s *system) *influence {
	in := &influence{system: s, users: map[node][]node{}}
	roots := slices.Clone(s.outputs)
	feed := func(to node, from ...node) {
		for _, n := range from {
			in.users[n], roots = append(in.users[n], to), append(roots, n)
		}
	}
	var noise []node
	if s.form == jump {
		noise = s.feedJumps(feed)
	}
	for _, st := range s.states {
		feed(st.x, append(st.coefficients(), st.initial, st.rate, st.next)...)
		feed(st.slope, st.rate)
		if st.isNoisy() {
			// An SDE's grid hides a threshold in time as noise hides any other.
			noise = append(noise, st.x, s.t)
		}
	}
	for _, e := range s.events {
		trigger := e.when
		if e.timed {
			trigger = s.g.Less(s.g.Add(e.at, e.every), s.t)
		}
		for i, capture := range e.captures {
			feed(capture, e.captured[i])
		}
		for x, value := range e.set {
			feed(x, value, trigger, s.g.Less(e.delay, s.t), s.g.Less(e.priority, zero))
		}
	}
	for _, su := range s.summaries {
		feed(su.result, su.of)
	}
	for _, p := range s.probes {
		feed(p.result, p.of, p.stop)
	}
	for _, n := range s.g.Reach(roots...) {
		for _, arg := range s.g.Args(n) {
			in.users[arg] = append(in.users[arg], n)
		}
	}
	for source, d := range s.sources {
		if d == normal || d == uniform {
			noise = append(noise, source)
		}
	}
	in.noisy = in.spread(noise, in.continuous)
	return in
}

// continuous reports whether a small change can pass into n. In an ODE it can
// pass through a threshold, by moving the time of the crossing.
func (in *influence) continuous(n node) bool {
	op := in.g.Op(n)
	return !op.Jumps() || in.form == ode && op != autodiff.Opaque
}

// spread returns the nodes given, and all that they feed through open nodes.
func (in *influence) spread(from []node, open func(node) bool) map[node]bool {
	reached := map[node]bool{}
	for pending := slices.Clone(from); len(pending) > 0; pending = pending[1:] {
		if n := pending[0]; !reached[n] {
			reached[n] = true
			for _, user := range in.users[n] {
				if open(user) {
					pending = append(pending, user)
				}
			}
		}
	}
	return reached
}

// effect is how one parameter acts on the outputs.
type effect struct {
	// scored is set if it moves the probability of a count.
	scored bool
	// biased lists the outputs whose derivative by it would be wrong.
	biased []int
}

func (in *influence) of(parameter int) (e effect) {
	moves := in.spread([]node{in.parameters[parameter]}, in.continuous)
	var hidden []node
	for n := range moves {
		for _, user := range in.users[n] {
			switch op, args := in.g.Op(user), in.g.Args(user); {
			case op == autodiff.Opaque && args[0] == n, op == autodiff.Floor && in.form == jump:
				hidden = append(hidden, user) // a number of trials has no derivative, and nor has a count
			case op == autodiff.Opaque:
				e.scored = true
			case op.Jumps() && slices.ContainsFunc(args, func(arg node) bool { return in.noisy[arg] }):
				hidden = append(hidden, user)
			}
		}
	}
	for _, su := range in.summaries {
		if (su.kind == summary.PeakTime || su.kind == summary.Period) && moves[su.of] && in.noisy[su.of] {
			hidden = append(hidden, su.result)
		}
	}
	for _, p := range in.probes {
		if (in.form == sde || in.form == jump) && in.g.DependsOn(p.stop, in.parameters[parameter]) {
			hidden = append(hidden, p.result)
		}
	}
	affected := in.spread(hidden, func(node) bool { return true })
	for o, output := range in.outputs {
		if affected[output] {
			e.biased = append(e.biased, o)
		}
	}
	return e
}
