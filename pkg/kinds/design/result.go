package design

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/pkg/design"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/kinds/emulate"
	"github.com/gamut-sim/gamut/pkg/table"
)

// designReport gathers the result and the files of a design.
type designReport struct {
	*job.DesignResult
	problem design.Problem
	chosen  *design.Design
	// observed lists the kept sites and then those added, and posterior is the
	// process given them.
	observed  []int
	posterior design.Posterior

	added, kept, variance table.Sheet
}

func (p Planner) designed(ctx context.Context, source designSource, problem design.Problem, chosen *design.Design, stop driver.Stop) (*kind.Output, error) {
	r := &designReport{problem: problem, chosen: chosen, observed: slices.Concat(chosen.Kept, chosen.Sites)}
	r.DesignResult = &job.DesignResult{
		Stopped: stop, Method: string(chosen.Method), Criterion: string(problem.Criterion),
		Size: len(chosen.Sites), Kept: len(chosen.Kept), Candidates: len(problem.Candidates),
	}
	var err error
	if r.posterior, err = design.Observe(ctx, problem.Covariance, r.observed); err != nil {
		return nil, err
	}
	r.setEntropies(len(p.Design.Stages) > 0)
	r.setBounds()
	if err := source.describe(ctx, r); err != nil {
		return nil, err
	}
	r.noteShortfalls(p.Design.Size)
	if len(p.Design.Stages) > 0 {
		var stages []float64
		for i, stage := range chosen.Stages {
			stages = append(stages, slices.Repeat([]float64{float64(i + 1)}, stage.Size)...)
		}
		r.added = WithColumn(r.added, "stage", stages)
	}
	files := map[string][]byte{job.DesignFile: r.added.CSV(), VarianceFile: r.variance.CSV()}
	if r.kept.Len() > 0 {
		files[KeptFile] = r.kept.CSV()
	}
	return &kind.Output{Result: r.DesignResult, Files: files}, nil
}

// entropy returns that of the first n observed sites.
func (r *designReport) entropy(n int) float64 {
	return design.GaussianEntropy(n*r.problem.Covariance.Width(), r.posterior.LogDet(n))
}

func (r *designReport) setEntropies(staged bool) {
	r.LogDet, r.Entropy = r.posterior.LogDet(len(r.observed)), r.entropy(len(r.observed))
	done := r.Kept
	if done > 0 {
		r.KeptEntropy = new(r.entropy(done))
	}
	for i := 0; staged && i < len(r.chosen.Stages); i++ {
		stage := r.chosen.Stages[i]
		r.Stages = append(r.Stages, job.DesignStage{
			Size: stage.Size, Entropy: r.entropy(done+stage.Size) - r.entropy(done),
			Proved: design.Proved(stage.Value, stage.UpperBound),
		})
		done += stage.Size
	}
}

func (r *designReport) setBounds() {
	value := r.LogDet
	if r.problem.Criterion == design.MutualInformation {
		value, r.MutualInformation = r.chosen.Value, &r.chosen.Value
	}
	bound := r.chosen.UpperBound
	if r.Proved = design.Proved(r.chosen.Value, bound); r.Proved {
		bound = value
	}
	r.UpperBound, r.Gap = ifFinite(bound), ifFinite(bound-value)
	for _, m := range r.chosen.History {
		r.History = append(r.History, job.DesignMark{Step: m.Step, Best: m.Value, UpperBound: ifFinite(m.UpperBound)})
	}
}

func ifFinite(x float64) *float64 {
	if math.IsInf(x, 0) {
		return nil
	}
	return &x
}

func (r *designReport) noteShortfalls(size int) {
	if idle := len(r.problem.Kept) - r.Kept; idle > 0 {
		r.Note("%d of the kept points add nothing to the others, so the entropy leaves them out.", idle)
	}
	if r.posterior.NearlySingular() {
		r.Note("Some points all but determine others, so rounding blurs logdet and its bound. Fewer points, a greater theta or a nugget would mend that.")
	}
	if r.Size < size {
		r.Note("The job was cancelled after %d of its %d points.", r.Size, size)
	}
	unproved := slices.ContainsFunc(r.chosen.Stages, func(s design.Stage) bool { return !design.Proved(s.Value, s.UpperBound) })
	if unproved && r.problem.Method == design.Exact && r.Stopped == driver.Completed && r.problem.Seconds == 0 {
		r.Note("The proof did not end within the default effort. Set budget.seconds to go on for longer.")
	}
}

// probes returns at how many points to find the remaining variance. A large
// design has fewer, so that a cancelled job still ends at once.
func (r *designReport) probes() int {
	const arithmetic = 5e9
	width := float64(r.problem.Covariance.Width())
	known := float64(len(r.observed)) * width
	return int(min(Sampled, max(100, arithmetic/(known*known*width))))
}

func (r *designReport) setVariance(probes table.Sheet, before, after []float64) {
	if len(after) == 0 {
		return
	}
	r.variance = WithColumn(probes, "variance", after)
	r.Variance = &job.RemainingVariance{
		Points: len(after), Mean: stat.Mean(after, nil), Max: slices.Max(after), PriorMean: stat.Mean(before, nil),
	}
}

// WithColumn adds a column of ours, under a name that none of the user's has.
func WithColumn(sheet table.Sheet, name string, values []float64) table.Sheet {
	return append(sheet, table.Column{Name: FreeName(sheet, name), Numbers: values})
}

// FreeName returns name, with a prefix if a column has taken it.
func FreeName(sheet table.Sheet, name string) string {
	for slices.ContainsFunc(sheet, func(c table.Column) bool { return strings.EqualFold(c.Name, name) }) {
		name = "design_" + name
	}
	return name
}

// Describe records the process that a design was chosen under. kernel is nil if
// it was fitted on the way.
func Describe(r *job.DesignResult, kernel *gp.KernelSpec, scaling *gp.Scaling, derivatives []string) (err error) {
	r.Inputs, r.Derivatives = emulate.AxisNames(scaling), derivatives
	if r.Scaling, err = json.Marshal(scaling); err == nil && kernel != nil {
		r.Kernel, err = json.Marshal(kernel)
	}
	return err
}
