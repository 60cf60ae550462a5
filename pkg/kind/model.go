package kind

import (
	"context"
	"errors"
	"slices"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/runs"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/sim/models"
	"github.com/gamut-sim/gamut/pkg/space"
)

// maxFormulaBytes keeps the check of a spec to about a second.
const maxFormulaBytes = 1 << 20

// OutputAdder is a [Spec] that needs outputs which its model may not list.
type OutputAdder interface {
	// AddOutputs adds those that are missing, before the model is compiled. It
	// returns false if it has recorded why it cannot.
	AddOutputs(context.Context, *Planner) bool
}

// ReadModel sets up the parameters and the model, where the spec has them.
func (p *Planner) ReadModel(ctx context.Context) {
	spec := p.Common
	if size := spec.Formulas().Bytes; size > maxFormulaBytes {
		p.Faults.Add("", "the model and constraints have %d bytes of formulas, and the limit is %d", size, maxFormulaBytes)
		return
	}
	if spec.ParameterFile != nil && !p.OK("parameters", p.readParameterFile(ctx)) {
		return
	}
	if spec.Model != nil && spec.Model.Job != "" {
		p.readEmulator(ctx)
		return
	}
	if spec.Model != nil {
		model, parameters, constraints, err := models.Expand(spec.Model, spec.Parameters, spec.Constraints)
		if !p.OK("model", err) {
			return
		}
		spec.Model, spec.Parameters, spec.Constraints = model, parameters, constraints
		model.Accepted = p.Inputs.Accepted
		if adder, adds := p.Spec.(OutputAdder); adds && !adder.AddOutputs(ctx, p) {
			return
		}
	}
	if spec.Model == nil && len(spec.Parameters)+len(spec.Constraints) == 0 {
		return
	}
	s, err := space.New(spec.Parameters, spec.Constraints)
	if !p.OK("", err) || !p.OK("", s.Check(ctx)) {
		p.checkModelAlone(ctx)
		return
	}
	p.Space = s
	if spec.Model != nil {
		p.Simulator, p.Traits, err = models.Compile(ctx, spec.Model, s, p.openTable)
		p.OK("model", err)
		p.refuseUnread()
	}
}

// checkModelAlone lists the model's faults when the space has some too. A plain
// range stands in for each range that is at fault.
func (p *Planner) checkModelAlone(ctx context.Context) {
	parameters := slices.Clone(p.Parameters)
	for i, given := range parameters {
		if _, err := space.New(parameters[i:i+1], nil); err != nil && given.Choices == nil {
			parameters[i] = space.Parameter{Name: given.Name, Min: new(0.0), Max: new(1.0)}
		}
	}
	if s, err := space.New(parameters, nil); err == nil && p.Model != nil && len(parameters) > 0 {
		_, _, err = models.Compile(ctx, p.Model, s, p.openTable)
		p.OK("model", err)
	}
}

// readParameterFile puts the file's parameters in the spec, in its place.
func (p *Planner) readParameterFile(ctx context.Context) error {
	if len(p.Parameters) > 0 {
		return errors.New("give a list or a file, not both")
	}
	data, err := p.openTable(ctx, *p.ParameterFile)
	if err != nil {
		return err
	}
	p.ParameterFile = nil
	p.Parameters, err = space.FromSALib(data)
	return err
}

// NeedModel reports whether the spec has a valid model, which the kind requires.
func (p *Planner) NeedModel() bool {
	if p.Model == nil {
		p.Faults.Add("model", "is required, such as {builtin: sir}")
	}
	return p.Space != nil && len(p.Traits.Outputs) > 0
}

// RefuseLabels adds a fault for each output that is a label, for work that needs numbers.
func (p *Planner) RefuseLabels(work string) {
	for i := 0; p.Model != nil && i < len(p.Model.Outputs); i++ {
		if p.Model.Outputs[i].Choices != nil {
			p.Faults.Add(fault.Index("model.outputs", i)+".choices", "make the output a label, and %s needs numbers", work)
		}
	}
}

// Compile returns the simulator of another model over the same parameters.
func (p *Planner) Compile(ctx context.Context, m *sim.Model) (sim.Simulator, error) {
	simulator, _, err := models.Compile(ctx, m, p.Space, p.openTable)
	return simulator, err
}

// OutputColumns says which columns hold each of a valid model's outputs.
func (p *Plan) OutputColumns() []runs.OutputColumns {
	outputs := make([]runs.OutputColumns, len(p.Model.Outputs))
	for _, column := range p.Traits.Outputs {
		o, given := &outputs[column.Output], p.Model.Outputs[column.Output]
		o.Name, o.Columns, o.Log, o.Choices = given.Name, append(o.Columns, column.Name), given.Scale == "log", given.Choices
	}
	return outputs
}

// RunOutputs names the columns of the model's answers, for a table of runs.
func (p *Planner) RunOutputs(values rows.Matrix) (outputs []runs.Output) {
	model := p.OutputColumns()
	for j, column := range p.Traits.Outputs {
		outputs = append(outputs, runs.Output{Name: column.Name, Values: values.Column(j), Choices: model[column.Output].Choices})
	}
	return outputs
}
