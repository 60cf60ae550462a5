package sequential

import (
	"fmt"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/chart"
	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/pkg/design/sequential"
	"github.com/gamut-sim/gamut/pkg/job"
)

// purpose says what a goal spends the runs on. It is empty without one.
func (r *Result) purpose() string {
	if r.Goal == nil {
		return ""
	}
	switch goal, _, _ := r.Goal.parse(); goal.Aim {
	case sequential.Minimise:
		return "find the least " + goal.Output
	case sequential.Maximise:
		return "find the greatest " + goal.Output
	default:
		return "find where " + r.Goal.Boundary
	}
}

func summariseGoal(p *report.Prose, r *Result) {
	goal, _, err := r.Goal.parse()
	if err != nil || r.Best == nil {
		return
	}
	var where []string
	for _, name := range r.Inputs {
		value := r.Best.Parameters[name]
		if x, ok := value.(float64); ok {
			value = report.Rounded(x, 5)
		}
		where = append(where, fmt.Sprint(name, " = ", value))
	}
	extreme := map[sequential.Aim]string{sequential.Minimise: "least", sequential.Maximise: "greatest"}[goal.Aim]
	switch mean := r.Best.Mean; {
	case r.Share != nil:
		p.Say("By the emulator, %s holds in %s of the region: surely in %s, and perhaps in %s.",
			r.Goal.Boundary, report.Percent(r.Share.Value), report.Percent(r.Share.Lower), report.Percent(r.Share.Upper))
		p.Say("A separate part that no run came near may be missing from that.")
	case goal.Aim == sequential.Boundary:
	case mean != nil:
		p.Say("%s is noisy. Among the runs, its mean is %s at %s: %s by the emulator (95%% interval %s to %s).",
			goal.Output, extreme, report.List(where), report.Rounded(mean.Value, 4), report.Rounded(mean.Lower, 4), report.Rounded(mean.Upper, 4))
	default:
		p.Say("The %s %s of any run is %s, at %s. A better optimum may lie where no run came near.",
			extreme, goal.Output, report.Rounded(r.Best.Outputs[goal.Output], 6), report.List(where))
	}
}

func goalSection(r *Result) report.Section {
	s := report.Section{Title: "Towards the goal"}
	s.Show("goal", func(data *report.Source) *report.Figure {
		goal, _, _ := r.Goal.parse()
		values := data.Sheet(job.RunsFile).Numbers(goal.Output)
		x := report.Counting(len(values) + 1)[1:]
		line := chart.Line{X: x, Colour: chart.Vermilion}
		key := chart.Key{Label: "best so far", Colour: chart.Vermilion, Shape: chart.Solid}
		best := math.NaN()
		for _, y := range values {
			if math.IsNaN(best) || goal.Loss(y, 0) < goal.Loss(best, 0) {
				best = y
			}
			line.Y = append(line.Y, best)
		}
		if goal.Aim == sequential.Boundary {
			key.Label, line.Y = "threshold", slices.Repeat([]float64{goal.Threshold}, len(x))
		}
		f := &report.Figure{Title: goal.Output + ", run by run", Aspect: 0.42, Legend: []chart.Key{key}}
		f.Panels = []chart.Panel{{
			X: chart.Axis{Label: "run", Whole: true}.Over(x).Padded(), Y: report.FittedAxis(goal.Output, values, line.Y).Padded(),
			Layers: []chart.Layer{line, chart.Marks{X: x, Y: values, Key: chart.Key{Colour: chart.Blue}, Radius: 2}},
		}}
		f.Caption.Say("Each dot is a run, in the order of %s.", job.RunsFile)
		return f
	})
	return s
}
