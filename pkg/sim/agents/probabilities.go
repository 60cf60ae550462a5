package agents

import (
	"fmt"

	"github.com/gamut-sim/gamut/pkg/autodiff"
)

// probabilityCache is the part of a population that works out its classes' chances, a
// class in each lane of the evaluator, and only when they may have changed.
type probabilityCache struct {
	eval evaluator
	// width counts the probabilities of a class.
	width int
	// needed says which states' classes have probabilities, and volatile which of
	// those can change while the class stays the same.
	needed, volatile []bool
	// clock counts updates. Probabilities from before loadedAt are another run's.
	clock, loadedAt int
	stale           []*class
}

func newProbabilityCache(m *model, d detail, complete bool) probabilityCache {
	p := probabilityCache{eval: m.chances.evaluator(d != ownChances), width: len(m.transitions)}
	if d != ownChances {
		p.width = m.chances.slopes().outputs
	}
	// On a complete network, neighbour counts are those of the whole population.
	r := m.reads
	anyVolatile := r.time || len(r.shares) > 0 || complete && len(r.neighbours) > 0
	for s, exits := range m.exits {
		p.needed = append(p.needed, len(exits) > 0 || d == allSlopes)
		p.volatile = append(p.volatile, r.global[s] || complete && r.local[s] || d == allSlopes && anyVolatile)
	}
	return p
}

// load begins a run at the given parameters.
func (p *probabilityCache) load(parameters []float64) {
	p.eval.load(parameters, autodiff.Lanes)
	p.loadedAt = p.clock
}

// update brings the active classes up to date for the step that starts at time
// t. It fails if a chance that some agent faces is no probability.
func (p *population) update(t int) error {
	p.prune()
	p.clock++
	p.stale = p.stale[:0]
	for _, c := range p.active {
		p.noteIfStale(c)
	}
	return p.updateStale(t)
}

// noteIfStale lists a class for this update, once, if it needs one.
func (p *probabilityCache) noteIfStale(c *class) {
	if c.updatedAt <= p.loadedAt || p.volatile[c.state] && c.updatedAt < p.clock {
		c.updatedAt, p.stale = p.clock, append(p.stale, c)
	}
}

func (p *population) updateStale(t int) error {
	for lo := 0; lo < len(p.stale); lo += autodiff.Lanes {
		batch := p.stale[lo:min(lo+autodiff.Lanes, len(p.stale))]
		for lane, c := range batch {
			p.describe(c, lane, t)
		}
		p.eval.Run(len(batch))
		for lane, c := range batch {
			if err := p.collect(c, lane); err != nil {
				return err
			}
		}
	}
	return nil
}

// describe sets one lane's inputs to what a class sees at time t.
func (p *population) describe(c *class, lane, t int) {
	in, r := p.model.inputs, &p.model.reads
	p.eval.Input(in.time())[lane] = float64(t)
	p.eval.Input(in.degree())[lane] = p.graph.Real(c.degree)
	for k, attribute := range r.attributes {
		p.eval.Input(in.attribute(attribute))[lane] = p.model.profiles.values.At(int(c.example), k)
	}
	for _, s := range r.shares {
		p.eval.Input(in.share(s))[lane] = float64(p.counts[s]) / float64(len(p.states))
	}
	for _, s := range r.neighbours {
		count := c.neighbours[s]
		if p.graph.Complete() {
			count = int64(p.counts[s]) - int64(bit(s == int(c.state)))
		}
		p.eval.Input(in.neighbours(s))[lane] = p.graph.Real(count)
	}
}

// collect takes a class's probabilities from one lane's outputs.
func (p *population) collect(c *class, lane int) (err error) {
	m := p.model
	for i := range c.probabilities {
		c.probabilities[i] = p.eval.Output(i)[lane]
	}
	for _, k := range m.exits[c.state] {
		if c.probabilities[k], err = probability(c.probabilities[k]); err != nil {
			return fmt.Errorf("the probability of transition %d, from %s to %s, %w", k, m.states[c.state], m.states[m.transitions[k].to], err)
		}
	}
	c.chance, c.hazard = chanceOf(m.exits[c.state], c.probabilities), hazardOf(m.exits[c.state], c.probabilities)
	return nil
}

// pace returns the hazard that any agent moves in one step, and the mean number
// that do.
func (p *population) pace() (hazard, movers float64) {
	for _, c := range p.active {
		hazard += float64(len(c.members)) * c.hazard
		movers += float64(len(c.members)) * c.chance
	}
	return hazard, movers
}
