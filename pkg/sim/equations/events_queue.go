package equations

import (
	"math"
	"slices"
)

// queue holds the events that are to come in a run whose time is continuous.
// Each takes a step of length zero, so one may set off or call off another.
type queue struct {
	*loop
	entries []queueEntry
	// waiting holds if an event is due now, and earliest is the time of the next.
	waiting, earliest node
}

type queueEntry struct {
	*event
	// time is when it is next due, which may be never. waits holds if that is now.
	time, waits node
	// A timed event has happened count times.
	count node
	// The condition of any other held after the last step if wasTrue is set.
	wasTrue node
	// pending holds its firings in the order of their times.
	pending []firing
	// It last happened at previous, and repeats times in a row at that instant.
	previous, repeats node
}

// firing is the time at which a triggered event is due, followed by the values
// of its calls of at_trigger.
type firing []node

// trouble is a status, and the condition in which a step that is kept reports it.
type trouble struct {
	condition node
	status    status
}

const (
	// simultaneous is the share of the time so far within which an event that
	// repeats is taken to accumulate, as the bounces of a ball do.
	simultaneous = 1e-6
	// mostRepeats is how often other events may set one off within an instant.
	mostRepeats = 100
	// An event has room for one firing, and four times as many after each of
	// maxWidenings attempts.
	maxWidenings = 4
)

// newQueue declares the events' variables. holds has each one's condition at time 0.
func (l *loop) newQueue(holds []node) *queue {
	g, never := l.g, l.g.Const(math.Inf(1))
	q := &queue{loop: l, earliest: never}
	for i, e := range l.events {
		entry := queueEntry{event: e}
		if e.timed {
			entry.count = l.control("count", zero)
			entry.time = e.due(g, entry.count)
		} else {
			entry.wasTrue = l.control("was true", holds[i])
			entry.previous, entry.repeats = l.control("previous", g.Neg(never)), l.control("repeats", zero)
			first := q.vacant(e)
			if e.atStart {
				first = q.either(holds[i], q.trigger(e, moment{zero, l.initials()}), first)
			}
			for range 1 << (2 * l.widenings) {
				entry.pending = append(entry.pending, each(first, func(start node) node { return l.carry(g.Input("pending"), start) }))
				first = q.vacant(e)
			}
			entry.time = entry.pending[0][0]
		}
		entry.waits = q.isDue(entry.time, l.t)
		q.entries, q.waiting, q.earliest = append(q.entries, entry), g.Or(q.waiting, entry.waits), g.Min(q.earliest, entry.time)
	}
	return q
}

// isDue allows for rounding, so that an event at the time of a reading is seen by it.
func (q *queue) isDue(time, now node) node { return q.g.LessEqual(time, q.g.Scale(1+1e-13, now)) }

func (q *queue) vacant(e *event) firing {
	return append(firing{q.g.Const(math.Inf(1))}, make([]node, len(e.captures))...)
}

// trigger returns the firing of an event whose condition becomes true at a moment.
func (q *queue) trigger(e *event, m moment) firing {
	return q.at(m.t, m.x, append([]node{q.g.Add(q.t, e.delay)}, e.captured...)...)
}

func (q *queue) either(condition node, yes, no firing) firing {
	chosen := make(firing, len(yes))
	for i := range chosen {
		chosen[i] = q.g.If(condition, yes[i], no[i])
	}
	return chosen
}

// choose returns for each event whether it happens in this step, and the time
// for which that one was due. It is the first listed of the highest priority.
func (q *queue) choose() (happens []node, due node, tie trouble) {
	g, lowest := q.g, q.g.Const(math.Inf(-1))
	highest, taken, contested := lowest, zero, zero
	for _, e := range q.entries {
		highest = g.Max(highest, g.If(e.waits, e.priority, lowest))
	}
	due, tie.status = q.t, tiedEvents
	for _, e := range q.entries {
		leads := g.And(e.waits, g.Not(g.Less(e.priority, highest)))
		if e.contends {
			tie.condition, contested = g.Or(tie.condition, g.And(leads, contested)), g.Or(contested, leads)
		}
		happens, taken = append(happens, g.And(leads, g.Not(taken))), g.Or(taken, leads)
		due = g.If(happens[len(happens)-1], e.time, due)
	}
	return happens, due, tie
}

// statesAfter returns the states after the event that happens at a moment, if any.
func (q *queue) statesAfter(happens []node, m moment) []node {
	after := slices.Clone(m.x)
	for i, e := range q.entries {
		values := e.values(q.xs())
		if len(e.captures) > 0 {
			values = q.g.Substitute(pairs(e.captures, e.pending[0][1:]), values...)
		}
		for j, value := range q.at(m.t, m.x, values...) {
			if value != m.x[j] {
				after[j] = q.g.If(happens[i], value, after[j])
			}
		}
	}
	return after
}

// progress is what a step does to a queue.
type progress struct {
	updates  []update
	troubles []trouble
	// waiting holds if an event is due at the end of the step.
	waiting node
}

// advance ends a step at the time end. Each event's condition then holds or
// not, and one that has become true did so at the moment m.
func (q *queue) advance(happens, holds []node, m moment, end node) (p progress) {
	g := q.g
	for i, e := range q.entries {
		if e.timed {
			count := g.Add(e.count, happens[i])
			p.updates, p.waiting = append(p.updates, update{e.count, count}), g.Or(p.waiting, q.isDue(e.due(g, count), end))
			continue
		}
		triggered, fresh := g.Less(e.wasTrue, holds[i]), q.trigger(e.event, m)
		pending, full := q.requeue(e, happens[i], holds[i], q.either(triggered, fresh, q.vacant(e.event)))
		for k, f := range e.pending {
			for j, variable := range f {
				p.updates = append(p.updates, update{variable, pending[k][j]})
			}
		}
		gap := g.Sub(q.t, e.previous)
		repeats := g.If(happens[i], g.If(g.Equal(gap, zero), g.Add(e.repeats, one), zero), e.repeats)
		accumulates := g.And(happens[i], g.And(g.Less(zero, gap), g.LessEqual(gap, g.Scale(simultaneous, q.t))))
		if q.form == jump {
			accumulates = zero // random times may lie as close as they like
		}
		p.updates = append(p.updates, update{e.wasTrue, holds[i]}, update{e.previous, g.If(happens[i], q.t, e.previous)}, update{e.repeats, repeats})
		p.troubles = append(p.troubles,
			trouble{full, fullQueue},
			trouble{g.And(triggered, g.Not(g.LessEqual(zero, q.at(m.t, m.x, e.delay)[0]))), badSchedule},
			trouble{g.Or(accumulates, g.Less(g.Const(mostRepeats), repeats)), endlessEvents})
		p.waiting = g.Or(p.waiting, q.isDue(pending[0][0], end))
	}
	return p
}

// requeue returns an event's firings without one that has happened and with a
// fresh one, which may be vacant, and whether there was no room for that.
func (q *queue) requeue(e queueEntry, happened, holds node, fresh firing) (pending []firing, full node) {
	g, vacant := q.g, q.vacant(e.event)
	later := append(slices.Clone(e.pending[1:]), vacant)
	moving, inserted := fresh, zero
	for k, f := range e.pending {
		if f = q.either(happened, later[k], f); e.lapses {
			f = q.either(holds, f, vacant)
		}
		inserted = g.Or(inserted, g.Less(fresh[0], f[0]))
		pending, moving = append(pending, q.either(inserted, moving, f)), q.either(inserted, f, moving)
	}
	return pending, g.Less(moving[0], vacant[0])
}
