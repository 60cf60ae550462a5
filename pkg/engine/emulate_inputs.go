package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// readOwnRuns reads the data of an emulate job, and makes its inputs the plan's
// space. If it cannot it records why, and returns nil.
func (p *planner) readOwnRuns(ctx context.Context) *runTable {
	spec := p.Spec
	if spec.Data == nil {
		p.faults.Add("data", "is required: a table of runs, such as {file: runs.csv}")
	}
	if len(spec.Inputs)+len(spec.Parameters) == 0 && spec.ParameterFile == nil {
		p.faults.Add("inputs", "are required: the columns to predict from")
	} else if len(spec.Inputs) == 0 && p.Space != nil {
		spec.Inputs = slices.Clone(p.Space.Names())
	}
	if len(spec.Inputs) > emulator.MaxInputs {
		p.faults.Add("inputs", "an emulator takes at most %d, and there are %d", emulator.MaxInputs, len(spec.Inputs))
		return nil
	}
	if spec.Data == nil || len(spec.Inputs) == 0 || p.Space == nil && len(spec.Parameters) > 0 {
		return nil
	}
	runs := p.openRuns(ctx, spec.Inputs)
	if runs == nil || !p.inferSpace(runs) || !p.readRuns(runs, p.Space) {
		return nil
	}
	return runs
}

// inferSpace sets the plan's space to the inputs: each as the parameters
// describe it, or else as its column shows it.
func (p *planner) inferSpace(runs *runTable) bool {
	spec, before := p.Spec, len(p.faults)
	for i, given := range spec.Parameters {
		if !slices.Contains(spec.Inputs, given.Name) && given.Value == nil && !runs.table.Has(given.Name) {
			p.faults.Add(fault.Index("parameters", i)+".name", "%q is not one of the inputs%s", given.Name, fault.Suggest(given.Name, spec.Inputs))
		}
	}
	var parameters []space.Parameter
	for i, name := range spec.Inputs {
		field := fault.Index("inputs", i)
		if slices.Index(spec.Inputs, name) < i {
			p.faults.Add(field, "%q is listed twice", name)
		} else if at := slices.IndexFunc(spec.Parameters, func(given space.Parameter) bool { return given.Name == name }); at >= 0 {
			parameters = append(parameters, spec.Parameters[at])
		} else if parameter, err := inferParameter(runs.table, name); p.ok(field, err) {
			parameters = append(parameters, parameter)
		}
	}
	if len(p.faults) > before {
		return false
	}
	s, err := space.New(parameters, nil)
	if faults, ok := errors.AsType[fault.List](err); ok {
		for _, f := range faults { // only a name can be at fault
			p.faults.Add("inputs", "%s", f.Message)
		}
		return false
	}
	for i, name := range s.Names() {
		if !slices.Contains(s.Free(), i) && !slices.ContainsFunc(spec.Parameters, func(given space.Parameter) bool { return given.Name == name }) {
			runs.note("%s is %s in every run, so the emulator holds for that value alone.", name, s.Format(i, s.Value(i, 0)))
		}
	}
	if p.Space = s; s.Dim() == 0 {
		p.faults.Add("inputs", "none of them varies; if that is meant, give their ranges in parameters")
	}
	return s.Dim() > 0
}

// inferParameter returns the range of a column of numbers, or the choices in a
// column of text.
func inferParameter(t *table.Table, name string) (space.Parameter, error) {
	column, err := t.Find(name)
	if err != nil {
		return space.Parameter{}, err
	}
	if isText(t, column) {
		labels := slices.Compact(slices.Sorted(slices.Values(t.Text(column))))
		if len(labels) > emulator.MaxLabels {
			err = fmt.Errorf("%q holds text, so it is a choice, but it has %d labels and the limit is %d", name, len(labels), emulator.MaxLabels)
		}
		return space.Parameter{Name: name, Choices: labels}, err
	}
	values, err := finiteNumbers(t, column)
	if err != nil {
		return space.Parameter{}, err
	}
	least, most := slices.Min(values), slices.Max(values)
	if least == most {
		return space.Parameter{Name: name, Value: &least}, nil
	}
	return space.Parameter{Name: name, Min: &least, Max: &most}, nil
}

// isText reports whether most of a column's cells that are not missing are no
// numbers. In any other column such a cell is a slip.
func isText(t *table.Table, column int) bool {
	balance := 0
	for row, cell := range t.Text(column) {
		if _, ok := table.ParseNumber(strings.TrimSpace(cell)); ok {
			balance--
		} else if !t.Missing(row, column) {
			balance++
		}
	}
	return balance > 0
}
