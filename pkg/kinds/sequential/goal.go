package sequential

import (
	"context"
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/design"
	"github.com/gamut-sim/gamut/pkg/design/sequential"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
)

// Goal says what a sequential design is after. One field is given.
type Goal struct {
	Minimise string `json:"minimise,omitempty" doc:"The output whose least value is wanted."`
	Maximise string `json:"maximise,omitempty" doc:"The output whose greatest value is wanted."`
	Boundary string `json:"boundary,omitempty" doc:"A condition on one output, such as y > 3, whose edge is wanted."`
}

// Best is the run that serves the goal best: for a boundary, the nearest to it.
type Best struct {
	Parameters map[string]any     `json:"parameters"`
	Outputs    map[string]float64 `json:"outputs" doc:"What that run gave."`
	Mean       *job.Estimate      `json:"mean,omitempty" doc:"For a noisy output, its mean there by the emulator, which picked the run."`
}

var comparison = regexp.MustCompile(`^\s*(.+?)\s*([<>])=?\s*(\S+)\s*$`)

// parse also reports whether a boundary's condition holds below its threshold.
func (g *Goal) parse() (goal *sequential.Goal, below bool, err error) {
	switch parts := comparison.FindStringSubmatch(g.Boundary); {
	case len(slices.DeleteFunc([]string{g.Minimise, g.Maximise, g.Boundary}, func(s string) bool { return s == "" })) != 1:
		return nil, false, errors.New("give exactly one of minimise, maximise and boundary")
	case g.Minimise != "":
		return &sequential.Goal{Output: g.Minimise, Aim: sequential.Minimise}, false, nil
	case g.Maximise != "":
		return &sequential.Goal{Output: g.Maximise, Aim: sequential.Maximise}, false, nil
	case parts != nil:
		if threshold, err := strconv.ParseFloat(parts[3], 64); err == nil && numeric.Finite(threshold) {
			return &sequential.Goal{Output: parts[1], Aim: sequential.Boundary, Threshold: threshold}, parts[2] == "<", nil
		}
	}
	return nil, false, fault.New("boundary", "must compare one output with a number, as y > 3 does; make any formula an output of its own")
}

// readGoal checks the goal, once the outputs are settled.
func (p planner) readGoal(s *sequentialPlan) {
	spec := p.spec
	if spec.Batch < 0 || spec.Batch > 0 && spec.Goal == nil {
		p.Faults.Add("batch", "must be positive, and needs a goal; without one, give stages")
	}
	if spec.Goal == nil {
		return
	}
	goal, _, err := spec.Goal.parse()
	if !p.OK("goal", err) {
		return
	}
	if !slices.Contains(spec.Outputs, goal.Output) {
		p.Faults.Add("goal", "%q is not one of the outputs%s", goal.Output, fault.Suggest(goal.Output, spec.Outputs))
	}
	if spec.TargetError != 0 {
		p.Faults.Add("target_error", "is about the whole region, which a design with a goal does not try to learn")
	}
	if spec.Method != design.Auto {
		p.Faults.Add("method", "does not apply to a design with a goal")
	}
	s.Goal, s.Deterministic = goal, spec.Model != nil && spec.Data == nil && !p.Traits.External && !p.Traits.Stochastic
}

// boundaryProbes is how many points the share of a boundary's side is counted on.
const boundaryProbes = 1 << 16

// describeGoal adds what the design found out about its goal.
func (p planner) describeGoal(ctx context.Context, r *Result, s *sequentialPlan, chosen *sequential.Design) error {
	r.Goal = p.spec.Goal
	best, err := chosen.Best(ctx)
	if best == nil {
		return err
	}
	runs := chosen.Runs()
	r.Best = &Best{Parameters: p.Space.ByName(runs.Points.Row(best.Run)), Outputs: map[string]float64{}}
	for _, o := range runs.Outputs {
		if y := o.Values[best.Run]; !math.IsNaN(y) {
			r.Best.Outputs[o.Name] = y
		}
	}
	if best.Noisy {
		r.Best.Mean = &job.Estimate{Value: best.Mean, Lower: best.Lower, Upper: best.Upper}
	}
	if s.Goal.Aim != sequential.Boundary || r.Stopped == job.ByUser {
		return err
	}
	probes, rounding := chosen.Candidates, 0.0
	if s.set.Free {
		unit, err := p.Space.Sobol(ctx, boundaryProbes)
		if err != nil {
			return err
		}
		probes, rounding = p.Space.Points(unit), 2
	}
	share, least, most, err := chosen.Above(ctx, probes)
	if math.IsNaN(share) {
		return err
	}
	if _, below, _ := r.Goal.parse(); below {
		share, least, most = 1-share, 1-most, 1-least
	}
	// Counting on points adds an error, which is no more than that of random ones.
	margin := rounding * math.Sqrt((share*(1-share)+2.0/boundaryProbes)/boundaryProbes)
	r.Share = &job.Estimate{Value: share, Lower: max(least-margin, 0), Upper: min(most+margin, 1)}
	return err
}
