package agents

import (
	"context"

	"github.com/gamut-sim/gamut/internal/random"
)

// brancher carries a run on from a fork, both ways. It steps every agent that
// can move, and gives a trial the same draw on both ways, so that they differ
// only by what the fork causes.
type brancher struct {
	population *population
	trace      *trace
	reporter   *reporter
	moves      []move
	// difference has an element for each output.
	difference []float64
}

func newBrancher(m *model) *brancher {
	return &brancher{
		population: newPopulation(m, ownChances), trace: &trace{model: m, everyStep: m.report.everyStep},
		reporter: newReporter(m, false), difference: make([]float64, len(m.report.columns)),
	}
}

// compare sets b.difference to the outputs of the fork's first way less those
// of its second. trunk is the trace of the run itself.
func (b *brancher) compare(ctx context.Context, parameters []float64, f *fork, trunk *trace, draws random.Stream) error {
	clear(b.difference)
	for way, sign := range [2]float64{1, -1} {
		b.population.load(parameters)
		if err := b.follow(ctx, f, f.ways[way], b.begin(f, f.ways[way], trunk), draws); err != nil {
			return err
		}
		if err := b.reporter.report(parameters, b.population.counts, b.trace, stillShares); err != nil {
			return err
		}
		addScaled(b.difference, sign, b.reporter.duals.Data)
	}
	return nil
}

// begin goes back to the fork, and returns the observers of the way on.
func (b *brancher) begin(f *fork, way int32, trunk *trace) (path observers) {
	if f.time < 0 {
		f.states[f.agent] = state(way)
	}
	b.population.reset(f.states)
	switch {
	case len(b.population.model.report.summaries) == 0:
		return nil
	case f.time < 0:
		b.trace.start(f.states)
	default:
		b.trace.branchFrom(trunk, f.time)
	}
	return observers{b.trace}
}

func (b *brancher) follow(ctx context.Context, f *fork, way int32, path observer, draws random.Stream) error {
	p, m := b.population, b.population.model
	for t := max(f.time, 0); t < m.steps && ctx.Err() == nil; t++ {
		if err := p.update(t); err != nil {
			return err
		}
		b.moves = b.moves[:0]
		forced := int32(-1)
		if t == f.time {
			if forced = f.agent; way != stays {
				b.moves = append(b.moves, move{forced, way})
			}
		} else if hazard, _ := p.pace(); hazard == 0 && !m.reads.time {
			path.advance(m.steps, nil)
			break
		}
		b.drawMoves(t, forced, draws)
		path.advance(t+1, b.moves)
		p.apply(b.moves)
	}
	return ctx.Err()
}

// drawMoves makes the trials of every agent but one.
func (b *brancher) drawMoves(t int, except int32, draws random.Stream) {
	m := b.population.model
	for _, c := range b.population.active {
		if c.hazard == 0 {
			continue
		}
		for _, a := range c.members {
			for _, k := range m.exits[c.state] {
				if draws.Float64At(m.trial(t, a, k)) < c.probabilities[k] && a != except {
					b.moves = append(b.moves, move{a, k})
					break
				}
			}
		}
	}
}

// trial numbers the trial of transition k by an agent, in the step from time t.
func (m *model) trial(t int, agent, k int32) int {
	return (t*len(m.transitions)+int(k))*m.network.Nodes + int(agent)
}
