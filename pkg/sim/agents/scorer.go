package agents

import (
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/random"
)

// scorer follows a path to differentiate mean outputs without bias.
//
// A path is a list of trials, each of some chance p, so the derivative of the
// mean of an output y is a sum over trials. Either of these has the right mean
// for one trial:
//
//	y·dp/p if it succeeds and −y·dp/(1 − p) if it fails      the score
//	dp·(y if it succeeds − y if it fails)                    the difference
//
// The score costs next to nothing, but only sees an outcome that happens. It is
// wrong where p is 0 or 1, and as good as wrong close by. Those near-certain trials
// are left out of it, and one of them, picked at random for each parameter,
// stands for them all as a [fork].
type scorer struct {
	population *population
	initial    *initial
	placement  *placement
	stream     random.Stream
	time       int
	// margin is the distance from 0 or 1 within which a chance is near-certain.
	margin float64

	// score and forks have an element for each moving parameter.
	score []float64
	forks []fork
	slope []float64
}

// fork is a trial at which a run is to go on both ways.
type fork struct {
	// weight is Σ |dp| over the near-certain trials that this one stands for.
	weight float64
	// The trial is an agent's, in the step that starts at time from the given
	// states. At time −1 it decides the agent's first state.
	time   int
	agent  int32
	states []state
	// ways holds what the agent does on the way that gains in probability as
	// the parameter grows, and on the way that loses: a transition or stays,
	// or at time −1 a state.
	ways [2]int32
}

// rareOutcomes is how seldom an outcome must be expected, in one step of
// the whole population, for its trial to count as near-certain.
const rareOutcomes = 0.02

func newScorer(m *model, placement *placement) *scorer {
	moving := m.inputs.moving
	return &scorer{
		population: newPopulation(m, ownSlopes), initial: newInitial(m, true), placement: placement,
		margin: rareOutcomes / float64(m.network.Nodes),
		score:  make([]float64, moving), forks: make([]fork, moving), slope: make([]float64, moving),
	}
}

func (s *scorer) load(parameters []float64, stream random.Stream) {
	s.population.load(parameters)
	_ = s.initial.update(parameters) // the sampler has accepted these chances
	s.stream, s.time = stream, 0
	clear(s.score)
	for j := range s.forks {
		s.forks[j].weight = 0
	}
}

// start scores the first states. Each state's chance is taken to grow at the
// expense of the likeliest state's.
func (s *scorer) start(states []state) {
	p, chances := s.population, s.initial.chances
	p.reset(states)
	drew := func(x int) float64 { return float64(p.counts[x] - s.placement.counts[x]) }
	likeliest := slices.Index(chances, slices.Max(chances))
	for x, chance := range chances {
		if x == likeliest {
			continue
		}
		s.initial.slope(s.slope, x)
		if chance >= s.margin {
			addScaled(s.score, drew(x)/chance-drew(likeliest)/chances[likeliest], s.slope)
			continue
		}
		for j, slope := range s.slope {
			if f := &s.forks[j]; s.prefers(f, float64(len(states)-s.placement.total)*slope) {
				s.place(f, -1, s.placement.pickOther(&s.stream), slope, int32(x), int32(likeliest))
			}
		}
	}
}

func (s *scorer) advance(step int, moves []move) {
	p, exits := s.population, s.population.model.exits
	_ = p.update(s.time) // the sampler has accepted these chances
	for _, c := range p.active {
		s.failAll(c, step-s.time)
	}
	for _, mv := range moves {
		// The mover's trial did not fail after all, and it made no later one.
		c := p.home[mv.agent]
		own := exits[c.state]
		for _, k := range own[slices.Index(own, mv.transition):] {
			chance := c.probabilities[k]
			if !s.isNearCertain(chance) {
				s.add(c, k, 1/(1-chance)+float64(bit(k == mv.transition))/chance)
			}
		}
	}
	p.apply(moves)
	s.time = step
}

func (s *scorer) isNearCertain(chance float64) bool { return chance < s.margin || 1-chance < s.margin }

// failAll scores every trial of a class over some steps as a failure.
func (s *scorer) failAll(c *class, steps int) {
	trials, reach := float64(steps)*float64(len(c.members)), 1.0
	exits := s.population.model.exits[c.state]
	for i, k := range exits {
		chance := c.probabilities[k]
		if !s.isNearCertain(chance) {
			s.add(c, k, -trials/(1-chance))
		} else if reach > 0 {
			s.offer(c, exits[i:], steps, trials*reach)
		}
		reach *= 1 - chance
	}
}

// add adds a multiple of the derivative of a class's chance to the score.
func (s *scorer) add(c *class, k int32, multiple float64) {
	for _, p := range s.population.eval.partials[k] {
		if p.input < len(s.score) {
			s.score[p.input] += multiple * c.probabilities[p.output]
		}
	}
}

// offer puts forward a class's near-certain trials of exits[0] as forks.
func (s *scorer) offer(c *class, exits []int32, steps int, trials float64) {
	for _, p := range s.population.eval.partials[exits[0]] {
		slope := c.probabilities[p.output]
		if p.input >= len(s.forks) || !s.prefers(&s.forks[p.input], trials*slope) {
			continue
		}
		otherwise := int32(stays)
		for _, k := range exits[1:] {
			if s.stream.Float64() < c.probabilities[k] {
				otherwise = k
				break
			}
		}
		time, agent := s.time+s.stream.IntN(steps), c.members[s.stream.IntN(len(c.members))]
		s.place(&s.forks[p.input], time, agent, slope, exits[0], otherwise)
	}
}

// prefers adds trials with the summed slope to those that f stands for, and
// reports whether one of them should become the fork. That leaves each trial
// picked in proportion to the size of its slope.
func (s *scorer) prefers(f *fork, slope float64) bool {
	f.weight += math.Abs(slope)
	return slope != 0 && s.stream.Float64()*f.weight < math.Abs(slope)
}

func (s *scorer) place(f *fork, time int, agent int32, slope float64, success, failure int32) {
	f.time, f.agent, f.ways = time, agent, [2]int32{success, failure}
	if slope < 0 {
		f.ways = [2]int32{failure, success}
	}
	f.states = append(f.states[:0], s.population.states...)
}
