package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gamut-sim/gamut/pkg/behaviour"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/weighted"
)

// Findings is what an exploration says about a model.
type Findings struct {
	Method     Method                 `json:"method" enum:"reweight,pathwise,uniform" doc:"What gave the proposal: uniform if what was learned did no better."`
	Entropy    *Comparison            `json:"entropy,omitempty" doc:"Absent if no output varies."`
	Measured   Measured               `json:"measured" doc:"What the entropy was taken of."`
	Noise      *Noise                 `json:"noise,omitempty" doc:"Present for a model that is, or may be, stochastic."`
	FailedRuns int                    `json:"failed_runs" doc:"How many of the runs failed."`
	Failures   *Failures              `json:"failures,omitempty" doc:"Present if any run failed."`
	Behaviours []behaviour.Behaviour  `json:"behaviours" doc:"The catalogue: the named ones, and then the regimes, from those that uniform sampling shows least."`
	Continuum  bool                   `json:"continuum,omitempty" doc:"Whether the runs show a single regime, with no point mass or gap in it."`
	Importance []behaviour.Importance `json:"importance,omitempty" doc:"How much each parameter matters under the prior, the greatest first."`
	Unsettled  *behaviour.Unsettled   `json:"unsettled,omitempty" doc:"How many fresh runs were still changing when they ended. Absent if that is not known."`
	Bounds     []behaviour.Bound      `json:"bounds,omitempty" doc:"The ends of parameters' ranges against which the learned runs press."`
	Curve      []Step                 `json:"curve,omitempty" doc:"The learning curve. Small batches read a little high."`
}

// Uniform stands in [Findings] for a proposal that no method improved.
const Uniform Method = "uniform"

// Comparison sets the learned proposal against the uniform one, on equally many
// fresh runs in one frame.
type Comparison struct {
	Learned  float64 `json:"learned" doc:"The entropy of its outputs, in nats and the user's units."`
	Uniform  float64 `json:"uniform"`
	Gain     float64 `json:"gain" doc:"learned − uniform. Its exponential is the ratio of the volumes that the two cover evenly."`
	GainSE   float64 `json:"gain_se" doc:"The standard error of the gain."`
	EdgeBias float64 `json:"edge_bias" doc:"How much gain the estimate can show for runs that only crowd the outputs' edges. It grows with their dimension."`
	Improved bool    `json:"improved" doc:"Whether the gain is above edge_bias by three standard errors."`
	Runs     int     `json:"runs" doc:"The fresh rows behind each entropy."`
}

// Measured describes the frame.
type Measured struct {
	Axes       []string            `json:"axes" doc:"The outputs, or components of them, that were used."`
	Dimensions int                 `json:"dimensions" doc:"The dimension of the surface that they lie on."`
	Constant   []string            `json:"constant,omitempty" doc:"The outputs set aside as they never changed."`
	Determined []string            `json:"determined,omitempty" doc:"Those set aside as linear functions of the others."`
	Reductions []entropy.Reduction `json:"reductions,omitempty" doc:"The wide outputs that were reduced to components."`
	Tails      []Tail              `json:"tails,omitempty" doc:"The heavy tails that were compressed."`
}

// Tail is where an output seems to have no bound.
type Tail struct {
	Output string   `json:"output"`
	Below  *float64 `json:"below,omitempty"`
	Above  *float64 `json:"above,omitempty"`
}

// Failures describes the runs that failed.
type Failures struct {
	Reasons     []sim.Failure      `json:"reasons,omitempty" doc:"The commonest reasons."`
	Share       behaviour.Share    `json:"share" doc:"The share of fresh rows that fail."`
	Rule        *behaviour.Rule    `json:"rule,omitempty" doc:"Where runs fail, if a short rule clearly tells."`
	Probability *weighted.Estimate `json:"probability,omitempty" doc:"The chance under the prior that a row fails."`
}

// Report is all that an exploration leaves.
type Report struct {
	Findings
	Proposal Proposal
	// Outputs describes the columns of every row's outputs.
	Outputs []entropy.Output
	// Runs holds the rows that the budget paid for.
	Runs             Rows
	Samples, Uniform Labelled
	// ReportRuns counts the runs made outside the budget.
	ReportRuns int
	// Replayed counts those made again after the driver stopped, to see how they end.
	Replayed int
	// Stop is why learning ended, if it was before its schedule did.
	Stop  driver.Stop
	Notes []string
}

// Labelled is fresh rows, with the ID of each one's behaviour, or 0 if it failed.
type Labelled struct {
	Rows
	Behaviours []int
	// Weights holds the probability under the prior that each stands for. Those
	// of both batches sum to 1.
	Weights []float64
}

// Report describes the exploration once its driver has stopped. One that was
// cut short is described by the last batch that it drew from a flow.
func (e *Exploration) Report(ctx context.Context) (*Report, error) {
	st := &e.state
	r := &Report{
		Proposal: e.proposal(), Runs: st.Pool.Slice(0, st.Pool.Len()),
		Samples: Labelled{Rows: st.Samples}, Uniform: Labelled{Rows: st.Uniform},
		ReportRuns: st.ReportRuns, Stop: st.Stop, Notes: slices.Clone(st.Notes),
	}
	r.Runs.Extend(st.Climb.Runs)
	if e.problem.Traits.External {
		r.Runs.Extend(st.Samples)
		r.Runs.Extend(st.Repeats.Filter(st.Repeats.made))
	}
	if latest := st.Pool.Slice(st.LatestRows.Lo, st.LatestRows.Hi); st.Stage <= samplingLearned && st.Samples.Len() < latest.Len() || st.Samples.Len() == 0 {
		r.Samples.Rows, r.Proposal.Flow = latest, st.LatestFlow
	}
	if first := st.Pool.Slice(st.UniformRows.Lo, st.UniformRows.Hi); st.Uniform.Len() == 0 || st.Stage < finished && st.Uniform.Len() < first.Len() {
		r.Uniform.Rows = first
	}
	learned, uniform := r.Samples.valid(), r.Uniform.valid()
	if learned.Len() == 0 {
		if st.Pool.successes() == 0 {
			return nil, e.nothingRan()
		}
		if r.Samples.Len() > 0 {
			return nil, fmt.Errorf("all %d fresh runs failed, as did %d of the runs before them, so there is nothing to report", r.Samples.Len(), st.Failures.Total)
		}
		return nil, errors.New("no run from the learned proposal was completed, so there is nothing to report")
	}

	var all rows.Matrix
	for _, part := range []rows.Matrix{learned.Outputs, uniform.Outputs, st.Pool.validOutputs()} {
		all.Extend(part)
	}
	frame, err := e.newFrame(ctx, all)
	if err != nil {
		return nil, err
	}
	r.Outputs = frame.Outputs
	comparison, err := e.compareFresh(ctx, r, frame)
	if err != nil {
		return nil, err
	}
	fresh, err := r.weigh(ctx)
	if err != nil {
		return nil, err
	}
	r.Findings = Findings{
		Method: e.method(r.Proposal), Entropy: comparison, Measured: measured(frame), Noise: noiseOf(frame, st.Samples, st.Repeats),
		FailedRuns: e.problem.Earlier.Failed + st.Failures.Total, Failures: e.failures(r, fresh), Behaviours: []behaviour.Behaviour{}, Curve: st.Curve,
	}
	if err := e.catalogue(ctx, r, fresh); err != nil {
		return nil, err
	}
	r.explain(all)
	return r, nil
}

// compareFresh sets the report's two batches against each other. If the learned
// one lost, the uniform proposal and its batch take that one's place. Someone
// who names the pathwise method gets what it learned in any case.
func (e *Exploration) compareFresh(ctx context.Context, r *Report, frame *entropy.Frame) (*Comparison, error) {
	c, err := compare(ctx, frame, r.Samples.validOutputs(), r.Uniform.validOutputs(), e.problem.Seed)
	if c == nil || r.Proposal.Flow == nil || e.problem.Method == Pathwise {
		return c, err
	}
	if c.Gain+failuresAvoided(r.Samples.Rows, r.Uniform.Rows) > 0 {
		return c, nil
	}
	r.note("What was learned gave no more varied outputs than uniform sampling, so the proposal is uniform, and its samples are the uniform runs.")
	r.Proposal.Flow, r.Samples = nil, r.Uniform
	c.Learned, c.Gain = c.Uniform, 0
	return c, nil
}

func (e *Exploration) method(p Proposal) Method {
	switch pw := &e.state.Pathwise; {
	case p.Flow == nil:
		return Uniform
	case pw.Trainer != nil && !pw.Rejected:
		return Pathwise
	}
	return Reweight
}

func measured(frame *entropy.Frame) Measured {
	m := Measured{Axes: []string{}, Dimensions: frame.Dim, Constant: frame.Constant, Determined: frame.Determined, Reductions: frame.Reductions}
	for _, a := range frame.Axes {
		m.Axes = append(m.Axes, a.Name)
	}
	for _, o := range frame.Outputs {
		if cmp.Or(o.Below, o.Above) != nil {
			m.Tails = append(m.Tails, Tail{o.Name, o.Below, o.Above})
		}
	}
	return m
}

func (e *Exploration) failures(r *Report, fresh behaviour.Runs) *Failures {
	failed := func(r Rows) float64 { return float64(r.Len() - r.successes()) }
	if failed(r.Runs)+failed(r.Samples.Rows)+failed(r.Uniform.Rows) == 0 {
		return nil
	}
	return &Failures{
		Reasons: e.state.Failures.Commonest(),
		Share: behaviour.Share{
			Learned: failed(r.Samples.Rows) / float64(r.Samples.Len()),
			Uniform: failed(r.Uniform.Rows) / float64(max(r.Uniform.Len(), 1)),
		},
		Rule:        behaviour.Rules{Space: e.problem.Space, Points: fresh.Points, Weights: fresh.Weights}.For(fresh.Failed),
		Probability: new(weighted.Probability(fresh.Weights, fresh.Failed)),
	}
}

// catalogue says what the fresh runs do, unless they all do the same and the user asks nothing.
func (e *Exploration) catalogue(ctx context.Context, r *Report, fresh behaviour.Runs) error {
	p := &e.problem
	if r.Measured.Dimensions == 0 && len(p.Catalogue.Named) == 0 {
		return nil
	}
	study := behaviour.Study{Space: p.Space, Outputs: r.Outputs, Runs: fresh, Clusters: p.Clusters, Options: p.Catalogue, Seed: p.Seed}
	if e.state.Stage < finished { // whoever cut it short wants no more runs
		study.Replay = nil
	}
	c, err := study.Catalogue(ctx)
	if err != nil {
		return err
	}
	r.Behaviours, r.Importance, r.Unsettled, r.Bounds = c.Behaviours, c.Importance, c.Unsettled, c.Bounds
	r.Samples.Behaviours, r.Uniform.Behaviours = c.IDs[:r.Samples.Len()], c.IDs[fresh.Len()-r.Uniform.Len():]
	r.Continuum, r.Replayed = c.Continuum, c.Replayed
	return nil
}
