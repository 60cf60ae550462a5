package agents

import (
	"fmt"

	"github.com/gamut-sim/gamut/internal/random"
)

// initial is the law of an agent's first state in one run.
type initial struct {
	model *model
	eval  evaluator
	// chances has the probability of each state.
	chances []float64
}

func newInitial(m *model, withPartials bool) *initial {
	return &initial{m, m.initial.evaluator(withPartials), make([]float64, len(m.states))}
}

// update works out the chances at the run's parameters.
func (in *initial) update(parameters []float64) (err error) {
	in.eval.load(parameters, 1)
	in.eval.Run(1)
	total := 0.0
	for s := 1; s < len(in.chances); s++ {
		if in.chances[s], err = probability(in.eval.Output(s)[0]); err != nil {
			return fmt.Errorf("the initial probability of %s %w", in.model.states[s], err)
		}
		total += in.chances[s]
	}
	if total, err = probability(total); err != nil {
		return fmt.Errorf("the sum of the initial probabilities %w", err)
	}
	in.chances[0] = 1 - total
	return nil
}

// slope sets dst to the derivative of a state's chance by each moving parameter.
func (in *initial) slope(dst []float64, s int) {
	if s > 0 {
		in.eval.differentiate(dst, s, 0, nil)
		return
	}
	clear(dst)
	for _, partials := range in.eval.partials {
		for _, p := range partials {
			dst[p.input] -= in.eval.Output(p.output)[0]
		}
	}
}

// draw gives each agent its first state. One uniform draw decides it: the
// states after the first share out the low values, in their order.
func (in *initial) draw(states []state, draws random.Stream) {
	clear(states)
	below := 0.0
	for s, chance := range in.chances {
		if s == 0 || chance == 0 {
			continue
		}
		stream := draws
		for a := range states {
			u := stream.Float64()
			states[a] += state(s * (bit(u >= below) & bit(u < below+chance)))
		}
		below += chance
	}
}
