package equations

import (
	"errors"
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
)

// A threshold is a place where an ODE's rates jump: a comparison, or a floor,
// of something that moves. During a step it is frozen in one mode, so that the
// scheme sees smooth rates, and a step that crosses it is cut to end there.
type threshold struct {
	// level is a − b for a comparison of a and b, whose mode is its sign. For
	// a floor it is the argument, and the mode is the floor.
	level, mode node
	isFloor     bool
	// size is that of the numbers whose rounding blurs the level.
	size node
	// sliding is set while the rates on both sides push the states back. The
	// mode is then the lower one. It is zero if the level depends on time alone.
	sliding node
	// below and above are the speeds of the level in the lower and upper mode.
	below, above node
}

// switches are an ODE's thresholds, those within others first.
type switches struct {
	*solver
	all []*threshold
	// forced is set if the frozen rates still depend on time.
	forced bool
	// peaked maps the expressions whose peak is wanted to their frozen forms.
	peaked map[node]node
	// mostNodes bounds the graph, as each threshold may copy all the rates.
	mostNodes int
}

var errTooManySwitches = errors.New("the rates have too many thresholds that each act on many states")

// modeAt returns the mode that a level calls for.
func (th *threshold) modeAt(g *autodiff.Graph, level node) node {
	if th.isFloor {
		return g.Apply(autodiff.Floor, level)
	}
	return g.Sign(level)
}

// edge returns the level at which the mode is left, upwards or downwards.
func (th *threshold) edge(g *autodiff.Graph, upwards node) node {
	if th.isFloor {
		return g.Add(th.mode, upwards)
	}
	return zero
}

// upper returns the mode above the lower one.
func (th *threshold) upper(g *autodiff.Graph, lower node) node {
	if th.isFloor {
		return g.Add(lower, one)
	}
	return one
}

// freezeSwitches rewrites the rates in terms of modes.
func (o *solver) freezeSwitches() *switches {
	g, s := o.g, &switches{solver: o, peaked: map[node]node{}, mostNodes: o.g.Len() + 4*maxNodes}
	actual := o.rates()
	frozen := g.Rewrite(s.freeze, actual...)
	s.forced = slices.Contains(g.Inputs(frozen...), o.t)
	for i := range frozen {
		// Just past its threshold a branch may have no value, as sqrt(x) below 0.
		if frozen[i] != actual[i] {
			frozen[i] = g.If(g.Equal(frozen[i], frozen[i]), frozen[i], actual[i])
		}
	}
	inRates := len(s.all)
	for _, su := range o.summaries {
		if su.kind == peak || su.kind == peakTime {
			s.peaked[su.of] = g.Rewrite(s.freeze, g.Rewrite(s.exposeKink, su.of)...)[0]
			s.forced = s.forced || g.DependsOn(s.peaked[su.of], o.t)
		}
	}
	for _, th := range s.all {
		s.forced = s.forced || !isLinear(g, th.level, o.t)
	}
	for i, rate := range s.blend(frozen, s.all[:inRates]) {
		o.states[i].rate = rate
	}
	return s
}

func isLinear(g *autodiff.Graph, n, in node) bool { return !g.DependsOn(g.Derive(in, n)[0], in) }

// exposeKink writes a kink as a conditional, as a peak may sit on it.
func (s *switches) exposeKink(n node) node {
	switch g, args := s.g, s.g.Args(n); g.Op(n) {
	case autodiff.Abs:
		return g.If(g.Less(args[0], zero), g.Neg(args[0]), args[0])
	case autodiff.Min:
		return g.If(g.Less(args[0], args[1]), args[0], args[1])
	case autodiff.Max:
		return g.If(g.Less(args[1], args[0]), args[0], args[1])
	}
	return n
}

// freeze returns a jump in terms of its threshold's mode, and any other node
// as it is.
func (s *switches) freeze(n node) node {
	g, op, args := s.g, s.g.Op(n), s.g.Args(n)
	compares := slices.Contains([]autodiff.Op{autodiff.Less, autodiff.LessEqual, autodiff.Equal, autodiff.NotEqual}, op)
	switch {
	case !compares && op != autodiff.Floor, !g.DependsOn(n, append(s.xs(), s.t)...):
		return n
	case op == autodiff.Floor:
		return s.modeOf(&threshold{level: args[0], size: g.Abs(args[0]), isFloor: true})
	}
	// a < b and b ≤ a are one threshold.
	a, b := max(args[0], args[1]), min(args[0], args[1])
	mode := s.modeOf(&threshold{level: g.Sub(a, b), size: g.Abs(b)})
	if a == args[0] {
		return g.Apply(op, mode, zero)
	}
	return g.Apply(op, zero, mode)
}

func (s *switches) modeOf(th *threshold) node {
	for _, known := range s.all {
		if known.level == th.level && known.isFloor == th.isFloor {
			return known.mode
		}
	}
	th.mode = s.control("mode", s.atStart(th.modeAt(s.g, th.level))[0])
	s.all = append(s.all, th)
	return th.mode
}

// atStart returns expressions of the states, time and modes at time 0.
func (s *switches) atStart(expressions ...node) []node {
	starts := map[node]node{}
	for _, v := range s.variables {
		starts[v.node] = v.start
	}
	return s.loop.atStart(s.g.Substitute(starts, expressions...)...)
}

// blend adds sliding to the rates, in Filippov's sense: the mixture of the two
// sides that keeps the level still.
func (s *switches) blend(rates []node, thresholds []*threshold) []node {
	g, blended := s.g, slices.Clone(rates)
	for _, th := range thresholds {
		if !g.DependsOn(th.level, s.xs()...) || g.Len() > s.mostNodes {
			continue
		}
		upper := g.Substitute(map[node]node{th.mode: th.upper(g, th.mode)}, rates...)
		if th.below, th.above = s.speed(rates, th.level)[0], s.speed(upper, th.level)[0]; th.below == th.above {
			continue
		}
		th.sliding = s.control("sliding", zero)
		share := g.If(g.Less(zero, th.below), g.If(g.Less(th.above, zero), g.Div(th.below, g.Sub(th.below, th.above)), one), zero)
		for i := range rates {
			if upper[i] != rates[i] {
				blended[i] = g.If(th.sliding, g.AddProduct(blended[i], share, g.Sub(upper[i], rates[i])), blended[i])
			}
		}
	}
	return blended
}
