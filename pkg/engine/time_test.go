package engine_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// stalling makes its first runs at once, and then one that never ends.
type stalling struct {
	sim.Simulator
	quick int
}

func (s *stalling) Run(ctx context.Context, batch *sim.Batch) (*sim.Answers, error) {
	if s.quick <= 0 {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	s.quick -= batch.Points.Rows
	return s.Simulator.Run(ctx, batch)
}

// The clock is synctest's, which moves only while everything waits.
func TestTheTimeBudgetActsInTheMiddleOfARun(t *testing.T) {
	const model = `, parameters: [{name: a, min: 0, max: 1}], model: {outputs: [{name: y, value: "a*a"}]}}`
	for spec, quick := range map[string]int{
		`{kind: simulate, points: {lhs: 9}, budget: {seconds: 3}`:                     0,
		`{kind: simulate, points: {lhs: 90000}, budget: {seconds: 3}`:                 10,
		`{kind: explore, budget: {runs: 5000, seconds: 3}`:                            1000,
		`{kind: design, stages: [5, 2], candidates: {grid: 20}, budget: {seconds: 3}`: 5,
	} {
		synctest.Test(t, func(t *testing.T) {
			plan := testkit.Must(engine.Read(t.Context(), []byte(spec+model), engine.Inputs{}))
			plan.Simulator = &stalling{plan.Simulator, quick}
			began := time.Now()
			var last driver.Progress
			out, err := plan.Run(t.Context(), engine.Env{Report: func(p driver.Progress) {
				if p.Seconds > last.Seconds+1 {
					t.Errorf("%s: progress stood still from %g s to %g s", spec, last.Seconds, p.Seconds)
				}
				last = p
			}})
			if took := time.Since(began); took < 3*time.Second || took > 4*time.Second || last.Seconds < 3 {
				t.Errorf("%s: took %v, and last reported %g s", spec, took, last.Seconds)
			}
			if quick == 0 && (err == nil || !strings.Contains(err.Error(), "budget.seconds ran out")) {
				t.Errorf("%s: got %v", spec, err)
			} else if quick > 0 && (err != nil || out.Result.Head().Stopped != driver.OutOfTime) {
				t.Errorf("%s: got %+v, %v", spec, out, err)
			}
		})
	}
}
