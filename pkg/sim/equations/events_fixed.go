package equations

import "slices"

// stepEvent is an event of a map or an SDE, which happens after a whole step.
type stepEvent struct {
	*event
	// memory is how often a timed event has happened, or whether the condition
	// of another held after the last step.
	memory node
}

// addStepEvents applies the events to the initial states, and to those after a
// step that ends at the time t.
func (l *loop) addStepEvents(t node, moved []node) (starts, nexts []node) {
	g := l.g
	var events []stepEvent
	for _, e := range l.events {
		// A condition that holds from the start has not become true.
		start := zero
		if !e.timed {
			start = l.atStart(e.when)[0]
		}
		events = append(events, stepEvent{e, start})
	}
	starts = l.applyStepEvents(events, zero, l.initials())
	for i, e := range events {
		events[i].memory = l.control("event", e.memory)
	}
	before := slices.Clone(events)
	nexts = l.applyStepEvents(events, t, moved)
	for i, e := range events {
		if l.next[before[i].memory] = e.memory; e.timed {
			l.report(l.isDueAtStep(e.due(g, e.memory), t), crowdedEvents)
			l.checkSchedule(e.event)
		}
	}
	return starts, nexts
}

// isDueAtStep rounds a time to the nearest step.
func (l *loop) isDueAtStep(time, now node) node {
	return l.g.Less(time, l.g.Add(now, l.g.Const(l.stepSize()/2)))
}

// applyStepEvents returns the states after the events at a time, in the order
// listed, and updates the events' memories.
func (l *loop) applyStepEvents(events []stepEvent, t node, x []node) []node {
	g := l.g
	for i := range events {
		var happens node
		e := &events[i]
		if e.timed {
			happens = l.isDueAtStep(e.due(g, e.memory), t)
			e.memory = g.Add(e.memory, happens)
		} else {
			happens = g.Less(e.memory, l.at(t, x, e.when)[0])
		}
		values := l.at(t, x, e.values(l.xs())...)
		for j := range values {
			values[j] = g.If(happens, values[j], x[j])
		}
		if x = values; !e.timed {
			e.memory = l.at(t, x, e.when)[0]
		}
	}
	return x
}
