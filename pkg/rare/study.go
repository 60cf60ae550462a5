// Package rare estimates the probability of an event under the prior, however
// small, by adaptive importance sampling.
//
// Rounds of runs lead a proposal to the event, through levels of a margin that
// says how near each run came. A last batch, which played no part in that, gives
// the estimate. With few runs an emulator of the margin does the searching, and
// the last batch corrects it. docs/methods/probability.md has the mathematics.
package rare

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
)

// Problem asks for the probability of an event.
type Problem struct {
	Space *space.Space
	Event *Event
	Runs  int
	Seed  int64
	// Stochastic is set if outputs are known to depend on the seed, and
	// MayBeStochastic if nothing says that they do not.
	Stochastic, MayBeStochastic bool
}

// Bytes is about the most memory that a study of a model with so many outputs holds.
func (p Problem) Bytes(outputs int) int64 {
	const copies, population = 2, 40_000
	draws := p.Runs
	if p.emulated() {
		draws += population
	}
	return 8 * (int64(draws)*int64(copies*p.Space.Dim()+len(p.Event.gaps)) + int64(p.Runs)*int64(outputs))
}

func (p Problem) emulated() bool {
	return p.Runs <= mostEmulatedRuns && p.Space.Dim() <= min(mostEmulatedInputs, p.Runs/10) && !p.Stochastic && p.Event.graded
}

// FewestRuns is the least budget.
const FewestRuns = 40

// Study is the [driver.Experiment] that makes a problem's runs.
type Study struct {
	problem Problem
	state   state
}

type state struct {
	Search search
	// Asked is the batch that awaits its outputs.
	Asked sampler.Batch
	// The runs so far, with their distance from each comparison of the event.
	Probits, Outputs, Gaps rows.Matrix
	Hits                   []bool
	Reasons                []string
	Failures               sim.Tally
	// Scales makes the comparisons commensurate. It is set by the first batch.
	Scales []float64
	// Emulated is set while an emulator leads the search.
	Emulated bool
	// Last describes the last batch, once that has been asked for.
	Last *lastBatch
	// FromPrior is the runs that an emulator's search draws from the prior, to count failures.
	FromPrior *span
	// Stragglers were made after a run that never was.
	Stragglers []straggler
}

// span is the runs from First up to End.
type span struct{ First, End int }

// A straggler is kept for the user, but is no part of the estimate: the runs that
// a cancel cuts short are the slow ones, so those beyond them are no fair sample.
type straggler struct {
	Number         int
	Point, Outputs []float64
	Reason         string
}

// lastBatch is the runs that give the estimate.
type lastBatch struct {
	First int
	// Proposal drew them, or the population that they were picked from.
	// PriorShare is the prior's part in it.
	Proposal   *flow.Flow
	PriorShare float64
	Emulation  *emulation
}

// New returns a study that has made no run yet.
func New(p Problem) *Study {
	return &Study{problem: p, state: state{Emulated: p.emulated()}}
}

// State implements [driver.Task].
func (s *Study) State() any { return &s.state }

// Progress implements [driver.Task].
func (s *Study) Progress() driver.Progress {
	if s.state.Last != nil {
		return driver.Progress{Phase: "estimating"}
	}
	return driver.Progress{Phase: "searching"}
}

// mostAsked bounds the memory of one batch.
const mostAsked = 1 << 16

// Ask implements [driver.Experiment].
func (s *Study) Ask(ctx context.Context, left driver.Left) (*driver.Request, error) {
	st, made := &s.state, len(s.state.Hits)
	room := min(s.problem.Runs-made, left.Runs)
	if room <= 0 || left.TimeUp && made > 0 || st.Failures.Total == made && made > 0 || st.Last != nil && st.Last.Emulation != nil {
		return nil, nil
	}
	var (
		batch sampler.Batch
		err   error
		r     = random.Rand(s.problem.Seed, "rare", made)
	)
	switch {
	case st.Last != nil:
		batch, err = sampler.Draw(ctx, s.problem.Space, st.Last.Proposal, min(room, mostAsked), r)
	case st.Emulated:
		batch, err = s.askEmulated(ctx, room, r)
	default:
		batch, err = s.askDirect(ctx, room, r)
	}
	if err != nil {
		return nil, err
	}
	st.Asked = batch
	return &driver.Request{Points: batch.Points}, nil
}

// askDirect searches for two fifths of the budget, or up to four fifths while
// the event is out of reach, and then spends the rest on the estimate.
func (s *Study) askDirect(ctx context.Context, room int, r *rand.Rand) (sampler.Batch, error) {
	const rounds, mostInRound = 20, 4000
	p, st := &s.problem, &s.state
	size := min(max(p.Runs/rounds, FewestRuns/2), mostInRound)
	st.Search.Margins = s.margins()
	enough := st.Search.reached() && len(st.Hits) >= 2*rounds/5*size
	if !enough && room-size >= p.Runs/5 && len(st.Hits) < 4*rounds*size {
		proposal, err := st.Search.next(ctx, p.Space, r)
		if err != nil {
			return sampler.Batch{}, err
		}
		return draw(ctx, p.Space, proposal, size, r)
	}
	proposal, priorShare, err := st.Search.final(ctx, p.Space, p.Stochastic || p.MayBeStochastic)
	if err != nil {
		return sampler.Batch{}, err
	}
	batch, err := draw(ctx, p.Space, proposal, min(room, mostAsked), r)
	if err == nil {
		st.Last = &lastBatch{First: len(st.Hits), Proposal: batch.Proposal, PriorShare: priorShare}
	}
	return batch, err
}

// draw falls back on the prior where the constraints leave a proposal no room.
func draw(ctx context.Context, s *space.Space, proposal *flow.Flow, n int, r *rand.Rand) (sampler.Batch, error) {
	batch, err := sampler.Draw(ctx, s, proposal, n, r)
	if errors.Is(err, sampler.ErrTooThin) {
		return sampler.Draw(ctx, s, nil, n, r)
	}
	return batch, err
}

// Tell implements [driver.Experiment].
func (s *Study) Tell(_ context.Context, batch *sim.Batch, answers *sim.Answers) error {
	st := &s.state
	hits, gaps := s.problem.Event.judge(batch.Points, answers.Outputs)
	before := len(st.Hits)
	for run, hit := range hits {
		reason := answers.Failures[run]
		if reason == sim.NotRun {
			continue
		} else if reason != "" {
			st.Failures.Add(reason)
			floats.Scale(math.NaN(), gaps.Row(run))
		}
		if len(st.Hits) < before+run {
			st.Stragglers = append(st.Stragglers, straggler{batch.First + run, batch.Points.Row(run), answers.Outputs.Row(run), reason})
			continue
		}
		st.Probits.Append(st.Asked.Probits.Row(run))
		st.Outputs.Append(answers.Outputs.Row(run))
		st.Gaps.Append(gaps.Row(run))
		st.Hits, st.Reasons = append(st.Hits, hit && reason == ""), append(st.Reasons, reason)
	}
	if st.Scales == nil && st.Gaps.Rows > 0 {
		st.Scales = scalesOf(st.Gaps)
	}
	if st.Last == nil && !st.Emulated {
		st.Search.Pool.Add(st.Probits.Slice(before, len(st.Hits)), st.Asked.Source)
	}
	st.Asked = sampler.Batch{}
	return nil
}

// margins returns how far each run lies within the event. It is above 0 for a
// hit, and -Inf for a run that failed.
func (s *Study) margins() []float64 {
	st := &s.state
	margins := make([]float64, len(st.Hits))
	for run, hit := range st.Hits {
		switch margin := s.problem.Event.margin(st.Gaps.Row(run), st.Scales); {
		case hit:
			if margins[run] = 1e-300; margin > 0 {
				margins[run] = margin
			}
		case math.IsNaN(margin):
			margins[run] = math.Inf(-1)
		default:
			margins[run] = min(margin, -1e-300)
		}
	}
	return margins
}

// Runs returns every run that was made: its number, its point, its outputs and why it failed, if it did.
func (s *Study) Runs() (numbers []int, points, outputs rows.Matrix, reasons []string) {
	st := &s.state
	numbers, points = lists.UpTo(len(st.Hits)), sampler.Points(s.problem.Space, st.Probits)
	outputs, reasons = st.Outputs.Slice(0, st.Outputs.Rows), slices.Clip(st.Reasons)
	for _, run := range st.Stragglers {
		points.Append(run.Point)
		outputs.Append(run.Outputs)
		numbers, reasons = append(numbers, run.Number), append(reasons, run.Reason)
	}
	return numbers, points, outputs, reasons
}

// Failures tallies the runs that failed.
func (s *Study) Failures() *sim.Tally { return &s.state.Failures }
