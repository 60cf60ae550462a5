package equations

import (
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
)

// blend adds sliding to the rates, in Filippov's sense. With f the rates in the
// lower modes, and Δⱼ what the upper mode of threshold j adds, they are
//
//	f + Σ αⱼΔⱼ,
//
// where the shares αⱼ keep still the levels of all the thresholds that slide.
func (s *switches) blend(rates []node, thresholds []*threshold) ([]node, error) {
	g := s.g
	var sliders []*threshold
	var uppers [][]node
	for _, th := range thresholds {
		if th.isCorner || !g.DependsOn(th.level, s.xs()...) {
			continue
		}
		upper := g.Substitute(map[node]node{th.mode: th.upper(g, th.mode)}, rates...)
		if s.speed(rates, th.level)[0] != s.speed(upper, th.level)[0] {
			th.sliding = s.control("sliding", zero)
			sliders, uppers = append(sliders, th), append(uppers, upper)
		}
		if g.Len() > s.mostNodes {
			return nil, errTooManySwitches
		}
	}
	levels := each(sliders, func(th *threshold) node { return th.level })
	speeds, effects := s.speed(rates, levels...), make([][]node, len(sliders))
	for _, upper := range uppers {
		for i, speed := range s.speed(upper, levels...) {
			effects[i] = append(effects[i], difference(g, speed, speeds[i]))
		}
	}
	shares, err := s.solveShares(sliders, effects, speeds)
	if err != nil {
		return nil, err
	}
	blended := slices.Clone(rates)
	for i, th := range sliders {
		th.below = speeds[i]
		for j, other := range sliders {
			if j != i {
				th.below = g.If(other.sliding, g.AddProduct(th.below, shares[j], effects[i][j]), th.below)
			}
		}
		th.above = g.Add(th.below, effects[i][i])
		for k := range rates {
			blended[k] = g.If(th.sliding, g.AddProduct(blended[k], shares[i], difference(g, uppers[i][k], rates[k])), blended[k])
		}
	}
	// A state that is itself a level stands quite still, and gathers no rounding noise.
	for _, th := range sliders {
		moving := slices.DeleteFunc(s.g.Inputs(th.level), func(n node) bool { return s.dependence(n) == autodiff.Independent })
		if k := slices.Index(s.xs(), moving[0]); k >= 0 && len(moving) == 1 {
			blended[k] = g.If(th.holds(g), zero, blended[k])
		}
	}
	return blended, nil
}

// holds returns whether a threshold slides, with both sides still pushing back.
func (th *threshold) holds(g *autodiff.Graph) node {
	return g.And(th.sliding, g.And(g.Less(zero, th.below), g.Less(th.above, zero)))
}

// solveShares solves speeds + effects·α = 0 for the thresholds that slide, and
// keeps each share between 0 and 1.
func (s *switches) solveShares(sliders []*threshold, effects [][]node, speeds []node) ([]node, error) {
	g, system := s.g, make(matrix, len(sliders))
	for i, th := range sliders {
		for j, effect := range effects[i] {
			if j == i {
				system[i] = append(system[i], entry{Column: j, Value: g.If(th.sliding, effect, one)})
			} else if effect != zero {
				system[i] = append(system[i], entry{Column: j, Value: g.If(g.And(th.sliding, sliders[j].sliding), effect, zero)})
			}
		}
	}
	lu, err := system.factorise(g, count(0, len(sliders)))
	if err != nil || g.Len() > s.mostNodes+maxFactorWork/4 {
		return nil, errTooManySwitches
	}
	shares := lu.solve(g, func(i int) node { return g.If(sliders[i].sliding, speeds[i], zero) })
	return each(shares, func(share node) node { return g.If(g.Less(zero, share), g.Min(share, one), zero) }), nil
}

// difference returns a − b, as a plain zero if they are the same expression.
func difference(g *autodiff.Graph, a, b node) node {
	if a == b {
		return zero
	}
	return g.Sub(a, b)
}
