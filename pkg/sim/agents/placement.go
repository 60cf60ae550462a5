package agents

import (
	"fmt"
	"math"

	"github.com/gamut-sim/gamut/internal/random"
)

// placement holds the agents that a count puts in their first state. The others
// draw theirs, as [initial] says.
type placement struct {
	model *model
	eval  evaluator
	// counts has the number placed in each state, and total their sum.
	counts []int32
	total  int
	placed []bool
}

func newPlacement(m *model) *placement {
	p := &placement{model: m, counts: make([]int32, len(m.states)), placed: make([]bool, m.network.Nodes)}
	if m.counts != nil {
		p.eval = m.counts.evaluator(false)
	}
	return p
}

// draw picks the agents, all sets of them equally likely, and overwrites their states.
func (p *placement) draw(parameters []float64, states []state, draws random.Stream) error {
	if p.model.counts == nil {
		return nil
	}
	p.eval.load(parameters, 1)
	p.eval.Run(1)
	clear(p.placed)
	p.total = 0
	for s := range p.counts {
		count := p.eval.Output(s)[0]
		if left := len(states) - p.total; !(count >= 0 && count <= float64(left)) || count != math.Trunc(count) {
			return fmt.Errorf("the initial count of %s is %v, and must be a whole number from 0 to %d", p.model.states[s], count, left)
		}
		p.counts[s], p.total = int32(count), p.total+int(count)
		for range p.counts[s] {
			a := p.pickOther(&draws)
			p.placed[a], states[a] = true, state(s)
		}
	}
	return nil
}

// pickOther returns a random agent that has not been placed. There must be one.
func (p *placement) pickOther(draws *random.Stream) int32 {
	for {
		if a := draws.IntN(len(p.placed)); !p.placed[a] {
			return int32(a)
		}
	}
}
