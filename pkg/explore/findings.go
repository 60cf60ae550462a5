package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/pkg/behaviour"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// Findings is what an exploration says about a model.
type Findings struct {
	Method     Method                `json:"method" enum:"reweight,pathwise,uniform" doc:"What gave the proposal: uniform if no method did better than that."`
	Entropy    *Comparison           `json:"entropy,omitempty" doc:"Absent if no output varies."`
	Measured   Measured              `json:"measured" doc:"What the entropy was taken of."`
	Noise      *Noise                `json:"noise,omitempty" doc:"Present for a model that is, or may be, stochastic."`
	FailedRuns int                   `json:"failed_runs" doc:"How many of the runs failed."`
	Failures   *Failures             `json:"failures,omitempty" doc:"Present if any run failed."`
	Behaviours []behaviour.Behaviour `json:"behaviours" doc:"The catalogue. Those that uniform sampling shows least come first."`
	Curve      []Step                `json:"curve,omitempty" doc:"The learning curve. Small batches read a little high."`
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
	Improved bool    `json:"improved" doc:"Whether the gain is above three standard errors."`
	Runs     int     `json:"runs" doc:"The fresh rows behind each entropy."`
}

// Measured describes the frame.
type Measured struct {
	Axes       []string            `json:"axes" doc:"The outputs, or components of them, that were used."`
	Dimensions int                 `json:"dimensions" doc:"The dimension of the surface that they lie on."`
	Constant   []string            `json:"constant,omitempty" doc:"The outputs set aside as they never changed."`
	Determined []string            `json:"determined,omitempty" doc:"Those set aside as linear functions of the others."`
	Reductions []entropy.Reduction `json:"reductions,omitempty" doc:"The wide outputs that were reduced to components."`
	Tails      []Tail              `json:"tails,omitempty" doc:"The heavy tails that were drawn in."`
}

// Tail is where an output seems to have no bound.
type Tail struct {
	Output string   `json:"output"`
	Below  *float64 `json:"below,omitempty"`
	Above  *float64 `json:"above,omitempty"`
}

// Failures describes the runs that failed.
type Failures struct {
	Reasons []sim.Failure   `json:"reasons,omitempty" doc:"The commonest reasons."`
	Share   behaviour.Share `json:"share" doc:"The share of fresh rows that fail."`
	Rule    *behaviour.Rule `json:"rule,omitempty" doc:"Where runs fail, measured on the uniform runs if enough of those did."`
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
	// Stop is why learning ended, if it was before its schedule did.
	Stop  driver.Stop
	Notes []string
}

// Labelled is fresh rows, with the ID of each one's behaviour, or 0 if it failed.
type Labelled struct {
	Rows
	Behaviours []int
}

// Report describes the exploration once its driver has stopped. One that was
// cut short is described by the last batch that it drew from a flow.
func (e *Exploration) Report(ctx context.Context) (*Report, error) {
	st := &e.state
	r := &Report{
		Proposal: e.proposal(), Outputs: st.Outputs, Runs: st.Pool.Slice(0, st.Pool.Len()),
		Samples: Labelled{Rows: st.Samples}, Uniform: Labelled{Rows: st.Uniform},
		ReportRuns: st.ReportRuns, Stop: st.Stop, Notes: slices.Clone(st.Notes),
	}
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
	learned, uniform := r.Samples.sound(), r.Uniform.sound()
	if learned.Len() == 0 {
		if len(st.Pool.where(st.Pool.succeeded)) == 0 {
			return nil, e.nothingRan()
		}
		return nil, errors.New("no run from the learned proposal was completed, so there is nothing to report")
	}

	var all rows.Matrix
	for _, part := range []rows.Matrix{learned.Outputs, uniform.Outputs, st.Pool.soundOutputs()} {
		all.Extend(part)
	}
	frame, err := e.newFrame(ctx, all)
	if err != nil {
		return nil, err
	}
	r.Findings = Findings{
		Method: e.method(r.Proposal), Measured: measured(frame, st.Outputs), Noise: noiseOf(frame, st.Samples, st.Repeats),
		FailedRuns: e.problem.Earlier.Failed + st.Failures.Total, Failures: e.failures(r), Behaviours: []behaviour.Behaviour{}, Curve: st.Curve,
	}
	if r.Entropy, err = compare(ctx, frame, learned.Outputs, uniform.Outputs, e.problem.Seed); err != nil {
		return nil, err
	}
	if frame.Dim > 0 {
		e.catalogue(r, frame, learned, uniform)
	}
	r.explain()
	return r, nil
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

func measured(frame *entropy.Frame, outputs []entropy.Output) Measured {
	m := Measured{Axes: []string{}, Dimensions: frame.Dim, Constant: frame.Constant, Determined: frame.Determined, Reductions: frame.Reductions}
	for _, a := range frame.Axes {
		m.Axes = append(m.Axes, a.Name)
	}
	for _, o := range outputs {
		if cmp.Or(o.Below, o.Above) != nil {
			m.Tails = append(m.Tails, Tail{o.Name, o.Below, o.Above})
		}
	}
	return m
}

func (e *Exploration) failures(r *Report) *Failures {
	failed := func(r Rows) float64 { return float64(r.Len() - len(r.where(r.succeeded))) }
	if failed(r.Runs)+failed(r.Samples.Rows)+failed(r.Uniform.Rows) == 0 {
		return nil
	}
	evidence := r.Uniform.Slice(0, r.Uniform.Len())
	if failed(evidence) < 100 {
		evidence = r.Runs
	}
	return &Failures{
		Reasons: e.state.Failures.Commonest(),
		Share: behaviour.Share{
			Learned: failed(r.Samples.Rows) / float64(r.Samples.Len()),
			Uniform: failed(r.Uniform.Rows) / float64(max(r.Uniform.Len(), 1)),
		},
		Rule: behaviour.Rules{Space: e.problem.Space, Points: evidence.Points}.For(func(row int) bool { return !evidence.succeeded(row) }),
	}
}

func (e *Exploration) catalogue(r *Report, frame *entropy.Frame, learned, uniform Rows) {
	runs := func(r Rows) behaviour.Runs {
		return behaviour.Runs{Points: r.Points, Outputs: r.Outputs, Seeds: r.Seeds}
	}
	c := behaviour.Study{
		Space: e.problem.Space, Outputs: r.Outputs, Frame: frame, Learned: runs(learned), Uniform: runs(uniform),
		Clusters: e.problem.Clusters, Seed: e.problem.Seed,
	}.Catalogue()
	r.Behaviours = c.Behaviours
	r.Samples.label(c.Learned)
	r.Uniform.label(c.Uniform)
}

// label gives the sound rows their behaviours, in order.
func (l *Labelled) label(ids []int) {
	l.Behaviours = make([]int, l.Len())
	for i, row := range l.where(l.succeeded) {
		l.Behaviours[row] = ids[i]
	}
}

// explain adds notes on whatever changes how the figures should be read.
func (r *Report) explain() {
	note := func(format string, args ...any) { r.Notes = append(r.Notes, fmt.Sprintf(format, args...)) }
	m := r.Measured
	switch {
	case m.Dimensions == 0:
		note("Nothing varies: every output was the same in every run.")
	case len(m.Constant) > 0:
		note("Set aside as constant: %s.", strings.Join(m.Constant, ", "))
	}
	if len(m.Determined) > 0 {
		note("Set aside as determined by the other outputs: %s.", strings.Join(m.Determined, ", "))
	}
	if m.Dimensions < len(m.Axes) {
		note("The %d axes lie on a surface of dimension %d, and entropy is measured on that.", len(m.Axes), m.Dimensions)
	}
	for _, t := range m.Tails {
		for i, start := range []*float64{t.Below, t.Above} {
			if start != nil {
				note("%s has a heavy tail %s %.3g, with no end in sight. The tail was given as much room as the ordinary range, and entropy is measured that way. Set min and max, or scale: log, to choose otherwise.",
					t.Output, []string{"below", "above"}[i], *start)
			}
		}
	}
	if r.Noise != nil {
		for _, a := range r.Noise.Axes {
			if a.AllNoise {
				note("The spread of %s is noise: its mean does not move with the parameters. To explore how they change the noise, use replicates with aggregate: sd.", a.Axis)
			}
		}
	}
}
