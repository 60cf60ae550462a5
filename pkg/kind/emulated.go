package kind

import (
	"context"
	"errors"
	"io/fs"
	"reflect"
	"slices"

	"github.com/gamut-sim/gamut/pkg/explore"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/sim/models"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// EmulatorFile holds all that a prediction needs.
const EmulatorFile = "emulator.json"

// ReadEmulator reads the emulator of a finished job.
func ReadEmulator(files job.Files) (*emulator.Emulator, error) {
	data, err := files(EmulatorFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New("", "the job has no emulator; an emulate job makes one, as does a design with a model or data")
	} else if err != nil {
		return nil, err
	}
	return emulator.Read(data, explore.OpenChart)
}

// readEmulator makes an earlier job's emulator the model. It is no form in
// pkg/sim/models, which stands below emulators and reads no jobs.
func (p *Planner) readEmulator(ctx context.Context) {
	const field = "model.job"
	m := p.Model
	if !reflect.DeepEqual(*m, sim.Model{Job: m.Job, Outputs: m.Outputs}) {
		p.Faults.Add("model", "takes only outputs beside job")
	}
	files := p.Earlier(ctx, field, m.Job)
	if files == nil {
		return
	}
	e, err := ReadEmulator(files)
	use, fitted := &job.EmulatorUse{Job: m.Job}, new(Common)
	if !p.OK(field, err) || !p.OK(field, files.Decode(job.ResultFile, use)) || !p.OK(field, files.Decode(job.SpecFile, fitted)) {
		return
	}
	if p.Constraints == nil {
		p.Constraints = fitted.Constraints
	}
	p.Parameters = models.Overlay(slices.Clone(e.Parameters), p.Parameters, func(p space.Parameter) string { return p.Name })
	s, err := space.New(p.Parameters, p.Constraints)
	if !p.OK("", err) || !p.OK("", s.Check(ctx)) {
		return
	}
	simulator, err := e.Simulator(s)
	if !p.OK("parameters", err) {
		return
	}
	if p.Space = s; p.OK("model", p.pickOutputs(simulator)) {
		use.Outputs = slices.DeleteFunc(use.Outputs, func(o job.EmulatedOutput) bool {
			return !slices.ContainsFunc(p.Traits.Outputs, func(c sim.Column) bool { return c.Name == o.Name || m.Outputs[c.Output].Name == o.Name })
		})
		p.Simulator, p.Emulator = simulator, use
	}
}

// pickOutputs fills in the model's outputs and traits, and keeps the simulator to those.
func (p *Planner) pickOutputs(simulator *emulator.Simulator) error {
	var names []string
	columns := map[string][]int{}
	for column, name := range simulator.Names() {
		name = table.SeriesOf(name)
		if columns[name] == nil {
			names = append(names, name)
		}
		columns[name] = append(columns[name], column)
	}
	if p.Model.Outputs == nil {
		for _, name := range names {
			p.Model.Outputs = append(p.Model.Outputs, sim.Output{Name: name})
		}
	}
	traits := sim.Traits{Smooth: true, Derivatives: []sim.Derivatives{sim.Exact}, Bytes: simulator.Bytes()}
	faults := models.CheckOutputs(p.Model, p.Space.Names())
	for i, o := range p.Model.Outputs {
		field := fault.Index("outputs", i)
		if fault.OneOf(&faults, field+".name", o.Name, names...); o.Value != "" || o.Length != 0 || o.Choices != nil {
			faults.Add(field, "is the emulator's, so it takes no value, length or choices")
		}
		for _, column := range columns[o.Name] {
			traits.Outputs = append(traits.Outputs, sim.Column{Name: simulator.Names()[column], Output: i})
			simulator.Columns = append(simulator.Columns, column)
		}
	}
	if len(faults) == 0 {
		p.Traits = traits
	}
	return faults.Err()
}
