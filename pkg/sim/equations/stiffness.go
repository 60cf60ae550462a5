package equations

import (
	"context"
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/fault"
)

// fastestDecay returns the greatest −∂fᵢ/∂xᵢ at a moment, among those that cost no
// further function call. It shows a fast mode however small its state is, and
// even if only the derivatives stir it.
func (o *solver) fastestDecay(m moment) node {
	g, computed := o.g, map[node]bool{}
	for _, n := range g.Reach(o.rates()...) {
		computed[n] = true
	}
	// The constant ones go together, to be compared once a run.
	var constant, varying node
	for _, st := range o.states {
		switch slope := g.Derive(st.x, st.rate)[0]; {
		case slope == zero:
		case o.switches.dependence(slope) == autodiff.Independent:
			constant = g.Min(slope, constant)
		case !slices.ContainsFunc(g.Reach(slope), func(n node) bool { return g.Op(n) >= autodiff.Pow && !computed[n] }):
			varying = g.Min(slope, varying)
		}
	}
	return g.Neg(g.Min(o.on(m, varying)[0], constant))
}

// watchStiffness ends a run whose steps are held back by stability, and not by
// accuracy, once so many are ahead that starting again implicitly pays.
func (o *solver) watchStiffness(accurate, h node) {
	const evidence = 20
	g, held := o.g, o.control("held back", zero)
	// A step that closes in on a peak or a switch is too short to count against it.
	o.next[held] = g.If(accurate, g.If(o.stiffStep, g.Add(held, one), g.If(g.Equal(h, o.limit), held, g.Scale(0.9, held))), held)
	farToGo := g.Less(g.Scale(float64(o.explicitWorth()), o.whole()), g.Sub(g.Const(o.duration), o.t))
	o.report(g.And(g.Less(g.Const(evidence), held), farToGo), stiff)
}

// explicitWorth returns how many explicit steps cost as much as an implicit run.
func (s *system) explicitWorth() int {
	const implicitSteps = 250
	if s.ordering().pivots == nil {
		return 2 * s.steps // so only a run that has no hope is given up
	}
	return min(implicitSteps*s.implicitStep()/(len(dormandPrince.rows)*s.stage()), s.steps/2)
}

// stage and implicitStep estimate how many instructions those take.
func (s *system) stage() int { return len(s.g.Reach(s.rates()...)) + 5*len(s.states) }

func (s *system) implicitStep() int {
	return s.ordering().work + len(rodasC)*(s.stage()+s.ordering().entries)
}

// refuseHopeless returns a fault if no run of an ODE could finish.
func (s *simulator) refuseHopeless(ctx context.Context) error {
	if s.kinked {
		if _, _, err := newSolver(newLoop(s.system)); err != nil {
			return fault.New("states", "%v", err)
		}
	}
	if s.ordering().pivots == nil && isMostlyStiff(s.tryPilot(ctx, attempt{method: explicit}, briefly)) {
		return fault.New("states", "are stiff, and too many and too densely coupled to solve implicitly; "+
			"put the fastest ones at their equilibrium, or raise max_steps")
	}
	return ctx.Err()
}
