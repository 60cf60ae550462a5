package report

import (
	"slices"
	"strconv"

	"github.com/gamut-sim/gamut/internal/chart"
	"github.com/gamut-sim/gamut/pkg/design"
	"github.com/gamut-sim/gamut/pkg/job"
)

// A placement is the result of a design job, to be reported.
type placement struct{ *job.DesignResult }

func (d placement) outline() outline {
	o := outline{title: "Where to run or measure next", headlines: d.headlines(), settings: d.settings()}
	if d.Size > 0 {
		o.sections = append(o.sections, d.pointsSection())
	}
	if len(d.Stages) > 1 {
		o.sections = append(o.sections, d.stagesSection())
	}
	if len(d.History) > 1 && d.Method != design.Greedy {
		o.sections = append(o.sections, d.searchSection())
	}
	o.sections = append(o.sections, emulatorSections(d.Outputs)...)
	if d.FailedRuns > 0 {
		o.sections = append(o.sections, failuresSection(d.Failures))
	}
	return o
}

func (d placement) headlines() []fact {
	facts := []fact{{"points chosen", whole(d.Size)}}
	if len(d.Stages) > 1 {
		facts = append(facts, fact{"stages", whole(len(d.Stages))})
	}
	if isSequential(d.DesignResult) {
		return append(facts, emulatorHeadlines(d.Outputs)...)
	}
	measure, value := scoreOf(d.DesignResult)
	facts = append(facts, fact{measure, rounded(value, 5)})
	if d.Proved {
		facts = append(facts, fact{"to be the best", "Proved"})
	} else {
		facts = append(facts, fact{"below the best, at most", optional(d.Gap, number)})
	}
	if v := d.Variance; v != nil && v.PriorMean > 0 {
		facts = append(facts, fact{"of the variance remains", percent(v.Mean / v.PriorMean)})
	}
	return facts
}

func (d placement) settings() []fact {
	inNats := func(x float64) string { return nats(x) + " nats" }
	facts := []fact{{"Method", string(d.Method)}, {"Criterion", string(d.Criterion)}}
	if k := d.Kernel; k != nil {
		var theta []string
		for _, x := range k.Theta {
			theta = append(theta, number(x))
		}
		facts = append(facts, fact{"Kernel", k.Type}, fact{"Theta", list(theta)}, fact{"Nugget", optional(k.Nugget, number)}, fact{"Trend", k.Trend})
	}
	if d.Scaling != nil {
		facts = append(facts, fact{"Scaling of the inputs", d.Scaling.Method})
	}
	return append(facts,
		fact{"Derivatives by", list(d.Derivatives)},
		fact{"Entropy", inNats(d.Entropy)},
		fact{"Entropy of the values", optional(d.ValuesEntropy, inNats)},
		fact{"Entropy of the derivatives, given the values", optional(d.DerivativesEntropy, inNats)},
		fact{"Entropy of the kept points", optional(d.KeptEntropy, inNats)},
		fact{"Least distance between points, scaled", optional(d.LeastDistance, number)})
}

func (d placement) pointsSection() section {
	const listed = 20
	s := section{title: "The points"}
	if d.Variance != nil {
		s.text.say("Observing a point makes the output more certain there and at points like it. The variance that remains is %s on average and %s at worst, down from an average of %s.",
			number(d.Variance.Mean), number(d.Variance.Max), number(d.Variance.PriorMean))
	}
	s.show("design", d.pointsFigure)
	s.tables = append(s.tables, func(data *source) listing { return data.sheet(job.DesignFile).opening(listed) })
	return s
}

func (d placement) stagesSection() section {
	const listed = 50
	s, l := section{title: "Stage by stage"}, listing{Head: []string{"Stage", "Points", "Entropy (nats)", "Proved the best"}}
	s.text.say("A stage's entropy is what its observations add to all those before them. It usually falls from stage to stage, as less is left to learn.")
	validated := len(d.validatedStages()) > 0
	if validated {
		l.Head[3] = "Error after it"
	}
	for i, stage := range first(d.Stages, listed) {
		last := "no"
		if validated {
			last = optional(stage.Error, percent)
		} else if stage.Proved {
			last = "yes"
		}
		l.Rows = append(l.Rows, []string{strconv.Itoa(i + 1), whole(stage.Size), nats(stage.Entropy), last})
	}
	if len(d.Stages) > listed {
		l.Note = "result.json has all " + count(len(d.Stages), "stage") + "."
	}
	s.show("stages", d.stagesFigure)
	s.list(l)
	return s
}

// validatedStages returns the positions of the stages that have an error.
func (d placement) validatedStages() []float64 {
	return pick(counting(len(d.Stages)), func(i int) bool { return d.Stages[i].Error != nil })
}

func (d placement) stagesFigure(data *source) *figure {
	f := &figure{Figure: chart.Figure{Title: "What each stage of the design added"}}
	bars := chart.Bars{Edges: []float64{0.5}, Colour: chart.Blue, Apart: true}
	for i, stage := range d.Stages {
		bars.Edges, bars.High = append(bars.Edges, float64(i)+1.5), append(bars.High, stage.Entropy/float64(max(stage.Size, 1)))
	}
	x := chart.Axis{Label: "stage", Whole: true}.Over(bars.Edges)
	f.Panels = []chart.Panel{{X: x, Y: chart.Axis{Label: "entropy per point (nats)"}.Over(bars.High, []float64{0}), Layers: []chart.Layer{bars}}}
	f.caption.say("The entropy of each stage's observations given those before, over its number of points. It depends on the units, so it may be below zero.")

	var stages, errors []float64
	for _, i := range d.validatedStages() {
		stages, errors = append(stages, i+1), append(errors, 100**d.Stages[int(i)].Error)
	}
	if len(errors) > 0 {
		layers := trace(stages, errors, chart.Vermilion)
		if target := 100 * data.spec().TargetError; target > 0 {
			layers, errors = append(layers, level(x.Min, x.Max, target)), append(slices.Clip(errors), target)
			f.Legend = []chart.Key{dashedKey("target error")}
		}
		f.Panels = append(f.Panels, chart.Panel{X: x, Y: chart.Axis{Label: "error, %", Scale: chart.Log{}}.Over(errors).Padded(), Layers: layers})
		f.caption.say("The error is the emulator's on runs left out of its fit, over the standard deviation of the output; of several outputs, it is the largest.")
	}
	f.arrange(2)
	return f
}

func (d placement) bounded() bool {
	return slices.ContainsFunc(d.History, func(m job.DesignMark) bool { return m.UpperBound != nil })
}

func (d placement) searchSection() section {
	s := section{title: "How the search went"}
	s.text.say("The search keeps the best design that it has found so far.")
	if d.bounded() {
		s.text.say("No design can score above the upper bound, so where the two lines meet, the best is proved.")
	}
	s.show("search", d.searchFigure)
	return s
}

func (d placement) searchFigure(*source) *figure {
	measure, _ := scoreOf(d.DesignResult)
	f := &figure{Figure: chart.Figure{Title: "The best " + measure + " so far, and its upper bound", Aspect: 0.42}}
	var steps, best, bound []float64
	for _, mark := range d.History {
		steps, best, bound = append(steps, float64(mark.Step)), append(best, mark.Best), append(bound, orNaN(mark.UpperBound))
	}
	// Each mark holds until the next, and the last is a point.
	edges := append(slices.Clip(steps), steps[len(steps)-1])
	x, low := stairs(edges, best)
	_, high := stairs(edges, bound)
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
	f.caption.say("The %s as the search went on. Higher is better.", measure)
	return f
}
