package explore

import (
	"math"
	"slices"

	"github.com/gamut-sim/gamut/pkg/sampler"
)

const (
	// leastBatch is the fewest rows from which neighbours tell anything.
	leastBatch = 10
	// LeastSamples is the smallest that the report's batches can be.
	LeastSamples = leastBatch
)

// schedule shares the budget among the stages of an exploration, in rows.
type schedule struct {
	// uniform and wide make up the start.
	uniform, wide int
	// reweighted is what the rounds of reweighting get, and rounds their number.
	reweighted, rounds int
	// climb is the most that the climb may take from the rounds.
	climb int
	// spare rows go to more rounds, if Auto declines the epochs that they were for.
	spare int
	// epochs of batch rows are pathwise. With Auto, trial rows from each of the
	// two proposals then decide between them.
	epochs, batch, trial int
	// samples is the size of the report's batches, and repeats how many of its
	// rows are run again to measure noise.
	samples, repeats int
}

// smoothEnough is the budget, in rows, from which Auto tries pathwise: a few
// epochs would gain less than the rounds that they displace.
const smoothEnough = 20_000

func (p *Problem) schedule() schedule {
	s := schedule{samples: p.Samples}
	if p.Traits.Stochastic || p.Traits.External {
		s.repeats = min(max(p.Samples/10, leastBatch), p.Samples, 1000)
	}
	left := (p.Runs - p.Earlier.Spent) / p.Replicates
	if p.Traits.External { // the report's uniform batch comes first, and feeds learning
		s.uniform = max(p.Samples-p.Earlier.Uniform.Len(), 0)
		left -= s.samples + s.repeats
	} else {
		s.uniform = min(max(left*6/100, leastBatch), 2000)
	}
	left -= s.uniform
	switch {
	case p.Method == Pathwise: // only to choose between the two starts
		s.wide = min(s.uniform, left/10)
	case p.Earlier.Spent == 0:
		s.wide = min(left*12/100, 20_000)
	}
	left -= s.wide

	switch {
	case p.Method == Pathwise:
		s.planEpochs(p.Pathwise, left)
		return s
	case p.Method == Auto && p.refinable() && left >= smoothEnough:
		s.trial = min(left/40, 10_000)
		s.planEpochs(p.Pathwise, left/8)
		left -= s.epochs*s.batch + 2*s.trial
	}
	s.reweighted = left
	s.rounds = min(max(int(0.45*math.Pow(float64(max(left, 0)), 0.42)), 2), 30, max(left/leastBatch, 1))
	if p.climbs(left) {
		s.climb = left * 2 / 5
	}
	return s
}

// climbs reports whether a climb is worth trying, out of the given rows. It needs
// outputs that a small step changes smoothly. With few parameters, a fit finds the way.
func (p *Problem) climbs(rows int) bool {
	const fewestParameters, fewestSteps = 10, 20
	return p.Space.Dim() >= fewestParameters && rows >= fewestSteps*(p.gradientRows()+sampler.Trials) &&
		!p.Traits.Stochastic && p.Replicates == 1 && !p.Space.Constrained()
}

// schedule returns what was planned, less any epochs that were declined.
func (e *Exploration) schedule() schedule {
	s := e.planned
	if made := e.state.Pathwise.Declined; made > 0 {
		s.spare = max(s.epochs*s.batch+2*s.trial-made, 1)
		s.rounds, s.epochs, s.trial = s.rounds+latestFits, 0, 0
	}
	return s
}

// planEpochs splits rows into batches. Large ones give a finer view of the
// outputs. Small ones give more steps, which a surrogate's rough gradient needs.
func (s *schedule) planEpochs(spec PathwiseSpec, rows int) {
	const leastEpochs = 40
	if s.batch = spec.Batch; s.batch == 0 {
		breadth := 2.5
		if spec.Surrogate != "" {
			breadth = 0.5
		}
		s.batch = max(min(int(breadth*math.Sqrt(float64(max(rows, 0)))), rows/leastEpochs, 2048), 2*leastBatch)
	}
	s.batch = max(min(s.batch, rows), 1)
	if s.epochs = rows / s.batch; spec.Epochs > 0 {
		s.epochs = min(s.epochs, spec.Epochs)
	}
}

// refinable reports whether the runs' gradients see all that moves the outputs.
// They are blind to discrete parameters and to the boundaries that constraints make.
func (p *Problem) refinable() bool {
	return p.Traits.Smooth && p.Replicates == 1 && !p.hasDiscrete() && !p.Space.Constrained()
}

// roundSize returns the rows of one round, once the climb has taken some. Each is
// larger than the last by the same factor:
// early rounds find the way, and late ones need detail.
func (s schedule) roundSize(round, climbed int) int {
	const growth = 3 // from the first round to the last
	if s.spare > 0 {
		return s.spare / latestFits
	}
	upTo := func(round int) int {
		return int(math.Round(float64(s.reweighted-climbed) * (math.Pow(growth, float64(round)/float64(s.rounds)) - 1) / (growth - 1)))
	}
	return upTo(round+1) - upTo(round)
}

func (p *Problem) hasDiscrete() bool { return slices.ContainsFunc(p.Space.Free(), p.Space.Discrete) }

// DefaultSamples returns the size of the report's batches, for a problem whose
// budget and replicates are set. An external model pays for them from its budget.
func (p *Problem) DefaultSamples() int {
	if p.Traits.External {
		// Fewer than a hundred leave even a large gain in doubt.
		all, left := p.Runs/p.Replicates, (p.Runs-p.Earlier.Spent)/p.Replicates
		return max(min(max(all/10, min(all/6, 100)), left/3, 10_000), leastBatch)
	}
	return max(10_000/p.Replicates, 1000)
}

// LeastRuns returns the smallest budget that leaves something to learn with.
func (p *Problem) LeastRuns() int {
	rows := 3 * leastBatch
	if s := p.schedule(); p.Traits.External {
		rows += s.uniform + s.samples + s.repeats
	}
	return p.Earlier.Spent + rows*p.Replicates
}

// MostRuns returns the most runs that the exploration makes.
func (p *Problem) MostRuns() int {
	if p.Traits.External {
		return p.Runs - p.Earlier.Spent
	}
	s := p.schedule()
	learning := s.uniform + s.wide + s.reweighted + s.epochs*s.batch + 2*s.trial
	return (learning + 2*s.samples + s.repeats) * p.Replicates
}
