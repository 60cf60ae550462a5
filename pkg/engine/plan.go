package engine

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/sim/models"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// kinds holds each kind's planning. It fills in the spec's defaults, records
// every fault that it can find, sets the plan's Runs and Bytes, and returns the
// work, which is run only if there was no fault.
var kinds = map[job.Kind]func(*planner, context.Context) runner{
	job.Design:   (*planner).design,
	job.Emulate:  (*planner).emulate,
	job.Explore:  (*planner).explore,
	job.Simulate: (*planner).simulate,
}

// Read parses a spec in YAML or JSON and prepares it.
func Read(ctx context.Context, text []byte, in Inputs) (*Plan, error) {
	spec, err := job.Parse(text)
	if err == nil {
		return Prepare(ctx, spec, in)
	}
	faults, _ := errors.AsType[fault.List](err)
	unread := slices.Clone(faults)
	_, err = Prepare(ctx, spec, in)
	more, _ := errors.AsType[fault.List](err)
	for _, f := range more {
		// A field that could not be read would only be reported again as missing.
		if !slices.ContainsFunc(unread, func(u fault.Fault) bool { return follows(f.Field, u.Field) }) {
			faults = append(faults, f)
		}
	}
	return nil, faults
}

// follows reports whether a fault in field may come of not reading unread: it
// lies within that, or in the element or mapping that holds it.
func follows(field, unread string) bool {
	holder := unread[:max(strings.LastIndexByte(unread, '.'), 0)]
	return unread == "" || within(field, cmp.Or(holder, unread))
}

func within(field, parent string) bool {
	rest, found := strings.CutPrefix(field, parent)
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// Prepare checks spec and fills in its defaults. A [fault.List] says all that
// the user must mend; any other error came from the inputs or the context.
func Prepare(ctx context.Context, spec *job.Spec, in Inputs) (*Plan, error) {
	p := &planner{Plan: Plan{Spec: spec}, inputs: in}
	p.faults.Nest("", spec.Validate())
	if spec.Seed == nil {
		spec.Seed = new(int64(1))
	}
	if plan, ok := kinds[spec.Kind]; ok {
		p.readModel(ctx)
		p.run = plan(p, ctx)
	}
	if err := cmp.Or(ctx.Err(), p.outage, p.faults.Err()); err != nil {
		return nil, err
	}
	p.Bytes += p.Traits.Bytes
	return &p.Plan, nil
}

// planner gathers a plan and the faults that stand in its way. Space is nil if
// the parameters are at fault, and Traits is empty if the model is.
type planner struct {
	Plan
	inputs Inputs
	faults fault.List
	// outage is a failure to read an input that is not the user's doing.
	outage error
}

// ok records err's faults under field, and reports whether there were none.
func (p *planner) ok(field string, err error) bool {
	p.faults.Nest(field, err)
	return err == nil
}

// maxFormulaBytes keeps the check of a spec to about a second.
const maxFormulaBytes = 1 << 20

// readModel sets up the parameters and the model, where the spec has them.
func (p *planner) readModel(ctx context.Context) {
	spec := p.Spec
	if size := spec.Formulas().Bytes; size > maxFormulaBytes {
		p.faults.Add("", "the model and constraints have %d bytes of formulas, and the limit is %d", size, maxFormulaBytes)
		return
	}
	if spec.ParameterFile != nil && !p.ok("parameters", p.readParameterFile(ctx)) {
		return
	}
	if spec.Model != nil {
		model, parameters, constraints, err := models.Expand(spec.Model, spec.Parameters, spec.Constraints)
		if !p.ok("model", err) {
			return
		}
		spec.Model, spec.Parameters, spec.Constraints = model, parameters, constraints
	}
	if spec.Model == nil && len(spec.Parameters)+len(spec.Constraints) == 0 {
		return
	}
	s, err := space.New(spec.Parameters, spec.Constraints)
	if !p.ok("", err) || !p.ok("", s.Check(ctx)) {
		p.checkModelAlone(ctx)
		return
	}
	p.Space = s
	if spec.Model != nil {
		p.model, p.Traits, err = models.Compile(ctx, spec.Model, s, p.openTable)
		p.ok("model", err)
	}
}

// checkModelAlone lists the model's faults when the space has some too. A plain
// range stands in for each range that is at fault.
func (p *planner) checkModelAlone(ctx context.Context) {
	parameters := slices.Clone(p.Spec.Parameters)
	for i, given := range parameters {
		if _, err := space.New(parameters[i:i+1], nil); err != nil && given.Choices == nil {
			parameters[i] = space.Parameter{Name: given.Name, Min: new(0.0), Max: new(1.0)}
		}
	}
	if s, err := space.New(parameters, nil); err == nil && p.Spec.Model != nil && len(parameters) > 0 {
		_, _, err = models.Compile(ctx, p.Spec.Model, s, p.openTable)
		p.ok("model", err)
	}
}

// readParameterFile puts the file's parameters in the spec, in its place.
func (p *planner) readParameterFile(ctx context.Context) error {
	if len(p.Spec.Parameters) > 0 {
		return errors.New("give a list or a file, not both")
	}
	data, err := p.openTable(ctx, *p.Spec.ParameterFile)
	if err != nil {
		return err
	}
	p.Spec.ParameterFile = nil
	p.Spec.Parameters, err = space.FromSALib(data)
	return err
}

// needModel reports whether the spec has a sound model, which the kind requires.
func (p *planner) needModel() bool {
	if p.Spec.Model == nil {
		p.faults.Add("model", "is required, such as {builtin: sir}")
	}
	return p.Space != nil && len(p.Traits.Outputs) > 0
}

// table reads the table that a field names, or records why not and returns nil.
func (p *planner) table(ctx context.Context, field string, source table.Source, o table.Options) *table.Table {
	t, err := table.Open(ctx, p.openTable, source, o)
	if !p.ok(field, err) {
		return nil
	}
	return t
}

func (p *planner) openTable(ctx context.Context, source table.Source) ([]byte, error) {
	if source.CSV != "" {
		return []byte(source.CSV), nil
	}
	if p.inputs.Table == nil {
		return nil, fault.New("", "only a table written in the spec, as {csv: ...}, can be read here")
	}
	data, err := p.inputs.Table(ctx, source)
	return data, p.watch(err)
}

// earlier finds the job that a field names, or records why not and returns nil.
func (p *planner) earlier(ctx context.Context, field, id string) job.Files {
	if p.inputs.Job == nil {
		p.faults.Add(field, "no earlier job can be read here")
		return nil
	}
	files, err := p.inputs.Job(ctx, id)
	if !p.ok(field, p.watch(err)) {
		return nil
	}
	return func(name string) ([]byte, error) {
		data, err := files(name)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		return data, p.watch(err)
	}
}

// watch keeps an outage from being taken for a fault in the spec.
func (p *planner) watch(err error) error {
	if _, isFault := errors.AsType[fault.List](err); !isFault {
		p.outage = cmp.Or(p.outage, err)
	}
	return err
}
