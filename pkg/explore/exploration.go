package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/sampler"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// stage is a part of an exploration. They come in this order, each made of as
// many batches as the schedule gives it, which may be none.
type stage int

const (
	startingUniform stage = iota
	startingWide          // and then the climb
	reweighting
	followingGradient
	trying // the pathwise flow against the reweighted one
	samplingLearned
	repeating
	samplingUniform
	finished
)

func (s stage) String() string {
	return [...]string{"starting", "starting", "reweighting", "pathwise", "comparing", "sampling", "sampling", "sampling", "reporting"}[s]
}

// Exploration learns a proposal for one problem.
type Exploration struct {
	problem Problem
	planned schedule
	state   state

	frame     *entropy.Frame // of the first frameRows rows of the pool
	frameRows int
}

// state is all that a checkpoint holds.
type state struct {
	Stage stage
	Step  int // batches told in this stage
	// Asked is the batch that awaits its outputs, and Drawn counts the rows
	// asked for so far.
	Asked Rows
	Drawn int

	// Pool holds the rows that learning uses. Those of UniformRows were drawn
	// uniformly, and those of LatestRows from LatestFlow.
	Pool                    Rows
	UniformRows, LatestRows span
	LatestFlow              *flow.Flow
	// Work holds the counted work of the pool's rows, or 0 where that is not known.
	Work []float64
	// Flow is the proposal that the next batch comes from; nil is uniform.
	Flow *flow.Flow
	// Outputs has the heavy tails found so far in each output of a row.
	Outputs  []tails
	Chases   [][2]int // rounds in a row that each output's two tails looked heavy
	Search   searchState
	Climb    climbState
	Pathwise pathwiseState

	Samples, Repeats, Uniform Rows
	ReportRuns                int // those outside the budget

	Stop     driver.Stop // why learning ended
	Curve    []Step
	Failures sim.Tally
	Notes    []string
}

// tails is where an output's heavy tails begin, if it has any.
type tails struct{ Below, Above *float64 }

// outputs describes the columns of a row: as the problem has them, with their tails.
func (e *Exploration) outputs() []entropy.Output {
	outputs := e.problem.Aggregates.Of(e.problem.Outputs)
	for i, t := range e.state.Outputs {
		outputs[i].Below, outputs[i].Above = t.Below, t.Above
	}
	return outputs
}

// span is the rows from Lo up to Hi.
type span struct{ Lo, Hi int }

// Step is a point on the learning curve.
type Step struct {
	Runs    int     `json:"runs" doc:"The runs that learning had made."`
	Entropy float64 `json:"entropy" doc:"The entropy of the last batch, as measured at the time."`
	Method  Method  `json:"method" enum:"reweight,pathwise"`
}

// New returns an exploration of a problem. It needs Space, Outputs and Runs,
// and gives the other fields their defaults.
func New(p Problem) (*Exploration, error) {
	if err := p.Normalise(); err != nil {
		return nil, err
	}
	p.Samples = cmp.Or(p.Samples, p.DefaultSamples())
	e := &Exploration{problem: p, planned: p.schedule()}
	st := &e.state
	st.Outputs = make([]tails, len(p.Aggregates.Of(p.Outputs)))
	st.Chases = make([][2]int, len(st.Outputs))
	st.Pool.Extend(e.withProbits(p.Earlier.Rows))
	st.UniformRows.Lo = st.Pool.Len()
	st.Pool.Extend(e.withProbits(p.Earlier.Uniform))
	st.UniformRows.Hi, st.Drawn = st.Pool.Len(), st.Pool.Len()
	return e, nil
}

// State implements [driver.Task].
func (e *Exploration) State() any { return &e.state }

// Upgrade implements [driver.Upgrader]. Version 1 had another name for the probits.
func (e *Exploration) Upgrade(int) {
	st := &e.state
	for _, r := range []*Rows{&st.Asked, &st.Pool, &st.Samples, &st.Repeats, &st.Uniform} {
		*r = e.withProbits(*r)
	}
}

// Progress implements [driver.Task].
func (e *Exploration) Progress() driver.Progress {
	// Learning takes longer than its share of the runs, unless runs are slow.
	made := float64(e.state.Drawn-e.problem.Earlier.count()-e.state.Asked.Len()) * float64(e.problem.Replicates)
	learned := min(made/float64(e.problem.Runs-e.problem.Earlier.Spent), 1)
	p := driver.Progress{Phase: e.state.Stage.String(), Fraction: (learned + made/float64(e.problem.MostRuns())) / 2}
	if curve := e.state.Curve; len(curve) > 0 {
		p.Entropy = new(curve[len(curve)-1].Entropy)
	}
	return p
}

// Ask implements [driver.Experiment].
func (e *Exploration) Ask(ctx context.Context, left driver.Left) (*driver.Request, error) {
	p, st := &e.problem, &e.state
	n := e.batchSize(left)
	for ; n <= 0; n = e.batchSize(left) {
		if st.Stage == finished {
			return nil, nil
		}
		if err := e.endStage(ctx, left); err != nil {
			return nil, err
		}
		st.Stage, st.Step = st.Stage+1, 0
	}
	asked, err := e.draw(ctx, n)
	if err != nil {
		return nil, err
	}
	asked.Seeds = random.RunSeeds(p.Seed, st.Drawn, asked.Len())
	st.Asked, st.Drawn = asked, st.Drawn+asked.Len()

	request := &driver.Request{Exempt: e.exempt()}
	request.Points, request.Seeds = p.replicate(asked)
	if st.Stage == followingGradient || e.climbing() && st.Climb.Probing && p.refinable() {
		request.Derivatives, request.Temperature = p.derivatives(), p.Pathwise.Temperature
	}
	return request, nil
}

// climbing reports whether the batch at hand is the climb's.
func (e *Exploration) climbing() bool { return e.state.Stage == startingWide && e.state.Step > 0 }

// exempt reports whether the stage's runs lie outside the budget.
func (e *Exploration) exempt() bool {
	return e.state.Stage >= samplingLearned && !e.problem.Traits.External
}

// batchSize returns the rows of the stage's next batch, or 0 if it has no more.
func (e *Exploration) batchSize(left driver.Left) int {
	p, s, st := &e.problem, e.schedule(), &e.state
	batches, size := 1, 0
	switch st.Stage {
	case startingUniform:
		size = s.uniform
	case startingWide:
		if size = s.wide; e.climbing() {
			batches, size = st.Step+1, e.climbSize()
		}
	case reweighting:
		batches, size = s.rounds, s.roundSize(st.Step, st.Climb.Runs.Len())
	case followingGradient:
		batches, size = s.epochs, s.batch
	case trying:
		size = 2 * s.trial
	case samplingLearned:
		size = s.samples
	case repeating:
		size = min(s.repeats, st.Samples.Len())
	case samplingUniform:
		if !p.Traits.External {
			size = s.samples
		}
	}
	affordable := left.Runs / p.Replicates
	if st.Stage < samplingLearned {
		// If reweighting fell back on the uniform proposal, Auto has nothing to refine.
		refining := p.Method == Auto && st.Stage > reweighting
		if st.Stop != "" || left.TimeUp && st.Stage > startingUniform || refining && st.Flow == nil {
			return 0
		}
		if p.Traits.External { // retries come out of learning, not the report
			affordable -= s.samples + s.repeats
		}
	} else if !p.Traits.External {
		affordable = size
	}
	if st.Step >= batches {
		return 0
	}
	return min(size, affordable)
}

func (e *Exploration) draw(ctx context.Context, n int) (batch Rows, err error) {
	st := &e.state
	r := e.rand("draw")
	if st.Search.Asked = nil; st.Stage <= reweighting {
		if err := e.adoptRows(ctx); err != nil {
			return Rows{}, err
		}
	}
	switch st.Stage {
	case startingUniform:
		err = e.drawPart(ctx, &batch, nil, looking, n, r)
		return batch, err
	case samplingUniform:
		return Proposal{Space: e.problem.Space}.draw(ctx, n, r)
	case startingWide:
		if e.climbing() {
			return e.drawClimb(), nil
		}
		return e.drawStart(ctx, n, r)
	case reweighting:
		return e.drawRound(ctx, n, r)
	case followingGradient:
		return e.drawEpoch(ctx, n, r)
	case trying:
		return e.drawTrial(ctx, n/2)
	case repeating:
		return st.Samples.Slice(0, n), nil
	}
	return e.drawLearned(ctx, n, r)
}

// drawLearned draws from the current flow, or gives that up for the uniform
// proposal if the constraints leave it too little room.
func (e *Exploration) drawLearned(ctx context.Context, n int, r *rand.Rand) (Rows, error) {
	drawn, err := e.proposal().draw(ctx, n, r)
	if errors.Is(err, sampler.ErrTooThin) {
		e.giveUpFlow()
		return e.proposal().draw(ctx, n, r)
	}
	return drawn, err
}

func (e *Exploration) giveUpFlow() {
	e.state.Flow = nil
	e.note("The constraints leave a region too thin for the flow to follow, so some draws were uniform. Eliminating a parameter would help.")
}

// Tell implements [driver.Experiment].
func (e *Exploration) Tell(ctx context.Context, _ *sim.Batch, answers *sim.Answers) error {
	st := &e.state
	asked, tally := st.Asked, &st.Failures
	if e.exempt() {
		st.ReportRuns, tally = st.ReportRuns+answers.Outputs.Rows, new(sim.Tally)
	}
	asked.Outputs, asked.Failures = e.problem.collect(answers, tally)
	answered := asked.Slice(0, asked.Outputs.Rows)
	whole := answered.Len() == asked.Len()
	told := answered.Filter(answered.made)
	climbing := e.climbing()
	st.Asked = Rows{}
	st.Step++

	switch {
	case st.Stage == samplingLearned:
		st.Samples = told
	case st.Stage == repeating:
		st.Repeats = answered
	case st.Stage == samplingUniform:
		st.Uniform = told
	case climbing:
		st.Climb.Runs.Extend(told)
		if st.Climb.Over = told.Len() < asked.Len(); !st.Climb.Over && ctx.Err() == nil {
			return e.tellClimb(ctx, told, answers)
		}
	default:
		e.countWork(answered, answers)
		e.addToPool(answered, whole)
	}
	if !whole || ctx.Err() != nil {
		return ctx.Err()
	}
	switch st.Stage {
	case followingGradient:
		if e.derivativesCostTooMuch() {
			e.declinePathwise()
			return nil
		}
		return e.stepPathwise(ctx, answered, answers)
	case trying:
		return e.judgeTrial(ctx, answered)
	}
	return nil
}

// addToPool keeps the rows of a batch that learning made.
func (e *Exploration) addToPool(answered Rows, whole bool) {
	st := &e.state
	proposed := span{Lo: st.Pool.Len()}
	if st.Search.Asked != nil {
		proposed = e.tellParts(answered)
	} else {
		st.Pool.Extend(answered.Filter(answered.made))
		proposed.Hi = st.Pool.Len()
	}
	if st.Stage == startingUniform {
		st.UniformRows.Hi = st.Pool.Len()
	} else if learned := st.Stage == reweighting || st.Stage == followingGradient; learned && st.Flow != nil && (whole || st.LatestFlow == nil) {
		st.LatestRows, st.LatestFlow = proposed, st.Flow
	}
}

// endStage does what lies between a stage and the next.
func (e *Exploration) endStage(ctx context.Context, left driver.Left) error {
	st := &e.state
	if left.TimeUp && st.Stage < trying && st.Stop == "" {
		st.Stop = driver.OutOfTime
	}
	// A program whose first runs all fail is most likely broken, and its runs are expensive.
	lastChance := st.Stage == reweighting || st.Stage == startingWide && e.problem.Traits.External
	if lastChance && st.Pool.successes() == 0 {
		return e.nothingRan()
	}
	if st.Stage == reweighting && e.problem.Method != Pathwise {
		return e.finishReweighting(ctx)
	}
	return nil
}

func (e *Exploration) nothingRan() error {
	if failures := e.state.Failures.Commonest(); len(failures) > 0 {
		return fmt.Errorf("all of the first %d runs failed: %s", e.state.Failures.Total, failures[0].Reason)
	}
	return errors.New("no run gave finite outputs")
}

func (e *Exploration) proposal() Proposal { return Proposal{e.problem.Space, e.state.Flow} }

// rand returns a stream that is this batch's own.
func (e *Exploration) rand(purpose string) *rand.Rand {
	return random.Rand(e.problem.Seed, purpose, e.state.Drawn)
}

func (e *Exploration) note(format string, args ...any) {
	e.state.Notes = sim.MergeNotes(e.state.Notes, []string{fmt.Sprintf(format, args...)})
}

// record adds a batch's entropy to the learning curve, if it has one.
func (e *Exploration) record(method Method, batch entropy.Entropy) {
	p, st := &e.problem, &e.state
	made := st.Pool.Len() + st.Climb.Runs.Len() - p.Earlier.count()
	if batch.Terms != nil {
		st.Curve = append(st.Curve, Step{p.Earlier.Spent + made*p.Replicates, batch.Nats, method})
	}
}

// withProbits finds the probits of rows from their points.
func (e *Exploration) withProbits(r Rows) Rows {
	r.Probits = sampler.Probits(e.problem.Space, r.Points, random.New(e.problem.Seed, "earlier"))
	return r
}
