package engine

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
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
)

// sequentialPlan is a design that learns from a model, from data or from both.
type sequentialPlan struct {
	// Problem lacks its candidates and opening kernel until the job runs.
	sequential.Problem
	set *candidateSet
	// opening is the spec's kernel, whose θ serves until there are runs to fit.
	opening     gp.KernelSpec
	derivatives []string
	notes       []string
}

// refuseSequentialFields faults what a design without a model or data cannot use.
func (p *planner) refuseSequentialFields() {
	spec := p.Spec
	for i, given := range []bool{spec.TargetError != 0, spec.Outputs != nil, spec.Warp != nil} {
		if given {
			p.faults.Add([]string{"target_error", "outputs", "warp"}[i], "needs a model or data to learn from")
		}
	}
}

func (p *planner) sequential(ctx context.Context) runner {
	spec := p.Spec
	sized := p.readDesignSettings()
	p.checkSequentialSettings()
	if spec.Model != nil && !p.needModel() {
		return nil
	}
	s := &sequentialPlan{set: p.readCandidates(ctx)}
	if s.set == nil || !p.readSequentialInputs(s) {
		return nil
	}
	s.Pending = p.readKept(ctx, s.set)
	if !p.readEarlierRuns(ctx, s) || !sized {
		return nil
	}
	width := 1 + len(s.Slopes)
	if len(spec.Stages) == 0 && spec.Model != nil {
		spec.Stages = sequential.DefaultStages(spec.Size, len(s.Inputs.Scaling.Axes), width, s.Earlier.Points.Rows)
	} else if len(spec.Stages) == 0 {
		spec.Stages = []int{spec.Size}
	}
	s.Stages, s.Target, s.Method, s.Seed = spec.Stages, spec.TargetError, design.Method(spec.Method), *spec.Seed
	if s.set.free || s.set.proposal != nil {
		s.set.count = sequential.CandidateCount(spec.Size + s.Earlier.Points.Rows)
	}
	if spec.Model != nil {
		p.Runs = min(spec.Size, cmp.Or(spec.Budget.Runs, spec.Size))
	}
	p.checkEmulatorSize("size", s.Inputs.Scaling, s.Earlier.Data, spec.Size*width)
	largest := slices.Max(spec.Stages)
	shape := design.Shape{Candidates: s.set.count, Kept: s.Earlier.Points.Rows + s.Pending.Rows + spec.Size - largest, Size: largest, Width: width}
	if spec.Size > s.set.count {
		shape.Size = spec.Size
	}
	if s.set.free && s.Method == design.Exact {
		shape.Free = true
	}
	p.ok("", shape.Check(s.Method, false))
	p.Bytes += shape.Bytes(s.Method, parallel.Workers()) + int64(s.set.count)*int64(64*(s.Inputs.Scaling.Dim()+width))
	return func(ctx context.Context, d *driver.Driver, model sim.Simulator) (*Output, error) {
		return p.runSequential(ctx, s, d, model)
	}
}

func (p *planner) checkSequentialSettings() {
	spec := p.Spec
	if spec.Covariance != nil {
		p.faults.Add("covariance", "cannot be refitted; a design with a model or data needs parameters")
	}
	if spec.Criterion == design.MutualInformation {
		p.faults.Add("criterion", "a design with a model or data chooses by entropy")
	}
	if !(spec.TargetError >= 0 && spec.TargetError < 1) {
		p.faults.Add("target_error", "must be above 0 and below 1: it is a share of each output's standard deviation")
	}
}

// readSequentialInputs sets up the coordinates, the kernel and the derivatives.
func (p *planner) readSequentialInputs(s *sequentialPlan) bool {
	spec, before := p.Spec, len(p.faults)
	if len(s.set.names) > s.set.parameters() && !p.ok("candidates.columns", p.adoptColumns(s.set)) {
		return false
	}
	var err error
	if s.Inputs, err = emulator.NewInputs(p.Space, spec.Scaling); !p.ok("scaling", err) {
		return false
	}
	scaling := s.Inputs.Scaling
	spec.Scaling = scaling.Method
	s.Options = p.emulatorOptions(scaling)
	s.opening, s.Options.Kernel.Theta = s.Options.Kernel, nil
	s.derivatives, s.Slopes = p.readSlopes(scaling)
	for _, name := range s.derivatives {
		s.By = append(s.By, slices.Index(p.Space.Names(), name))
	}
	if s.set.proposal != nil {
		s.Inputs.UseChart(s.set.proposal, s.set.chart)
	}
	return len(p.faults) == before
}

// adoptColumns makes parameters of the columns of a candidate table that are inputs.
func (p *planner) adoptColumns(set *candidateSet) (err error) {
	if p.Spec.Model != nil {
		return errors.New("must be parameters of the model")
	}
	parameters := slices.Clone(p.Spec.Parameters)
	for _, name := range set.names[set.parameters():] {
		parameter, err := inferParameter(set.table, name)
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
func (p *planner) readEarlierRuns(ctx context.Context, s *sequentialPlan) bool {
	spec := p.Spec
	if spec.Model != nil && !p.readModelOutputs(s) {
		return false
	}
	if spec.Data == nil {
		for _, name := range spec.Outputs {
			s.Earlier.Outputs = append(s.Earlier.Outputs, emulator.Output{Name: name})
		}
		return true
	}
	runs := p.openRuns(ctx, p.Space.Names())
	if runs == nil || !p.readRuns(runs, p.Space) {
		return false
	}
	if spec.Model == nil {
		p.checkEnoughRuns(runs.Data, gp.KernelSpec{})
	}
	seeds, err := readSeeds(runs.table, *spec.Seed)
	n := runs.Points.Rows
	s.notes, s.Earlier = runs.notes, sequential.Runs{Data: runs.Data, Stages: make([]int, n), Seeds: seeds, Failures: make([]string, n)}
	if column, err := runs.table.Find("error"); err == nil && isText(runs.table, column) {
		s.Earlier.Failures = runs.table.Text(column)
	}
	return p.ok("data", err)
}

// readModelOutputs finds the spec's outputs among the model's.
func (p *planner) readModelOutputs(s *sequentialPlan) bool {
	spec, before := p.Spec, len(p.faults)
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
			p.faults.Add(fault.Index("outputs", i), "%q is not an output of the model%s", name, fault.Suggest(name, names))
		}
	}
	return len(p.faults) == before && p.checkOutputNames(p.Space)
}
