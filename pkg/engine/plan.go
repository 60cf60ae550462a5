package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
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
