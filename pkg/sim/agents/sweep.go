package agents

import (
	"context"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/sim/network"
)

// looksPerUpdate is how many agents a sweep gets through in the time that it takes
// to keep one agent in its class.
const looksPerUpdate = 4

// busyMoves returns the number of moves in a step that touch so many agents that a
// look at every agent costs less.
func busyMoves(m *model) float64 {
	agents, touched := float64(m.network.Nodes), 1.0
	if len(m.reads.neighbours) > 0 {
		touched += 2 * float64(m.network.Edges) / agents // a complete network stores none
	}
	return agents / (looksPerUpdate * touched)
}

// sweep takes steps from time t for as long as they are busy, and returns the
// time reached. Each agent then has a draw of its own, so that classes serve
// only as a store of probabilities and need no lists of members.
func (e *events) sweep(ctx context.Context, t int, path observer) (int, error) {
	p := e.population
	p.emptyClasses()
	// Forming the classes again is expensive, so a slight slowdown does not end the sweep.
	for movers := math.Inf(1); movers > p.model.busy/2 && t < p.model.steps && ctx.Err() == nil; t++ {
		if err := p.survey(t); err != nil {
			return t, err
		}
		movers = e.drawEach()
		path.advance(t+1, e.moves)
		p.shift(e.moves)
	}
	p.reset(p.states)
	return t, nil
}

// drawEach makes one step's trials, and returns the mean number of moves. Who
// moves is random, so the loop has no branch on it.
func (e *events) drawEach() (movers float64) {
	p, stream := e.population, random.Stream(e.variates.Uint64())
	moves, n := slices.Grow(e.moves[:0], len(p.home))[:len(p.home)], 0
	for a, c := range p.home {
		moves[n].agent = int32(a)
		n += bit(stream.Float64At(a) < c.chance)
		movers += c.chance
	}
	e.moves = moves[:n]
	for i, mv := range e.moves {
		c := p.home[mv.agent]
		moves[i].transition = exitAt(stream.Float64At(int(mv.agent)), p.model.exits[c.state], c.probabilities)
	}
	return movers
}

// survey is [population.update] for a population whose classes are empty. It finds every
// agent's class, and does not enter the agent in it.
func (p *population) survey(t int) error {
	p.clock++
	p.stale = p.stale[:0]
	for a := range p.home {
		hash := p.hashOf(int32(a))
		c := p.recent[hash>>(64-recentBits)]
		if c == nil || c.hash != hash {
			c = p.classOf(int32(a))
		}
		p.home[a] = c
		p.noteIfStale(c)
	}
	return p.updateStale(t)
}

// shift is [population.apply] for a population whose classes are empty.
func (p *population) shift(moves []move) {
	neighbourHash := p.neighbourHash
	for _, mv := range moves {
		p.settle(mv)
		if change := p.hashChange(mv); change != 0 {
			ends, weights := p.graph.Out(mv.agent)
			addAlong(neighbourHash, ends, weights, change)
		}
	}
}

// addAlong adds a change, times the weight of each edge, to the hash at its end.
func addAlong(hashes []uint64, ends []int32, weights network.Weights, change uint64) {
	if weights == nil { // a multiplication would take a third longer
		for _, b := range ends {
			hashes[b] += change
		}
		return
	}
	for i, b := range ends {
		hashes[b] += change * uint64(weights[i])
	}
}
