package agents

import (
	"maps"
	"slices"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/sim/network"
)

// class is a set of agents that have the same chances: they are in one state,
// and agree on all that the chances read of their neighbourhood.
type class struct {
	hash  uint64
	state state
	// example is an agent with the attributes of the members.
	example int32
	// neighbours has the total weight of a member's neighbours in each state,
	// and degree their sum.
	neighbours []int64
	degree     int64
	members    []int32
	// listed says whether the class is in its population's active list.
	listed bool

	// updatedAt says when the probabilities below were worked out.
	updatedAt int
	// probabilities has the chance of each transition, then their partial
	// derivatives if the population has them.
	probabilities []float64
	// chance and hazard are those of a member's leaving its state, in one step.
	chance, hazard float64
}

// population keeps agents sorted into classes as they move. A move costs time
// in proportion to the agent's degree, and none on a complete network, where
// the states are the classes.
type population struct {
	model  *model
	graph  *network.Graph
	states []state
	counts []int32
	// active lists every class with members whose probabilities are needed, in an order
	// that depends on the path alone. Empty ones linger until the next update.
	active []*class

	// An agent's class is found by a hash that one addition keeps up to date:
	// its state's term, plus its neighbours' terms times their weights, plus a
	// multiple of its degree, plus the key of its attributes.
	// Two classes collide with a chance of about 2⁻⁶⁴.
	classes                  map[uint64]*class
	stateTerm, neighbourTerm [256]uint64
	degreeTerm               uint64
	neighbourHash            []uint64
	// recent holds classes by the top bits of their hash, and spares most
	// look-ups in the map.
	recent [1 << recentBits]*class
	// readsNeighbours is 1 for the states whose classes depend on their neighbours.
	readsNeighbours [256]uint8

	// Agent a is home[a].members[slot[a]].
	home []*class
	slot []int32
	// touched lists the agents that may have changed class, and marked has a
	// 1 for each of them.
	touched []int32
	marked  []uint8

	probabilityCache
}

const (
	recentBits   = 10
	spareClasses = 4096
)

// detail is how much a population knows about its classes.
type detail int

const (
	ownChances detail = iota // the chances of each class's exits
	ownSlopes                // and their partial derivatives
	allSlopes                // those of the other states' exits too
)

func newPopulation(m *model, d detail) *population {
	n := m.network.Nodes
	p := &population{
		model: m, graph: m.network.Graph(), states: make([]state, n), counts: make([]int32, len(m.states)),
		classes: map[uint64]*class{}, neighbourHash: make([]uint64, n),
		home: make([]*class, n), slot: make([]int32, n), touched: make([]int32, n+1), marked: make([]uint8, n),
	}
	p.probabilityCache = newProbabilityCache(m, d, p.graph.Complete())
	terms := random.New(0, "classes")
	for s := range m.states {
		p.stateTerm[s] = terms.Uint64()
		p.readsNeighbours[s] = uint8(bit((m.reads.local[s] || d == allSlopes) && (!p.graph.Complete() || m.profiles.keys != nil)))
	}
	for _, s := range m.reads.neighbours {
		p.neighbourTerm[s] = terms.Uint64() * uint64(bit(!p.graph.Complete()))
	}
	p.degreeTerm = (terms.Uint64() | 1) * uint64(bit(m.reads.degree))
	return p
}

// emptyClasses empties every class.
func (p *population) emptyClasses() {
	for _, c := range p.home {
		if c != nil {
			c.members = c.members[:0]
		}
	}
	for _, c := range p.active {
		c.listed = false
	}
	p.active = p.active[:0]
}

// reset puts the agents in the given states.
func (p *population) reset(states []state) {
	p.emptyClasses()
	copy(p.states, states)
	clear(p.counts)
	for a := range int32(len(states)) {
		p.counts[states[a]]++
		var hash uint64
		if keys := p.model.profiles.keys; keys != nil {
			hash = keys[a]
		}
		if !p.graph.Complete() {
			ends, weights := p.graph.In(a)
			for i, b := range ends {
				hash += (p.degreeTerm + p.neighbourTerm[states[b]]) * uint64(weights.Of(i))
			}
		}
		p.neighbourHash[a] = hash
		p.enter(a, p.classOf(a))
	}
}

// apply makes one step's moves. It notes all who are touched before it finds
// their classes, so that each changes class once however busy the step.
func (p *population) apply(moves []move) {
	states, neighbourHash, touched, marked := p.states, p.neighbourHash, p.touched, p.marked
	for i, mv := range moves {
		p.settle(mv)
		touched[i], marked[mv.agent] = mv.agent, 1
	}
	n := len(moves)
	for _, mv := range moves {
		change := p.hashChange(mv)
		if change == 0 {
			continue
		}
		ends, weights := p.graph.Out(mv.agent)
		for i, b := range ends {
			neighbourHash[b] += change * uint64(weights.Of(i))
			readsNeighbours := p.readsNeighbours[states[b]]
			touched[n] = b
			n += int(readsNeighbours &^ marked[b])
			marked[b] |= readsNeighbours
		}
	}
	for _, a := range touched[:n] {
		marked[a] = 0
		if c := p.classOf(a); c != p.home[a] {
			p.leave(a)
			p.enter(a, c)
		}
	}
}

// settle gives a mover its new state.
func (p *population) settle(mv move) {
	t := p.model.transitions[mv.transition]
	p.counts[t.from]--
	p.counts[t.to]++
	p.states[mv.agent] = t.to
}

// hashChange returns what a move adds to a neighbour's hash for each unit of weight.
func (p *population) hashChange(mv move) uint64 {
	t := p.model.transitions[mv.transition]
	return p.neighbourTerm[t.to] - p.neighbourTerm[t.from]
}

func (p *population) hashOf(a int32) uint64 {
	s := p.states[a]
	return p.stateTerm[s] + p.neighbourHash[a]*uint64(p.readsNeighbours[s])
}

func (p *population) classOf(a int32) *class {
	hash := p.hashOf(a)
	recent := &p.recent[hash>>(64-recentBits)]
	if *recent == nil || (*recent).hash != hash {
		*recent = p.findClass(a, hash)
	}
	return *recent
}

// findClass returns the class of agents like a, and makes it if it is new.
func (p *population) findClass(a int32, hash uint64) *class {
	if c := p.classes[hash]; c != nil {
		return c
	}
	// Classes outlive their members and their run, as they soon fill again,
	// but a model may have far more of them than agents.
	if len(p.classes) > 2*len(p.states)+spareClasses {
		maps.DeleteFunc(p.classes, func(_ uint64, c *class) bool { return len(c.members) == 0 && !c.listed })
		clear(p.recent[:])
	}
	c := &class{
		hash: hash, state: p.states[a], example: a, degree: p.graph.Degree(a),
		neighbours: make([]int64, len(p.counts)), probabilities: make([]float64, p.width),
	}
	if !p.graph.Complete() {
		ends, weights := p.graph.In(a)
		for i, b := range ends {
			c.neighbours[p.states[b]] += weights.Of(i)
		}
	}
	p.classes[hash] = c
	return c
}

func (p *population) enter(a int32, c *class) {
	p.home[a], p.slot[a] = c, int32(len(c.members))
	c.members = append(c.members, a)
	if !c.listed && p.needed[c.state] {
		c.listed = true
		p.active = append(p.active, c)
	}
}

func (p *population) leave(a int32) {
	c, slot := p.home[a], p.slot[a]
	last := c.members[len(c.members)-1]
	c.members[slot], p.slot[last] = last, slot
	c.members = c.members[:len(c.members)-1]
}

// prune drops the empty classes from the active list.
func (p *population) prune() {
	p.active = slices.DeleteFunc(p.active, func(c *class) bool {
		c.listed = len(c.members) > 0
		return !c.listed
	})
}
