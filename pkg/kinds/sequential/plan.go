package sequential

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/design"
	"github.com/gamut-sim/gamut/pkg/design/sequential"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/kind"
	plain "github.com/gamut-sim/gamut/pkg/kinds/design"
	"github.com/gamut-sim/gamut/pkg/kinds/emulate"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
)

// sequentialPlan is a design that learns from a model, from data or from both.
type sequentialPlan struct {
	// Problem lacks its candidates and opening kernel until the job runs.
	sequential.Problem
	set *plain.CandidateSet
	// opening is the spec's kernel, whose θ serves until there are runs to fit.
	opening     gp.KernelSpec
	derivatives []string
	notes       []string
}

// planner plans a job of this kind.
type planner struct {
	plain.Planner
	fit  emulate.Planner
	spec *Spec
}

func plan(ctx context.Context, shared *kind.Planner, spec *Spec) kind.Runner {
	p := planner{plain.Planner{Planner: shared, Design: &spec.Spec}, emulate.Planner{Planner: shared, Process: &spec.Process, Fitting: &spec.Fitting}, spec}
	sized := p.ReadSettings()
	p.checkSequentialSettings()
	p.RefuseLabels("an emulator")
	if spec.Model != nil && !p.NeedModel() {
		return nil
	}
	s := &sequentialPlan{set: p.ReadCandidates(ctx)}
	if s.set == nil || !p.readSequentialInputs(s) {
		return nil
	}
	s.Pending = p.ReadKept(ctx, s.set)
	if !p.readEarlierRuns(ctx, s) || !sized {
		return nil
	}
	p.fit.CheckTransforms(s.Earlier.Data)
	width := 1 + len(s.Slopes)
	p.readGoal(s)
	switch inputs, earlier := len(s.Inputs.Scaling.Axes), s.Earlier.Points.Rows; {
	case len(spec.Stages) > 0:
	case spec.Model == nil:
		spec.Stages = []int{spec.Size}
	case s.Goal != nil:
		spec.Stages = sequential.GoalStages(spec.Size, inputs, earlier, spec.Batch)
	default:
		spec.Stages = sequential.DefaultStages(spec.Size, inputs, width, earlier)
	}
	s.Stages, s.Target, s.Method, s.Seed = spec.Stages, spec.TargetError, spec.Method, *spec.Seed
	if s.set.Free || s.set.Proposal != nil {
		s.set.Count = sequential.CandidateCount(spec.Size + s.Earlier.Points.Rows)
	}
	if spec.Model != nil {
		p.Runs = min(spec.Size, cmp.Or(spec.Budget.Runs, spec.Size))
	}
	p.fit.CheckSize("size", s.Inputs.Scaling, s.Options, s.Earlier.Data, spec.Size*width)
	largest := slices.Max(spec.Stages)
	shape := design.Shape{Candidates: s.set.Count, Kept: s.Earlier.Points.Rows + s.Pending.Rows + spec.Size - largest, Size: largest, Width: width}
	if spec.Size > s.set.Count {
		shape.Size = spec.Size
	}
	if s.set.Free && s.Method == design.Exact {
		shape.Free = true
	}
	p.OK("", shape.Check(s.Method, false))
	// The first stage is chosen as a plain design is, before there is an emulator.
	opening := design.Shape{Candidates: shape.Candidates, Size: spec.Stages[0], Width: width, UnknownKernel: true}
	opening.Criterion = opening.DefaultCriterion()
	p.Bytes = max(p.Bytes+shape.Bytes(s.Method, parallel.Workers()), opening.Bytes(s.Method, parallel.Workers()))
	p.Bytes += int64(s.set.Count) * int64(16*(s.Inputs.Scaling.Dim()+width))
	return func(ctx context.Context, d *driver.Driver, model sim.Simulator) (*kind.Output, error) {
		return p.runSequential(ctx, s, d, model)
	}
}

func (p planner) checkSequentialSettings() {
	spec := p.spec
	if spec.Covariance != nil {
		p.Faults.Add("covariance", "cannot be refitted; a design with a model or data needs parameters")
	}
	for i, given := range []bool{spec.Region != nil, spec.Readings != nil, spec.Sites != nil, spec.Forbid != nil} {
		if given {
			p.Faults.Add([]string{"region", "readings", "sites", "forbid"}[i], "is for a design with no model or data")
		}
	}
	if spec.Criterion = cmp.Or(spec.Criterion, design.Entropy); spec.Criterion != design.Entropy {
		p.Faults.Add("criterion", "a design with a model or data chooses by entropy")
	}
	if !(spec.TargetError >= 0 && spec.TargetError < 1) {
		p.Faults.Add("target_error", "must be above 0 and below 1: it is a share of each output's standard deviation")
	}
}

// readSequentialInputs sets up the coordinates, the kernel and the derivatives.
func (p planner) readSequentialInputs(s *sequentialPlan) bool {
	spec, before := p.spec, len(p.Faults)
	if len(s.set.Names) > s.set.Parameters() && !p.OK("candidates.columns", p.adoptColumns(s.set)) {
		return false
	}
	var err error
	if s.Inputs, err = emulator.NewInputs(p.Space, spec.Scaling); !p.OK("scaling", err) {
		return false
	}
	scaling := s.Inputs.Scaling
	spec.Scaling = scaling.Method
	s.Options = p.fit.Options(scaling)
	s.Options.Exact = true // a stage is chosen by the covariance of every run
	s.opening, s.Options.Kernel.Theta = s.Options.Kernel, nil
	s.derivatives, s.Slopes = p.ReadSlopes(scaling)
	for _, name := range s.derivatives {
		s.By = append(s.By, slices.Index(p.Space.Names(), name))
	}
	if s.set.Proposal != nil {
		s.Inputs.UseChart(s.set.Proposal, s.set.Chart)
	}
	return len(p.Faults) == before
}

// adoptColumns makes parameters of the columns of a candidate table that are inputs.
func (p planner) adoptColumns(set *plain.CandidateSet) (err error) {
	if p.spec.Model != nil {
		return errors.New("must be parameters of the model")
	}
	parameters := slices.Clone(p.spec.Parameters)
	for _, name := range set.Names[set.Parameters():] {
		parameter, err := emulate.InferParameter(set.Table, name)
		if err != nil {
			return err
		}
		parameters = append(parameters, parameter)
	}
	if p.Space, err = space.New(parameters, nil); err == nil && p.Space.Dim() == 0 {
		return errors.New("none of them varies")
	}
	return err
}

// readEarlierRuns settles which outputs to emulate, and reads the spec's data.
func (p planner) readEarlierRuns(ctx context.Context, s *sequentialPlan) bool {
	spec := p.spec
	if spec.Model != nil && !p.readModelOutputs(s) {
		return false
	}
	if spec.Data == nil {
		for _, name := range spec.Outputs {
			s.Earlier.Outputs = append(s.Earlier.Outputs, emulator.Output{Name: name})
		}
		return true
	}
	runs := p.fit.OpenRuns(ctx, *spec.Data, p.Space.Names())
	if runs == nil || !p.fit.ReadRuns(runs) {
		return false
	}
	if spec.Model == nil {
		p.fit.CheckEnoughRuns(runs.Data, gp.KernelSpec{})
	}
	s.notes = runs.Notes
	s.Earlier = sequential.Runs{Data: runs.Data, Stages: make([]int, runs.Points.Rows), Seeds: runs.Seeds, Failures: runs.Failures}
	return true
}

// readModelOutputs finds the spec's outputs among the model's.
func (p planner) readModelOutputs(s *sequentialPlan) bool {
	spec, before := p.spec, len(p.Faults)
	var names []string
	for _, column := range p.Traits.Outputs {
		names = append(names, column.Name)
	}
	if len(spec.Outputs) == 0 {
		spec.Outputs = names
	}
	for i, name := range spec.Outputs {
		column := slices.Index(names, name)
		if s.Columns = append(s.Columns, column); column < 0 {
			p.Faults.Add(fault.Index("outputs", i), "%q is not an output of the model%s", name, fault.Suggest(name, names))
		} else if of := p.Traits.Outputs[column].Output; of < len(spec.Model.Outputs) && spec.Model.Outputs[of].Scale == "log" {
			s.Options.Transforms[name] = cmp.Or(s.Options.Transforms[name], emulator.Log)
		}
	}
	return len(p.Faults) == before && p.fit.CheckOutputNames(p.Space)
}
