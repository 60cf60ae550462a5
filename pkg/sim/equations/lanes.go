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
}

// lane is a run in progress.
type lane struct {
	run    int
	stream random.Stream
	// route lists the stops that are still ahead, in order.
	route []int
}

// track steps a queue of runs. When one ends, the next takes over its lane.
type track struct {
	*plan
	machine  *autodiff.Machine
	lanes    []lane
	dice     *dice
	seeds    []int32
	starts   rows.Matrix
	route    []int // that of the last run to start; most often all runs share it
	records  rows.Matrix
	outcomes []outcome
}

// follow takes runs from their given rows to their ends. It returns the rows
// with the records added, ready for finish.
func (p *plan) follow(ctx context.Context, given rows.Matrix, seeds []int32) (rows.Matrix, []outcome, error) {
	k := &track{
		plan: p, machine: p.step.NewMachine(), dice: newDice(), seeds: seeds, starts: p.start.Eval(given),
		records: rows.New(given.Rows, given.Cols+p.records), outcomes: make([]outcome, given.Rows),
	}
	for stop := range p.stops {
		k.route = append(k.route, stop)
	}
	for queued := 0; ; {
		for ; queued < given.Rows && len(k.lanes) < autodiff.Lanes; queued++ {
			copy(k.records.Row(queued), given.Row(queued))
			k.enter(queued)
		}
		if len(k.lanes) == 0 || ctx.Err() != nil {
			return k.records, k.outcomes, ctx.Err()
		}
		k.roll()
		k.machine.Run(len(k.lanes))
		statuses := k.machine.Input(k.status)
		for i := range slices.Backward(k.lanes) {
			if statuses[i] != float64(running) && k.attend(i, status(statuses[i])) {
				k.leave(i)
			}
		}
	}
}

// enter puts a run in the first free lane, unless it cannot start.
func (k *track) enter(run int) {
	i, start := len(k.lanes), k.starts.Row(run)
	for input, value := range start[:k.kept] {
		k.machine.Input(input)[i] = value
	}
	stops := start[k.kept:]
	if slices.ContainsFunc(stops, func(stop float64) bool { return !(0 <= stop && stop <= stops[0]) }) {
		k.outcomes[run].status = badStop
		return
	}
	if state := k.firstNotFinite(i); state >= 0 {
		k.outcomes[run] = outcome{notFinite, state}
		return
	}
	if earlier := func(a, b int) int { return cmp.Compare(stops[a], stops[b]) }; !slices.IsSortedFunc(k.route, earlier) {
		k.route = slices.SortedFunc(slices.Values(k.route), earlier)
	}
	k.machine.Input(k.stop)[i] = stops[k.route[0]]
	k.lanes = append(k.lanes, lane{run, random.New(int64(k.seeds[run]), "steps"), k.route})
}

// leave frees lane i, and keeps the lanes in use together.
func (k *track) leave(i int) {
	last := len(k.lanes) - 1
	for input := 0; input < k.kept && i < last; input++ {
		register := k.machine.Input(input)
		register[i] = register[last]
	}
	k.lanes[i], k.lanes = k.lanes[last], k.lanes[:last]
}

// roll makes the draws of one step.
func (k *track) roll() {
	for j, d := range k.stepDraws {
		register := k.machine.Input(k.kept + j)
		for i := range k.lanes {
			k.dice.stream = k.lanes[i].stream
			register[i] = k.dice.roll(d)
			k.lanes[i].stream = k.dice.stream
		}
	}
}

// attend acts on the status of lane i, and reports whether its run has ended.
func (k *track) attend(i int, s status) (ended bool) {
	l := &k.lanes[i]
	if s != arrived {
		k.outcomes[l.run] = outcome{s, k.firstNotFinite(i)}
		return true
	}
	stops, stop := k.starts.Row(l.run)[k.kept:], &k.machine.Input(k.stop)[i]
	records := k.records.Row(l.run)[k.records.Cols-k.plan.records:]
	for ; len(l.route) > 0 && stops[l.route[0]] == *stop; l.route = l.route[1:] {
		for _, r := range k.stops[l.route[0]] {
			records[r.to] = k.machine.Input(r.from)[i]
		}
	}
	if len(l.route) > 0 {
		*stop = stops[l.route[0]]
	}
	return len(l.route) == 0
}

func (k *track) firstNotFinite(i int) int {
	return slices.IndexFunc(k.states, func(input int) bool { return !numeric.Finite(k.machine.Input(input)[i]) })
}
