package equations

import (
	"context"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim/reactions"
)

const (
	// mostExact is the most reactions that a run may have ahead of it, at its
	// present rates, and still be sure to stay exact.
	mostExact = 1_000_000
	// reviewEvery is the number of a run's steps between two looks at that.
	reviewEvery = 10_000
)

// jumpRun is a run of a jump process, which may pass between two steppers. It
// goes on from where it is: to start again would favour the paths that stay small.
type jumpRun struct {
	// steps counts those up to the run's next review, which is at a tick of its stepper.
	steps, review int
	// While it is between steppers, these hold its variables and the stops ahead.
	variables []float64
	route     []int
	leapt     bool
}

// jumper steps the runs of a jump process by one method.
type jumper struct {
	*stepper
	settings
	leaps bool
	runs  []jumpRun
	// ticks counts the machine's steps. No lane needs a review before nextReview.
	ticks, nextReview int
	// These are for the chooser: a table for each lane, and the registers.
	tables []reactions.Table
	chosen *reactions.Lanes
	// handedOver lists the runs that the other method should go on with.
	handedOver []int
}

// followJumps is [plan.follow] for a jump process. The plan that leaps is compiled
// only if a run needs it.
func (s *simulator) followJumps(ctx context.Context, a attempt, p *plan, by []int, given rows.Matrix, seeds []int32) (rows.Matrix, []outcome, error) {
	exact := &jumper{stepper: p.newStepper(given, seeds), settings: s.settings, runs: make([]jumpRun, given.Rows)}
	var leaper *jumper
	for run := range given.Rows {
		copy(exact.records.Row(run), given.Row(run))
	}
	for queue := exact.follow(ctx, lists.UpTo(given.Rows)); len(queue) > 0; queue = exact.follow(ctx, leaper.follow(ctx, queue)) {
		if leaper == nil {
			a.method = leapingJumps
			q, err := s.plan(ctx, a, by)
			if err != nil {
				return given, nil, err
			}
			leaper = &jumper{stepper: q.newStepper(given, seeds), settings: s.settings, leaps: true, runs: exact.runs}
			leaper.records, leaper.outcomes = exact.records, exact.outcomes
		}
	}
	for i, run := range exact.runs {
		exact.outcomes[i].leapt = run.leapt
	}
	return exact.records, exact.outcomes, ctx.Err()
}

// follow steps a queue of runs, and returns those that it hands over.
func (k *jumper) follow(ctx context.Context, queue []int) []int {
	for k.handedOver = nil; ctx.Err() == nil; {
		for ; len(queue) > 0 && len(k.lanes) < autodiff.Lanes; queue = queue[1:] {
			k.admit(queue[0])
		}
		if len(k.lanes) == 0 {
			return k.handedOver
		}
		k.stepUntilNeeded()
		k.nextReview = math.MaxInt
		statuses := k.machine.Input(k.status)
		for i := range slices.Backward(k.lanes) {
			if run := &k.runs[k.lanes[i].run]; (statuses[i] != float64(running) || run.review == k.ticks) && k.ends(i, status(statuses[i])) {
				run.leapt, run.steps = k.machine.Input(k.jumps.leapt)[i] != 0, run.steps-(run.review-k.ticks)
				k.leave(i)
				k.tables[i], k.tables = k.tables[len(k.lanes)], k.tables[:len(k.lanes)]
			} else {
				k.nextReview = min(k.nextReview, run.review)
			}
		}
	}
	return nil
}

// stepUntilNeeded is the inner loop. It returns when a lane needs attention, and
// often enough to notice a cancellation.
func (k *jumper) stepUntilNeeded() {
	n, v, input := len(k.lanes), k.jumps, k.machine.Input
	first, second, statuses := input(v.generator[0]), input(v.generator[1]), input(k.status)[:n]
	wait, choice, member := input(v.wait), input(v.choice), input(v.member)
	if v.chooser != nil && !k.leaps && k.chosen == nil {
		k.chosen = &reactions.Lanes{
			Target: input(v.target), Word: member, Fired: input(v.fired),
			Sums: k.machine.Inputs(v.sums[0], len(v.sums)), Counts: k.machine.Inputs(v.counts[0], len(v.counts)),
		}
	}
	const workBetweenPolls = 1 << 16
	for last := min(k.nextReview, k.ticks+1+workBetweenPolls/(k.step.Len()+100*len(k.stepDraws))); k.ticks < last; {
		if simd.Draw(wait, choice, member, first, second); k.leaps {
			k.draw()
		}
		k.machine.Run(n)
		if k.ticks++; k.chosen != nil {
			v.chooser.Fire(k.tables, k.chosen)
		}
		if simd.Greatest(statuses) != float64(running) {
			return
		}
	}
}

// admit puts a run in the first free lane, unless it cannot start.
func (k *jumper) admit(number int) {
	i, run, v := len(k.lanes), &k.runs[number], k.jumps
	if k.enter(number); len(k.lanes) == i {
		return
	}
	value := func(input int) *float64 { return &k.machine.Input(input)[i] }
	if run.variables == nil {
		stream := random.New(int64(k.seeds[number]), "reactions")
		*value(v.generator[0]), *value(v.generator[1]) = math.Float64frombits(stream.Uint64()), math.Float64frombits(stream.Uint64())
	} else {
		for input, saved := range run.variables {
			*value(input) = saved
		}
		k.lanes[i].route, k.lanes[i].stream = run.route, random.New(int64(k.seeds[number]), "leaps", run.steps)
	}
	var table reactions.Table
	if v.chooser != nil && !k.leaps {
		constants := make([]float64, len(v.constants))
		for j, input := range v.constants {
			constants[j] = *value(input)
		}
		table = v.chooser.Table(constants)
	}
	k.tables = append(k.tables, table)
	k.schedule(run)
	if i == 0 || run.review < k.nextReview {
		k.nextReview = run.review
	}
}

func (k *jumper) schedule(run *jumpRun) {
	ahead := max(min(reviewEvery, k.steps-run.steps), 1)
	run.steps, run.review = run.steps+ahead, k.ticks+ahead
}

// ends attends to lane i, and reports whether its run leaves it.
func (k *jumper) ends(i int, s status) bool {
	run, value := &k.runs[k.lanes[i].run], func(input int) float64 { return k.machine.Input(input)[i] }
	if s != running && s != fewReactions && k.attend(i, s) {
		return true
	}
	if s != fewReactions {
		switch ahead := value(k.jumps.total) * (k.duration - value(k.time)); {
		case run.review != k.ticks:
			return false
		case math.IsInf(value(k.jumps.total), 0):
			return k.attend(i, badPropensity)
		case run.steps >= k.steps:
			return k.attend(i, outOfSteps)
		case k.leaps || k.tolerance == 0 || ahead <= mostExact && value(k.jumps.leapt) == 0:
			k.schedule(run)
			return false
		}
	}
	run.variables, run.route = run.variables[:0], k.lanes[i].route
	for input := range k.carried {
		run.variables = append(run.variables, value(input))
	}
	k.handedOver = append(k.handedOver, k.lanes[i].run)
	return true
}
