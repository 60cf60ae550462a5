package emulate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/runs"
	"github.com/gamut-sim/gamut/pkg/sim/models"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// readOwnRuns reads the data of an emulate job, and makes its inputs the plan's
// space. If it cannot it records why, and returns nil.
func (p planner) readOwnRuns(ctx context.Context) *Runs {
	spec, data := p.spec, p.spec.Data
	if spec.From != nil {
		if data = p.readEarlierJob(ctx); data == nil {
			return nil
		}
	}
	if data == nil {
		p.Faults.Add("data", "is required: a table of runs, such as {file: runs.csv}")
	}
	if len(spec.Inputs)+len(spec.Parameters) == 0 && spec.ParameterFile == nil {
		p.Faults.Add("inputs", "are required: the columns to predict from")
	} else if len(spec.Inputs) == 0 && p.Space != nil {
		spec.Inputs = slices.Clone(p.Space.Names())
	}
	if len(spec.Inputs) > emulator.MaxInputs {
		p.Faults.Add("inputs", "an emulator takes at most %d, and there are %d", emulator.MaxInputs, len(spec.Inputs))
		return nil
	}
	if data == nil || len(spec.Inputs) == 0 || p.Space == nil && len(spec.Parameters) > 0 {
		return nil
	}
	runs := p.OpenRuns(ctx, *data, spec.Inputs)
	if runs == nil || !p.inferSpace(runs) || !p.findSeries(runs) || !p.ReadRuns(runs) || !p.joinSeries(runs) {
		return nil
	}
	return runs
}

// readEarlierJob lays the spec's parameters over those of the job that it names,
// and returns the spec's data or else that job's runs. If it cannot it records why, and returns nil.
func (p planner) readEarlierJob(ctx context.Context) *table.Source {
	const field = "from.job"
	files, earlier := p.Earlier(ctx, field, p.spec.From.Job), new(kind.Common)
	if files == nil || !p.OK(field, files.Decode(job.SpecFile, earlier)) || p.Space == nil && len(p.Parameters) > 0 {
		return nil
	}
	p.Parameters = models.Overlay(earlier.Parameters, p.Parameters, func(p space.Parameter) string { return p.Name })
	if len(p.Parameters) > 0 {
		var err error
		if p.Space, err = space.New(p.Parameters, nil); !p.OK("", err) {
			return nil
		}
	}
	if p.spec.Data != nil {
		return p.spec.Data
	}
	made, err := files(job.RunsFile)
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("that job has no runs; give yours in data")
	}
	if !p.OK(field, err) {
		return nil
	}
	return &table.Source{CSV: string(made)}
}

// inferSpace sets the plan's space to the inputs: each as the parameters
// describe it, or else as its column shows it.
func (p planner) inferSpace(runs *Runs) bool {
	spec, before := p.spec, len(p.Faults)
	for i, given := range spec.Parameters {
		if !slices.Contains(spec.Inputs, given.Name) && given.Value == nil && !runs.Table.Has(given.Name) {
			p.Faults.Add(fault.Index("parameters", i)+".name", "%q is not one of the inputs%s", given.Name, fault.Suggest(given.Name, spec.Inputs))
		}
	}
	var parameters []space.Parameter
	var ranges []string
	for i, name := range spec.Inputs {
		field := fault.Index("inputs", i)
		if slices.Index(spec.Inputs, name) < i {
			p.Faults.Add(field, "%q is listed twice", name)
		} else if at := slices.IndexFunc(spec.Parameters, func(given space.Parameter) bool { return given.Name == name }); at >= 0 {
			parameters = append(parameters, spec.Parameters[at])
		} else if parameter, err := InferParameter(runs.Table, name); p.OK(field, err) {
			parameters = append(parameters, parameter)
			if parameter.Min != nil {
				ranges = append(ranges, fmt.Sprintf("%s from %s to %s", name, report.Number(*parameter.Min), report.Number(*parameter.Max)))
			}
		}
	}
	if len(p.Faults) > before {
		return false
	}
	s, err := space.New(parameters, nil)
	if faults, ok := errors.AsType[fault.List](err); ok {
		for _, f := range faults { // only a name can be at fault
			p.Faults.Add("inputs", "%s", f.Message)
		}
		return false
	}
	for i, name := range s.Names() {
		if !slices.Contains(s.Free(), i) && !slices.ContainsFunc(spec.Parameters, func(given space.Parameter) bool { return given.Name == name }) {
			runs.Note("%s is %s in every run, so the emulator holds for that value alone.", name, s.Format(i, s.Value(i, 0)))
		}
	}
	// A design stays clear of its bounds, and the error just outside its runs can be many times that within.
	if ranges != nil {
		runs.Note("The errors and shares hold only within the ranges that the runs span: %s. If you will predict beyond those, give the ranges in parameters, or name the job that chose the runs in from.", report.List(ranges))
	}
	if p.Space = s; s.Dim() == 0 {
		p.Faults.Add("inputs", "none of them varies; if that is meant, give their ranges in parameters")
	}
	return s.Dim() > 0
}

// InferParameter returns the range of a column of numbers, or the choices in a
// column of text.
func InferParameter(t *table.Table, name string) (space.Parameter, error) {
	column, err := t.Find(name)
	if err != nil {
		return space.Parameter{}, err
	}
	if t.IsText(column) {
		labels := slices.Compact(slices.Sorted(slices.Values(t.Text(column))))
		if len(labels) > emulator.MaxLabels {
			err = fmt.Errorf("%q holds text, so it is a choice, but it has %d labels and the limit is %d", name, len(labels), emulator.MaxLabels)
		}
		return space.Parameter{Name: name, Choices: labels}, err
	}
	extent, err := runs.FiniteExtent(t, column)
	if err != nil {
		return space.Parameter{}, err
	}
	least, most := extent.Min, extent.Max
	if least == most {
		return space.Parameter{Name: name, Value: &least}, nil
	}
	return space.Parameter{Name: name, Min: &least, Max: &most}, nil
}
