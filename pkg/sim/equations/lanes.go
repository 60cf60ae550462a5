package equations

import (
	"cmp"
	"context"
	"slices"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// outcome is how a run's steps ended.
type outcome struct {
	status status
	// state is the first that is not finite, if that is the status.
	state int
	// t, x and slopes are where a run that failed had got to.
	t         float64
	x, slopes []float64
	caveat    caveat
	// floors is set if the run should be made again with these.
	floors []float64
	// leapt is set if a jump process took steps that were not exact.
	leapt bool
	// steps counts those tried.
	steps int
}

// lane is a run in progress.
type lane struct {
	run    int
	stream random.Stream
	motion brownianMotion
	// route lists the stops that are still ahead, in order.
	route []int
	// entered is how many steps the machine had taken before it.
	entered int
}

// stepper steps a queue of runs. When one ends, the next takes over its lane.
type stepper struct {
	*plan
	taken    int // steps of the machine
	machine  *autodiff.Machine
	held     []autodiff.Register // its kept inputs
	lanes    []lane
	sampler  *sampler
	seeds    []int32
	starts   rows.Matrix
	route    []int // that of the last run to start; most often all runs share it
	records  rows.Matrix
	outcomes []outcome
}

func (p *plan) newStepper(given rows.Matrix, seeds []int32) *stepper {
	k := &stepper{
		plan: p, machine: p.step.NewMachine(), sampler: newSampler(), seeds: seeds, starts: p.start.Eval(given),
		records: rows.New(given.Rows, given.Cols+p.records), outcomes: make([]outcome, given.Rows),
	}
	k.held = k.machine.Inputs(0, p.kept)
	for stop := range p.stops {
		k.route = append(k.route, stop)
	}
	return k
}

// follow takes runs from their given rows to their ends. It returns the rows
// with the records added, ready for finish.
func (p *plan) follow(ctx context.Context, given rows.Matrix, seeds []int32) (rows.Matrix, []outcome, error) {
	k := p.newStepper(given, seeds)
	for queued, steps := 0, 1; ; steps++ {
		for ; queued < given.Rows && len(k.lanes) < autodiff.Lanes; queued++ {
			copy(k.records.Row(queued), given.Row(queued))
			k.enter(queued)
		}
		if len(k.lanes) <= p.patience.underway && steps >= p.patience.steps || len(k.lanes) == 0 || ctx.Err() != nil {
			for i, l := range k.lanes {
				k.outcomes[l.run] = outcome{status: cutShort, t: k.machine.Input(k.time)[i], steps: steps - l.entered}
			}
			return k.records, k.outcomes, ctx.Err()
		}
		k.draw()
		k.machine.Run(len(k.lanes))
		k.taken = steps
		statuses := &k.held[k.status]
		for i := range slices.Backward(k.lanes) {
			if statuses[i] != float64(running) && k.attend(i, status(statuses[i])) {
				k.outcomes[k.lanes[i].run].steps = steps - k.lanes[i].entered
				k.leave(i)
			}
		}
	}
}

// enter puts a run in the first free lane, unless it cannot start.
func (k *stepper) enter(run int) {
	i, start := len(k.lanes), k.starts.Row(run)
	held := k.held
	for input, value := range start[:len(held)] {
		held[input][i] = value
	}
	stops := start[k.kept:]
	if slices.ContainsFunc(stops, func(stop float64) bool { return !(0 <= stop && stop <= stops[0]) }) {
		k.outcomes[run].status = badStop
		return
	}
	if state := k.firstNotFinite(i); state >= 0 {
		k.outcomes[run] = outcome{status: notFinite, state: state}
		return
	}
	if earlier := func(a, b int) int { return cmp.Compare(stops[a], stops[b]) }; !slices.IsSortedFunc(k.route, earlier) {
		k.route = slices.SortedFunc(slices.Values(k.route), earlier)
	}
	k.machine.Input(k.stop)[i] = stops[k.route[0]]
	entered := lane{run: run, route: k.route, entered: k.taken}
	if len(k.stepDraws) > 0 {
		entered.stream, entered.motion = random.New(int64(k.seeds[run]), "steps"), newBrownianMotion(k.seeds[run], k.halvings, len(k.stepDraws))
		if slices.Contains(k.stepDraws, brownian) {
			entered.stream = random.New(int64(k.seeds[run]), "draws")
		}
	}
	k.lanes = append(k.lanes, entered)
}

// leave frees lane i, and keeps the lanes in use together.
func (k *stepper) leave(i int) {
	last, held := len(k.lanes)-1, k.held
	for input := 0; input < len(held) && i < last; input++ {
		held[input][i] = held[input][last]
	}
	k.lanes[i], k.lanes = k.lanes[last], k.lanes[:last]
}

// draw makes the draws of one step.
func (k *stepper) draw() {
	for j, d := range k.stepDraws {
		register := k.machine.Input(k.kept + j)
		for i := range k.lanes {
			if d == brownian {
				register[i] = k.lanes[i].motion.increment(k.sampler, j, k.halvings)
				continue
			}
			k.sampler.stream = k.lanes[i].stream
			register[i] = k.sampler.draw(d)
			k.lanes[i].stream = k.sampler.stream
		}
	}
}

// attend acts on the status of lane i, and reports whether its run has ended.
func (k *stepper) attend(i int, s status) (ended bool) {
	l := &k.lanes[i]
	if s != arrived {
		k.outcomes[l.run] = k.failure(i, s)
		return true
	}
	stops, stop := k.starts.Row(l.run)[k.kept:], &k.held[k.stop][i]
	records := k.records.Row(l.run)[k.records.Cols-k.plan.records:]
	for ; len(l.route) > 0 && stops[l.route[0]] == *stop; l.route = l.route[1:] {
		for _, r := range k.stops[l.route[0]] {
			records[r.to] = k.held[r.from][i]
		}
	}
	if len(l.route) > 0 {
		*stop = stops[l.route[0]]
		return false
	}
	if k.outcomes[l.run].floors = k.lowerFloors(i); k.caveat >= 0 {
		k.outcomes[l.run].caveat = caveat(k.machine.Input(k.caveat)[i])
	}
	return true
}

// failure returns the outcome of a run that failed in lane i.
func (k *stepper) failure(i int, s status) outcome {
	o := outcome{status: s, state: k.firstNotFinite(i), t: k.machine.Input(k.time)[i]}
	for j := range k.states {
		o.x, o.slopes = append(o.x, k.machine.Input(k.states[j])[i]), append(o.slopes, k.machine.Input(k.slopes[j])[i])
	}
	if s == regrows {
		o.floors = k.floors(i)
	}
	if k.culprit >= 0 && (s == unstable || s == unresolvedForcing) {
		o.state = int(k.machine.Input(k.culprit)[i])
	}
	return o
}

func (k *stepper) firstNotFinite(i int) int {
	return slices.IndexFunc(k.states, func(input int) bool { return !numeric.Finite(k.machine.Input(input)[i]) })
}
