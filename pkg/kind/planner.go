package kind

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	deepcopy "github.com/tiendc/go-deepcopy"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
)

// MaxRuns keeps every run's seed distinct.
const MaxRuns = 1 << 31

// maxName is the most characters in the name of a job.
const maxName = 200

// Plan is what is known of a job before it runs.
type Plan struct {
	// Spec has its defaults filled in, and Common is its shared part.
	Spec Spec
	*Common
	// Derived lists the fields whose defaults followed from the budget.
	Derived []string

	// Space is nil if the job has no parameters.
	Space *space.Space
	// Simulator is the model, unless there is none or it is external.
	Simulator sim.Simulator
	// Emulator is set if the model is one.
	Emulator *job.EmulatorUse
	// Traits describes the model, if there is one.
	Traits sim.Traits

	// Runs is the most runs of the model that the job makes. If the budget
	// leaves out those for the report, LearningRuns is the rest.
	Runs, LearningRuns int
	// Samples is how many draws the result holds.
	Samples int
	// Rows is how many rows of parameters its files hold, if that is not Runs.
	Rows int
	// Bytes estimates the most memory that the job uses. A kind leaves out the
	// model's own, and that of tables, names and labels.
	Bytes int64
	// Lengthy is set if it may take long whatever its size.
	Lengthy bool

	Work Runner
}

// Planner gathers a plan and the faults that stand in its way. Space is nil if
// the parameters are at fault, and Traits is empty if the model is.
type Planner struct {
	Plan
	Inputs Inputs
	Kinds  Registry
	Faults fault.List
	// outage is a failure to read an input that is not the user's doing.
	outage error
	// tables counts the bytes of those that were read.
	tables int64
}

// Plan checks a spec, and leaves it as it is: the plan has a copy with the
// defaults filled in. A [fault.List] says all that the user must mend; any other
// error came from the inputs or the context.
func (r Registry) Plan(ctx context.Context, given Spec, in Inputs) (*Plan, error) {
	p, k := &Planner{Inputs: in, Kinds: r}, r.Of(given)
	if !fault.OneOf(&p.Faults, "kind", given.Shared().Kind, r.Names()...) {
		return nil, p.Faults
	} else if k == nil || k.Name != given.Shared().Kind {
		return nil, fmt.Errorf("a %T is no spec of kind %s", given, given.Shared().Kind)
	}
	p.Spec = k.NewSpec()
	if err := deepcopy.Copy(p.Spec, given); err != nil {
		return nil, err
	}
	p.Common = p.Spec.Shared()
	p.Seed = cmp.Or(p.Seed, new(int64(1)))
	if utf8.RuneCountInString(p.Name) > maxName || strings.ContainsFunc(p.Name, unicode.IsControl) {
		p.Faults.Add("name", "must be one line of up to %d characters", maxName)
	}
	if p.Budget.Runs < 0 {
		p.Faults.Add("budget.runs", "must be positive")
	}
	if p.Budget.Seconds < 0 {
		p.Faults.Add("budget.seconds", "must be positive")
	}
	p.ReadModel(ctx)
	p.Work = k.Plan(ctx, p)
	if err := cmp.Or(ctx.Err(), p.outage, p.Faults.Err()); err != nil {
		return nil, err
	}
	p.Bytes += p.Traits.Bytes + p.textBytes() + p.tables
	return &p.Plan, nil
}

// OK records err's faults under field, and reports whether there were none.
func (p *Planner) OK(field string, err error) bool {
	p.Faults.Nest(field, err)
	return err == nil
}

// Replicates checks a spec's replicates, and returns them or their default.
func (p *Planner) Replicates(given int) int {
	if given < 0 {
		p.Faults.Add("replicates", "must be positive")
	}
	return max(given, 1)
}
