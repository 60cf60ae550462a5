package equations

import (
	"cmp"
	"context"
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
)

// The methods of an ODE. Each hands on to the next the runs that it finds stiff.
const (
	highOrder = iota
	explicit
	implicit
)

// An estimate is the error of the embedded method, which at order 8 overstates that of the
// solution by more. With these settings it ends no further off than order 5.
var odeMethods = []method{
	highOrder: scheme{order: 8, slack: 4, safety: 0.75, stride: 1.6, overPeak: 5e-5, sharesJacobian: true, step: princeDormand.step}.adapt,
	explicit:  scheme{order: 5, slack: 1, safety: 0.9, stride: 1, overPeak: 2e-4, step: dormandPrince.step}.adapt,
	implicit:  scheme{order: 5, slack: 1, safety: 0.9, stride: 1, overPeak: 2e-4, step: rodas}.adapt,
}

// A pilot's first steps show the stiffness and the pace. Only whole runs show the
// floors, so for those it waits until most have ended, which a job must do as well.
var briefly, patiently = patience{1000, autodiff.FewLanes}, patience{5000, autodiff.FewLanes/2 - 1}

// tryPilot makes an attempt at the pilot's points. It has no outcomes if that cannot be made.
func (s *simulator) tryPilot(ctx context.Context, a attempt, limit patience) []outcome {
	p, err := s.plan(ctx, a, nil)
	if err != nil {
		return nil
	}
	brief, w := *p, s.newWork(s.pilotBatch(autodiff.FewLanes, 1), a)
	brief.patience = limit
	given, seeds := w.given(a, p, count(0, w.batch.Points.Rows), 0, 0)
	_, outcomes, _ := brief.follow(ctx, given, seeds) // the caller checks the context
	return outcomes
}

// keepOnly returns the outcomes that meet a condition.
func keepOnly(outcomes []outcome, meets func(outcome) bool) []outcome {
	return slices.DeleteFunc(slices.Clone(outcomes), func(o outcome) bool { return !meets(o) })
}

func isMostlyStiff(outcomes []outcome) bool {
	const mostly = 0.7
	return float64(len(keepOnly(outcomes, func(o outcome) bool { return o.status == stiff }))) > mostly*float64(len(outcomes))
}

// chooseMethod returns the attempt that is cheapest for the pilot's runs. It spares
// those of a stiff model the attempts that most would waste: the explicit ones, and
// one that only shows which states need lower floors.
func (s *simulator) chooseMethod(ctx context.Context) (first attempt, floors []float64) {
	first.method = explicit
	switch outcomes := s.tryPilot(ctx, first, briefly); {
	case !isMostlyStiff(outcomes) && s.highOrderPays(ctx, outcomes):
		return attempt{method: highOrder}, nil
	case !isMostlyStiff(outcomes), s.ordering().pivots == nil:
		return first, nil
	}
	first.method = implicit
	outcomes := s.tryPilot(ctx, first, patiently)
	lowered := keepOnly(outcomes, func(o outcome) bool { return o.floors != nil })
	if 2*len(lowered) <= len(outcomes) {
		return first, nil
	}
	for i := range lowered[0].floors {
		slices.SortFunc(lowered, func(a, b outcome) int { return cmp.Compare(a.floors[i], b.floors[i]) })
		floors = append(floors, lowered[len(lowered)/2].floors[i])
	}
	first.rescalings = 1
	return first, floors
}

// highOrderPays reports whether the pilot's runs cost fewer instructions at order 8
// than they did at order 5. They do not if stops, knots or stability set the steps.
func (s *simulator) highOrderPays(ctx context.Context, low []outcome) bool {
	// At a loose tolerance its steps are so long that it errs more than order 5.
	// A large plan would take long to compile, and its stages would leave the cache.
	const loosest, largest = 1e-7, planBudget / 2
	lowPlan, err := s.plan(ctx, attempt{method: explicit}, nil)
	if err != nil || s.tolerance > loosest || lowPlan.size() > largest {
		return false
	}
	highPlan, err := s.plan(ctx, attempt{method: highOrder}, nil)
	if err != nil {
		return false
	}
	var saved float64
	for run, high := range s.tryPilot(ctx, attempt{method: highOrder}, briefly) {
		if high.status != stiff {
			saved += s.cost(lowPlan, low[run])
		}
		saved -= s.cost(highPlan, high)
	}
	return saved > 0
}

// cost returns the instructions of an attempt at a run. One that a pilot cut short
// is taken to go on at the same pace.
func (s *system) cost(p *plan, o outcome) float64 {
	instructions := float64(o.steps * p.size())
	if o.status == cutShort {
		return instructions * min(s.lastStop()/o.t, float64(s.steps)/float64(o.steps))
	}
	return instructions
}
