package agents

import "context"

// events draws the paths of any model.
//
// Picture every agent's trial at every step laid out in one row: step by step,
// within a step class by class. An exponential draw is a budget that each trial
// uses up by its hazard, and the trial in which it runs out is the next move.
// Chances change only when somebody moves, so whole classes and whole runs of
// quiet steps are passed with one subtraction. Only a chance that reads t
// makes it stop at every step.
type events struct {
	population *population
	variates   *variates
	budget     float64
	moves      []move
}

// run draws a path from the given first states, and returns the final counts.
func (e *events) run(ctx context.Context, parameters []float64, states []state, path observer) ([]int32, error) {
	p, m := e.population, e.population.model
	p.load(parameters)
	p.reset(states)
	e.budget = e.variates.exponential()
	for t := 0; t < m.steps && ctx.Err() == nil; {
		if err := p.update(t); err != nil {
			return nil, err
		}
		hazard, movers := p.pace()
		if movers > m.busy {
			var err error
			if t, err = e.sweep(ctx, t, path); err != nil {
				return nil, err
			}
			continue
		}
		steady := m.steps - t
		if m.reads.time {
			steady = 1
		}
		e.moves = e.moves[:0]
		quiet := e.pass(steady, hazard)
		if t += quiet; quiet < steady {
			e.drawMoves()
			t++
		}
		path.advance(t, e.moves)
		p.apply(e.moves)
	}
	return p.counts, ctx.Err()
}

// pass goes by as many of n trials of one hazard as the budget pays for in
// full, and returns their number.
func (e *events) pass(n int, hazard float64) int {
	if cost := float64(n) * hazard; cost <= e.budget {
		e.budget -= cost
		return n
	}
	passed := min(int(e.budget/hazard), n-1)
	if e.budget -= float64(passed) * hazard; e.budget < 0 {
		e.budget = 0
	}
	return passed
}

// drawMoves goes through the trials of one step.
func (e *events) drawMoves() {
	p := e.population
	for _, c := range p.active {
		exits, rest := p.model.exits[c.state], c.members
		for {
			if rest = rest[e.pass(len(rest), c.hazard):]; len(rest) == 0 {
				break
			}
			e.moves = append(e.moves, move{rest[0], e.variates.pick(exits, c.probabilities)})
			rest, e.budget = rest[1:], e.variates.exponential()
		}
	}
}
