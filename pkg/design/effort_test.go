package design

import (
	"testing"

	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/space"
)

// restartsOf solves p, and returns its value and how many restarts it made.
func restartsOf(t *testing.T, p Problem) (value float64, restarts int) {
	s := testkit.Must(NewSearch(t.Context(), p))
	for !testkit.Must(s.Step(t.Context())) {
		restarts = max(restarts, s.state.Stage.Exchange.Restarts)
	}
	return testkit.Must(s.Design(t.Context())).Value, restarts
}

func TestASmallProblemNeedsFewRestarts(t *testing.T) {
	p := among(space.Sobol(210, 3), kernel(gp.Matern52, 2), Exchange, 3)
	got, restarts := restartsOf(t, p)
	p.Method = Exact
	testkit.Near(t, "logdet", got, testkit.Must(Choose(t.Context(), p)).Value, 1e-9)
	if restarts > 50 {
		t.Errorf("it made %d restarts", restarts)
	}
}

// Free points with a short start end above the best that full restarts find
// among the same candidates.
func TestAPolishBuysMoreThanRestarts(t *testing.T) {
	p := free(cube(3), gp.KernelSpec{}, nil, 16)
	p.Method = Exchange
	sites := p.Covariance.(*Sites)
	box := sites.Box
	sites.Box = nil
	fixed, many := restartsOf(t, p)
	sites.Box = box
	if polished, few := restartsOf(t, p); polished <= fixed || 2*few > many {
		t.Errorf("%d restarts and a polish gave %v, and %d restarts %v", few, polished, many, fixed)
	}
}

func TestATimeBudgetLeavesTimeToPolish(t *testing.T) {
	p := free(cube(2), gp.KernelSpec{}, nil, 12)
	p.Method, p.Seconds = Exchange, 1e6
	s := testkit.Must(NewSearch(t.Context(), p))
	for s.state.Stage.Phase != restarting {
		testkit.Must(s.Step(t.Context()))
	}
	before := s.state.Stage.Best.LogDet
	s.state.Seconds = 0.8 * p.Seconds
	testkit.Must(s.Step(t.Context()))
	testkit.Must(s.Step(t.Context()))
	if after := testkit.Must(s.Design(t.Context())).Value; after <= before {
		t.Errorf("the last of the time took logdet from %v to %v", before, after)
	}
}

func TestOnlyAProofThatWasAskedForOutlastsTheDefaultEffort(t *testing.T) {
	for method, goesOn := range map[Method]bool{Auto: false, Exact: true} {
		s := testkit.Must(NewSearch(t.Context(), among(Grid(cube(2), 7), kernel(gp.Matern52, 4), method, 15)))
		for s.state.Stage.Phase != restarting {
			testkit.Must(s.Step(t.Context()))
		}
		if s.state.Stage.Proof.Work = stageWork; s.pending(proving) != goesOn {
			t.Errorf("%s goes on: %v", method, !goesOn)
		}
	}
}
