package sequential

import (
	"slices"

	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/pkg/job"
	plain "github.com/gamut-sim/gamut/pkg/kinds/design"
	"github.com/gamut-sim/gamut/pkg/kinds/emulate"
)

func outline(r *Result) report.Outline {
	o := plain.View{DesignResult: &r.DesignResult, Sequential: true, Purpose: r.purpose(), Importance: r.importance}.Outline()
	if r.Goal == nil {
		o.Summary.Say("They lie where the runs before them left the outputs least certain.")
	} else if o.Summary.Say("They lie where the runs before them promised most for the goal."); r.Best != nil {
		summariseGoal(&o.Summary, r)
		o.Sections = slices.Insert(o.Sections, 0, goalSection(r))
	}
	if r.Stopped == job.Converged {
		o.Summary.Say("The design stopped early, as its emulator met the target error.")
	}
	if r.Goal == nil {
		emulate.Summarise(&o.Summary, r.Outputs)
		o.Headlines = append(o.Headlines, emulate.Headlines(r.Outputs)...)
		o.Sections = append(o.Sections, emulate.Sections(r.Outputs)...)
	} else if len(r.Outputs) > 0 {
		o.Summary.Say("The emulator is tested only where the runs are, and they crowd round the goal. Elsewhere its errors may be far greater than it states. To predict everywhere, or to learn which inputs matter, run a design without a goal.")
	}
	o.Summary.FailedRuns(r.FailedRuns, r.Runs, r.Failures)
	if r.FailedRuns > 0 {
		o.Sections = append(o.Sections, report.FailuresSection(r.Failures))
	}
	return o
}

// importance is the most that an input matters to any output, where that is known.
func (r *Result) importance(name string) (most float64) {
	for _, o := range r.Outputs {
		for _, input := range o.Inputs {
			if input.Name == name {
				most = max(most, emulate.Importance(input))
			}
		}
	}
	return most
}
