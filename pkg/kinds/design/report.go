package design

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/gamut-sim/gamut/internal/chart"
	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/pkg/design"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/job"
)

// View is the result of a design, to be reported.
type View struct {
	*job.DesignResult
	// Sequential is set if the kept points are earlier runs.
	Sequential bool
	// Purpose completes "Chose the points to", unless they are for learning everywhere.
	Purpose string
	// Importance, if not nil, says which inputs are most worth a picture.
	Importance func(input string) float64

	kernel  *gp.KernelSpec
	scaling *gp.Scaling
}

func outline(r *job.DesignResult) report.Outline {
	o := View{DesignResult: r}.Outline()
	o.Headlines = append(o.Headlines, scoreHeadlines(r)...)
	summariseScore(&o.Summary, r)
	return o
}

// Outline returns what the report of any design holds.
func (d View) Outline() report.Outline {
	// A result with no kernel or scaling is drawn without them.
	_, _ = json.Unmarshal(d.Kernel, &d.kernel), json.Unmarshal(d.Scaling, &d.scaling)
	o := report.Outline{Title: "Where to run or measure next", Headlines: []report.Fact{{Label: "points chosen", Value: report.Whole(d.Size)}}, Settings: d.settings()}
	summariseChoice(&o.Summary, d.DesignResult, d.Purpose)
	if d.Size > 0 {
		o.Sections = append(o.Sections, d.pointsSection())
	}
	if len(d.Stages) > 1 {
		o.Headlines = append(o.Headlines, report.Fact{Label: "stages", Value: report.Whole(len(d.Stages))})
		o.Sections = append(o.Sections, d.stagesSection())
	}
	if len(d.History) > 1 && d.Method != string(design.Greedy) {
		o.Sections = append(o.Sections, d.searchSection())
	}
	return o
}

func scoreHeadlines(d *job.DesignResult) []report.Fact {
	measure, value := scoreOf(d)
	facts := []report.Fact{{Label: measure, Value: report.Rounded(value, 5)}, {Label: "below the best, at most", Value: report.Optional(d.Gap, report.Number)}}
	if !design.Criterion(d.Criterion).Bounded() {
		facts = nil
	} else if d.Proved {
		facts[1] = report.Fact{Label: "to be the best", Value: "Proved"}
	}
	if v := d.Variance; v != nil && v.PriorMean > 0 && !d.KernelUnknown {
		facts = append(facts, report.Fact{Label: "of the variance remains", Value: report.Percent(v.Mean / v.PriorMean)})
	}
	return facts
}

func (d View) settings() []report.Fact {
	inNats := func(x float64) string { return report.Nats(x) + " nats" }
	facts := []report.Fact{{Label: "Method", Value: d.Method}, {Label: "Criterion", Value: d.Criterion}}
	if k := d.kernel; k != nil {
		var theta []string
		for _, x := range k.Theta {
			theta = append(theta, report.Number(x))
		}
		label := "Kernel"
		if d.KernelUnknown {
			label = "Reference kernel"
		}
		facts = append(facts, report.Fact{Label: label, Value: k.Type}, report.Fact{Label: "Theta", Value: report.List(theta)}, report.Fact{Label: "Nugget", Value: report.Optional(k.Nugget, report.Number)}, report.Fact{Label: "Trend", Value: k.Trend})
	}
	if d.scaling != nil {
		facts = append(facts, report.Fact{Label: "Scaling of the inputs", Value: d.scaling.Method})
	}
	return append(facts,
		report.Fact{Label: "Derivatives by", Value: report.List(d.Derivatives)},
		report.Fact{Label: "Entropy", Value: inNats(d.Entropy)},
		report.Fact{Label: "Entropy of the values", Value: report.Optional(d.ValuesEntropy, inNats)},
		report.Fact{Label: "Entropy of the derivatives, given the values", Value: report.Optional(d.DerivativesEntropy, inNats)},
		report.Fact{Label: "Entropy of the kept points", Value: report.Optional(d.KeptEntropy, inNats)},
		report.Fact{Label: "Least distance between points, scaled", Value: report.Optional(d.LeastDistance, report.Number)})
}

func (d View) pointsSection() report.Section {
	const listed = 20
	s := report.Section{Title: "The points"}
	if d.Variance != nil {
		s.Text.Say("Observing a point makes the output more certain there and at points like it. The variance that remains is %s on average and %s at worst, down from an average of %s.",
			report.Number(d.Variance.Mean), report.Number(d.Variance.Max), report.Number(d.Variance.PriorMean))
	}
	if d.KernelUnknown {
		s.Text.Say("The variances and entropies in this report are those of a reference kernel, as the spec names none. They show where points are sparse, and do not forecast an emulator's error.")
	}
	s.Show("design", d.pointsFigure)
	s.Tables = append(s.Tables, func(data *report.Source) report.Table { return data.Sheet(job.DesignFile).Opening(listed) })
	return s
}

func (d View) stagesSection() report.Section {
	const listed = 50
	s, l := report.Section{Title: "Stage by stage"}, report.Table{Head: []string{"Stage", "Points", "Entropy (nats)", "Proved the best"}}
	s.Text.Say("A stage's entropy is what its observations add to all those before them. It usually falls from stage to stage, as less is left to learn.")
	validated := len(d.validatedStages()) > 0
	if validated {
		l.Head[3] = "Error after it"
	}
	for i, stage := range report.First(d.Stages, listed) {
		last := "no"
		if validated {
			last = report.Optional(stage.Error, report.Percent)
		} else if stage.Proved {
			last = "yes"
		}
		l.Rows = append(l.Rows, []string{strconv.Itoa(i + 1), report.Whole(stage.Size), report.Nats(stage.Entropy), last})
	}
	if len(d.Stages) > listed {
		l.Note = "result.json has all " + report.Count(len(d.Stages), "stage") + "."
	}
	s.Show("stages", d.stagesFigure)
	s.List(l)
	return s
}

// validatedStages returns the positions of the stages that have an error.
func (d View) validatedStages() []float64 {
	return report.Pick(report.Counting(len(d.Stages)), func(i int) bool { return d.Stages[i].Error != nil })
}

func (d View) stagesFigure(data *report.Source) *report.Figure {
	f := &report.Figure{Title: "What each stage of the design added"}
	bars := chart.Bars{Edges: []float64{0.5}, Colour: chart.Blue, Apart: true}
	for i, stage := range d.Stages {
		bars.Edges, bars.High = append(bars.Edges, float64(i)+1.5), append(bars.High, stage.Entropy/float64(max(stage.Size, 1)))
	}
	x := chart.Axis{Label: "stage", Whole: true}.Over(bars.Edges)
	f.Panels = []chart.Panel{{X: x, Y: chart.Axis{Label: "entropy per point (nats)"}.Over(bars.High, []float64{0}), Layers: []chart.Layer{bars}}}
	f.Caption.Say("The entropy of each stage's observations given those before, over its number of points. It depends on the units, so it may be below zero.")

	var stages, errors []float64
	for _, i := range d.validatedStages() {
		stages, errors = append(stages, i+1), append(errors, 100**d.Stages[int(i)].Error)
	}
	if len(errors) > 0 {
		layers := report.Trace(stages, errors, chart.Vermilion)
		var spec struct {
			Target float64 `json:"target_error"`
		}
		data.Decode(job.SpecFile, &spec)
		if target := 100 * spec.Target; target > 0 {
			layers, errors = append(layers, report.Level(x.Min, x.Max, target)), append(slices.Clip(errors), target)
			f.Legend = []chart.Key{report.DashedKey("target error")}
		}
		f.Panels = append(f.Panels, chart.Panel{X: x, Y: chart.Axis{Label: "error, %", Scale: chart.Log{}}.Over(errors).Padded(), Layers: layers})
		f.Caption.Say("The error is the emulator's on runs left out of its fit, over the standard deviation of the output; of several outputs, it is the largest.")
	}
	f.Arrange(2)
	return f
}

func (d View) bounded() bool {
	return slices.ContainsFunc(d.History, func(m job.DesignMark) bool { return m.UpperBound != nil })
}

func (d View) searchSection() report.Section {
	s := report.Section{Title: "How the search went"}
	s.Text.Say("The search keeps the best design that it has found so far.")
	if d.bounded() {
		s.Text.Say("No design can score above the upper bound, so where the two lines meet, the best is proved.")
	}
	s.Show("search", d.searchFigure)
	return s
}

func (d View) searchFigure(*report.Source) *report.Figure {
	measure, _ := scoreOf(d.DesignResult)
	f := &report.Figure{Title: "The best " + measure + " so far, and its upper bound", Aspect: 0.42}
	var steps, best, bound []float64
	for _, mark := range d.History {
		steps, best, bound = append(steps, float64(mark.Step)), append(best, mark.Best), append(bound, report.OrNaN(mark.UpperBound))
	}
	// Each mark holds until the next, and the last is a point.
	edges := append(slices.Clip(steps), steps[len(steps)-1])
	x, low := report.Stairs(edges, best)
	_, high := report.Stairs(edges, bound)
	end := chart.Marks{X: x[len(x)-1:], Y: low[len(low)-1:], Key: chart.Key{Colour: chart.Blue}}
	gap := chart.Key{Label: "gap", Colour: chart.Faded(chart.Grey, 0.16), Shape: chart.Patch}
	axis := chart.Axis{Label: "steps of the search", Whole: true}
	if steps[0] > 0 && slices.Max(steps) > 50*steps[0] {
		axis.Scale = chart.Log{}
	}
	f.Panels = []chart.Panel{{X: axis.Over(steps), Y: chart.Axis{Label: measure}.Over(best, bound).Padded(), Layers: []chart.Layer{
		chart.Band{X: x, Low: low, High: high, Colour: gap.Colour},
		chart.Line{X: x, Y: high, Colour: chart.Vermilion}, chart.Line{X: x, Y: low, Colour: chart.Blue}, end,
	}}}
	f.Legend = []chart.Key{{Label: "best design so far", Colour: chart.Blue, Shape: chart.Solid}}
	if d.bounded() {
		f.Legend = append(f.Legend, chart.Key{Label: "upper bound", Colour: chart.Vermilion, Shape: chart.Solid}, gap)
	}
	f.Caption.Say("The %s as the search went on. Higher is better.", measure)
	return f
}
