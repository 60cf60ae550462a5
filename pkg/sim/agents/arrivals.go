package agents

import (
	"slices"

	"github.com/gamut-sim/gamut/pkg/sim/network"
)

// arrivals draws the paths of a model that has a contagion (see
// [compiler.findContagion]), several times faster than [events] can.
//
// Once an agent is infected its whole course can be drawn, as nothing else
// bears on it, and so can the step at which it would first infect each
// neighbour. An agent is infected at the earliest step that any neighbour
// offers, so taking agents in order of time, as Dijkstra's search does, meets
// each edge once and never counts neighbours.
type arrivals struct {
	model    *model
	graph    *network.Graph
	variates *variates
	eval     evaluator

	chances []float64
	stages  []stage // by state

	// arrival is the earliest step offered to each agent so far.
	arrival []int32
	open    []int32
	offers  []dated
	queue   calendar
	counts  []int32
	// history holds every move, if an observer wants them.
	history []dated
	keep    bool
	moves   []move
}

// stage holds what drawing a course needs to know of one state.
type stage struct {
	// stay is 1/hazard of leaving it; for the susceptible state, of doing so
	// unaided. wait is 1/hazard of its infecting one neighbour, or 0 if it does not.
	stay, wait float64
	exits      []int32
	// last is set if its only exit leads to next, in which nothing more can happen.
	last bool
	next state
}

func (m *model) stages() []stage {
	stages := make([]stage, len(m.states))
	for x, exits := range m.exits {
		if stages[x].exits = exits; len(exits) == 1 {
			next := m.transitions[exits[0]].to
			stages[x].next, stages[x].last = next, len(m.exits[next]) == 0 && !slices.Contains(m.reads.neighbours, int(next))
		}
	}
	return stages
}

// dated is a move with its step.
type dated struct {
	step int32
	move
}

func newArrivals(m *model, v *variates) *arrivals {
	states := len(m.states)
	return &arrivals{
		model: m, graph: m.network.Graph(), variates: v, eval: m.chances.evaluator(false),
		chances: make([]float64, len(m.transitions)), stages: m.stages(),
		arrival: make([]int32, m.network.Nodes), open: make([]int32, m.network.Nodes),
		queue: newCalendar(m.steps), counts: make([]int32, states),
	}
}

// never is the mean wait for what has no hazard. It is finite, so that any
// multiple drawn fits an int64, and beyond what a draw can tell from infinity.
const never = 1e17

// update works out the hazards at the run's parameters. It reports false if
// they are not those of an epidemic: then [events] must draw the path.
func (s *arrivals) update(parameters []float64) bool {
	m := s.model
	// Lane 0 has no infectious neighbour, and each other lane has one.
	lanes := 1 + len(m.reads.neighbours)
	s.eval.load(parameters, lanes)
	for i, x := range m.reads.neighbours {
		s.eval.Input(m.inputs.neighbours(x))[1+i] = 1
	}
	s.eval.Run(lanes)
	var err error
	for k := range s.chances {
		if s.chances[k], err = probability(s.eval.Output(k)[0]); err != nil {
			return false
		}
	}
	for x, exits := range m.exits {
		s.stages[x].stay, s.stages[x].wait = min(1/hazardOf(exits, s.chances), never), 0
	}
	contagion := m.exits[m.transitions[m.contagion].from]
	unaided := hazardOf(contagion, s.chances)
	for i, x := range m.reads.neighbours {
		s.chances[m.contagion], err = probability(s.eval.Output(int(m.contagion))[1+i])
		added := hazardOf(contagion, s.chances) - unaided
		if err != nil || added < 0 || unaided == certainHazard {
			return false
		}
		// Other weights multiply this hazard, and so its rounding error.
		if chance := s.chances[m.contagion]; s.graph.Weighted() && min(chance, 1-chance) < 1e-8 {
			return false
		}
		if added > 1/never {
			s.stages[x].wait = 1 / added
		}
	}
	return true
}

// run draws a path from the given first states, and returns the final counts.
func (s *arrivals) run(states []state, path observers) []int32 {
	m := s.model
	contagion := m.transitions[m.contagion]
	s.history, s.keep = s.history[:0], len(path) > 0
	clear(s.counts)
	s.begin(states, contagion.from)
	for step, i := s.nextInfections(0); i != 0; step, i = s.nextInfections(step) {
		for ; i != 0; i = s.queue.entries[i].next {
			if mv := s.queue.entries[i].move; s.arrival[mv.agent] == step {
				s.record(step, mv)
				s.course(mv.agent, contagion.to, step)
			}
		}
	}
	s.counts[contagion.from] = int32(len(states))
	for x, count := range s.counts {
		if x != int(contagion.from) {
			s.counts[contagion.from] -= count
		}
	}
	if s.keep {
		s.replay(path)
	}
	return s.counts
}

// begin offers each susceptible agent the step at which it would fall ill
// unaided, and draws the course of everyone else.
func (s *arrivals) begin(states []state, susceptible state) {
	beyond := int32(s.model.steps + 1)
	s.moves = slices.Grow(s.moves[:0], len(states))
	others, n := s.moves[:len(states)], 0
	for a, x := range states {
		s.arrival[a] = beyond * int32(bit(x == susceptible))
		others[n].agent = int32(a)
		n += bit(x != susceptible)
	}
	if stay := s.stages[susceptible].stay; stay < never {
		for a, limit := range s.arrival {
			if step := 1 + int64(s.variates.exponential()*stay); step < int64(limit) {
				s.arrival[a] = int32(step)
				s.queue.add(int32(step), move{int32(a), s.model.contagion})
			}
		}
	}
	for _, other := range others[:n] {
		s.course(other.agent, states[other.agent], 0)
	}
}

// nextInfections queues the offers that still stand, and takes the next step.
func (s *arrivals) nextInfections(from int32) (step, first int32) {
	for _, offer := range s.offers {
		s.queue.add(offer.step, move{offer.agent, s.model.contagion})
	}
	s.offers = s.offers[:0]
	return s.queue.take(from)
}

// course draws all that befalls an agent that enters state x at time t.
func (s *arrivals) course(agent int32, x state, t int32) {
	for {
		stage, left := &s.stages[x], int64(s.model.steps)-int64(t)
		span := left + 1
		if len(stage.exits) > 0 {
			span = 1 + int64(s.variates.exponential()*stage.stay)
		}
		if wait, steps := stage.wait, int32(min(span, left)); wait > 0 {
			switch ends, weights := s.graph.Out(agent); {
			case weights != nil:
				s.spreadByWeight(ends, weights, t, steps, wait)
			case float64(steps) < faint*wait:
				s.spreadFaintly(ends, t, steps, wait)
			default:
				s.spread(ends, t, steps, wait)
			}
		}
		if stage.last && !s.keep { // with no branch on whether it leaves in time
			leaves := int32(bit(span <= left))
			s.counts[x] += 1 - leaves
			s.counts[stage.next] += leaves
			return
		}
		if span > left {
			s.counts[x]++
			return
		}
		k := s.variates.pick(stage.exits, s.chances)
		x, t = s.model.transitions[k].to, t+int32(span)
		s.record(t, move{agent, k})
	}
}

// spread offers infection to the neighbours of an agent that is infectious for
// span steps from time t. Which of them are still open to an offer, and which
// offers win, is as good as random, so the loops have no branch on either.
func (s *arrivals) spread(neighbours []int32, t, span int32, wait float64) {
	arrival, open, n := s.arrival, s.open, 0
	for _, b := range neighbours {
		open[n] = b
		n += bit(arrival[b] > t+1)
	}
	if n == 0 {
		return
	}
	logs, offers, won := s.variates.takeLogs(n), slices.Grow(s.offers, n), len(s.offers)
	offers, beyond := offers[:won+n], int64(t+span)+1
	for i, b := range open[:n] {
		step, current := int64(t)+1-int64(logs[i]*wait), int64(arrival[b])
		wins := bit(step < min(current, beyond))
		arrival[b] = int32(current + (step-current)&-int64(wins))
		offers[won].step, offers[won].agent = int32(step), b
		won += wins
	}
	s.offers = offers[:won]
}

// spreadByWeight is spread along edges whose hazard is in proportion to their weight.
func (s *arrivals) spreadByWeight(ends []int32, weights network.Weights, t, span int32, wait float64) {
	for i, b := range ends {
		if s.arrival[b] <= t+1 {
			continue
		}
		if delay := s.variates.exponential() * wait / s.graph.Real(weights[i]); delay < float64(span) {
			s.offer(b, t+1+int32(delay))
		}
	}
}

func (s *arrivals) offer(agent, step int32) {
	current := s.arrival[agent]
	s.arrival[agent] = min(current, step)
	s.offers = append(s.offers, dated{step, move{agent: agent}})[:len(s.offers)+bit(step < current)]
}

// faint is the hazard along one edge, over a whole infectious spell, below which
// it is quicker to jump between the neighbours that are reached.
const faint = 0.2

// spreadFaintly is spread for an agent that reaches few of its neighbours. Its
// trials form one row, neighbour after neighbour, and a draw finds the next hit.
func (s *arrivals) spreadFaintly(neighbours []int32, t, span int32, wait float64) {
	for {
		failures := int64(s.variates.exponential() * wait)
		if failures >= int64(len(neighbours))*int64(span) {
			return
		}
		i, step := failures/int64(span), t+1+int32(failures%int64(span))
		s.offer(neighbours[i], step)
		neighbours = neighbours[i+1:]
	}
}

func (s *arrivals) record(step int32, mv move) {
	if s.keep {
		s.history = append(s.history, dated{step, mv})
	}
}

// replay shows the history to the observers, in order of time.
func (s *arrivals) replay(path observer) {
	for _, d := range s.history {
		s.queue.add(d.step, d.move)
	}
	last := int32(0)
	for step, i := s.queue.take(0); i != 0; step, i = s.queue.take(step) {
		for s.moves = s.moves[:0]; i != 0; i = s.queue.entries[i].next {
			s.moves = append(s.moves, s.queue.entries[i].move)
		}
		path.advance(int(step), s.moves)
		last = step
	}
	if int(last) < s.model.steps {
		path.advance(s.model.steps, nil)
	}
}
