package equations

import (
	"errors"
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
)

// A threshold is a place where an ODE's rates jump or bend: a comparison, floor,
// min, max or abs of something that moves. During a step it is frozen in one mode, so that the
// scheme sees smooth rates, and a step that crosses it is cut to end there.
type threshold struct {
	// level is a − b for a comparison of a and b, whose mode is its sign. For
	// a floor it is the argument, and the mode is the floor.
	level, mode node
	isFloor     bool
	// isCorner is set if nothing jumps there, but only bends.
	isCorner bool
	// size is that of the numbers whose rounding blurs the level.
	size node
	// sliding is set while the rates on both sides push the states back. The
	// mode is then the lower one. It is zero if the level depends on time alone.
	sliding node
	// below and above are the speeds of the level in the lower and upper mode.
	below, above node
	// speed is that of the level. The errors of the states can move the two by
	// noise and speedNoise, which are fixed for the length of a step.
	speed, noise, speedNoise node
	// slope is the speed at the start of the step, from the rates that are known there.
	slope node
	// clear holds if the level is far from any edge throughout the step.
	clear node
}

// switches are an ODE's thresholds, those within others first.
type switches struct {
	*solver
	all []*threshold
	// dependence tells how an expression depends on the states and the time.
	dependence func(node) autodiff.Dependence
	roots      []root
	// bareRoots maps the arguments of roots, as they are read, to how they were written.
	bareRoots map[node]node
	// conditions holds that of each event, and smooth all that is integrated or
	// summarised, in terms of modes.
	conditions, smooth []node
	// unfrozen holds those of the latter that have thresholds, as they were written.
	unfrozen []node
	// curvedPeaks is set if the peak of a nonlinear expression is wanted.
	curvedPeaks bool
	// paths maps the expressions whose turns or flips are summarised to their frozen forms.
	paths map[node]node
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

// inNoise returns whether a level that has some speed rests on an edge, to within
// a multiple of the states' errors. Its sign then means nothing, and it keeps its mode.
func (th *threshold) inNoise(g *autodiff.Graph, speed node, multiple float64) node {
	if th.noise == zero {
		return zero
	}
	return g.And(g.LessEqual(th.distance(g), g.Scale(multiple, th.noise)), g.LessEqual(g.Abs(speed), g.Scale(multiple, th.speedNoise)))
}

// distance returns how far the level is from the nearest edge.
func (th *threshold) distance(g *autodiff.Graph) node {
	if th.isFloor {
		return g.Abs(g.Sub(th.level, g.Round(th.level)))
	}
	return g.Abs(th.level)
}

// freezeSwitches rewrites the rates, the peaks and the events' conditions in
// terms of modes.
func (o *solver) freezeSwitches() error {
	g := o.g
	s := &switches{solver: o, bareRoots: map[node]node{}, paths: map[node]node{}, mostNodes: g.Len() + 4*maxNodes, dependence: g.Dependence(append(o.xs(), o.t)...)}
	o.switches = s
	frozen := g.Rewrite(s.freeze, o.rates()...)
	actual := g.Rewrite(s.tame, o.rates()...)
	s.smooth = slices.Clone(frozen)
	inRates := len(s.all)
	for i := range frozen {
		if frozen[i] == actual[i] {
			continue
		}
		// Just past its threshold a branch may have no value, as log(x) below 0.
		if s.unfrozen = append(s.unfrozen, actual[i]); s.mayBeUndefined(frozen[i]) {
			frozen[i] = g.If(g.Equal(frozen[i], frozen[i]), frozen[i], actual[i])
		}
	}
	for _, su := range o.summaries {
		if su.kind.OfCondition() {
			s.paths[su.of] = g.Rewrite(s.freeze, su.of)[0]
		} else if su.kind.OfTurns() {
			path := g.Rewrite(s.freeze, su.of)[0]
			s.paths[su.of], s.smooth = path, append(s.smooth, path)
			if unfrozen := g.Rewrite(s.tame, su.of)[0]; unfrozen != path {
				s.unfrozen = append(s.unfrozen, unfrozen)
			}
			s.curvedPeaks = s.curvedPeaks || s.dependence(path) == autodiff.Nonlinear
		}
	}
	s.conditions = g.Rewrite(s.freeze, each(o.events, func(e *event) node { return e.when })...)
	blended, err := s.blend(frozen, s.all[:inRates])
	if err != nil {
		return err
	}
	for i, rate := range blended {
		o.states[i].rate = rate
	}
	s.declareNoise()
	return nil
}

// declareNoise gives each level its speed, and variables for how well both are known.
func (s *switches) declareNoise() {
	levels := each(s.all, func(th *threshold) node { return th.level })
	speeds, slopes := s.speed(s.rates(), levels...), s.speed(s.slopes(), levels...)
	for i, th := range s.all {
		th.speed, th.slope = speeds[i], slopes[i]
		if noise := s.noiseOf(th.level); noise != zero {
			th.noise, th.speedNoise = s.control("noise", zero), s.control("noise", zero)
			s.next[th.noise] = noise
		}
	}
}

// measureSpeedNoise updates the noise of the speeds. That is costly, and waits
// until some level has nearly come to rest on an edge. In a stiff run even a level
// at rest may seem fast.
func (s *switches) measureSpeedNoise(isStiff bool) {
	const nearly = 1e4
	g, anyRests := s.g, zero
	noisy := slices.DeleteFunc(slices.Clone(s.all), func(th *threshold) bool { return th.noise == zero })
	noises := each(noisy, func(th *threshold) node { return s.noiseOf(th.speed) })
	for _, th := range noisy {
		gap := th.distance(g)
		if !isStiff {
			gap = g.AddProduct(gap, s.h, g.Abs(th.slope))
		}
		anyRests = g.Or(anyRests, g.LessEqual(gap, g.Scale(nearly, s.next[th.noise])))
	}
	for i, th := range noisy {
		s.next[th.speedNoise] = g.If(anyRests, noises[i], th.speedNoise)
	}
}

// mayBeUndefined reports whether the states can take an expression out of its domain.
func (s *switches) mayBeUndefined(expression node) bool {
	return slices.ContainsFunc(s.g.Reach(expression), func(n node) bool {
		switch s.g.Op(n) {
		case autodiff.Div, autodiff.Sqrt, autodiff.Pow, autodiff.Log, autodiff.Log1p, autodiff.Asin, autodiff.Acos:
			return s.dependence(n) == autodiff.Nonlinear
		}
		return false
	})
}

// nanAt returns NaN if a rate or a peak has no value at a moment, and otherwise
// 0. A frozen min or max would hide that of the argument that it has not chosen.
func (s *switches) nanAt(m moment) (sum node) {
	if g := s.g; slices.ContainsFunc(s.all, func(th *threshold) bool { return th.isCorner }) {
		for _, value := range s.on(m, s.unfrozen...) {
			sum = g.If(g.Equal(value, value), sum, value)
		}
	}
	return sum
}

// mayHide reports whether anything may lie unseen between the ends of a step.
func (s *switches) mayHide() bool {
	return len(s.all)+len(s.paths) > 0 || slices.ContainsFunc(s.g.Reach(s.smooth...), func(n node) bool {
		op := s.g.Op(n)
		return s.dependence(n) == autodiff.Nonlinear && (op == autodiff.Div || op == autodiff.Sqrt || op >= autodiff.Pow)
	})
}

// freeze returns a jump or a corner in terms of its threshold's mode.
func (s *switches) freeze(n node) node {
	if s.dependence(n) == autodiff.Independent {
		return n
	}
	switch g, op, args := s.g, s.g.Op(n), s.g.Args(n); op {
	case autodiff.Less, autodiff.LessEqual, autodiff.Equal, autodiff.NotEqual:
		return s.compare(op, args[0], args[1], false)
	case autodiff.Floor:
		return s.modeOf(&threshold{level: args[0], size: g.Abs(args[0]), isFloor: true})
	case autodiff.Abs:
		return g.If(s.compare(autodiff.Less, args[0], zero, true), g.Neg(args[0]), args[0])
	case autodiff.Min:
		return g.If(s.compare(autodiff.Less, args[0], args[1], true), args[0], args[1])
	case autodiff.Max:
		return g.If(s.compare(autodiff.Less, args[1], args[0], true), args[0], args[1])
	}
	return s.tame(n)
}

// tame returns an input or a root as a step reads it.
func (s *switches) tame(n node) node { return s.holdInput(s.tolerateRoot(n)) }

func (s *switches) compare(op autodiff.Op, left, right node, isCorner bool) node {
	// a < b and b ≤ a are one threshold.
	g, a, b := s.g, max(left, right), min(left, right)
	mode := s.modeOf(&threshold{level: g.Sub(a, b), size: g.Abs(b), isCorner: isCorner})
	if a == left {
		return g.Apply(op, mode, zero)
	}
	return g.Apply(op, zero, mode)
}

func (s *switches) modeOf(th *threshold) node {
	for _, known := range s.all {
		if known.level == th.level && known.isFloor == th.isFloor {
			known.isCorner = known.isCorner && th.isCorner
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
