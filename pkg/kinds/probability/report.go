package probability

import (
	"fmt"
	"slices"

	"github.com/gamut-sim/gamut/internal/chart"
	"github.com/gamut-sim/gamut/internal/report"
)

func outline(r *Result) report.Outline {
	value, interval := report.Chance(r.Probability)
	o := report.Outline{Title: "How likely it is", Summary: summarise(r)}
	if r.Probability.Value > 0 {
		o.Headlines = []report.Fact{{Label: "probability", Value: value}}
	}
	o.Headlines = append(o.Headlines, report.Fact{Label: "95% interval", Value: interval}, report.Fact{Label: "runs", Value: report.Whole(r.Runs)})
	if len(r.Regions) > 0 {
		s, list := report.Section{Title: "What brings it about"}, report.Table{Head: []string{"Region", "Probability", "Description"}}
		for i, region := range r.Regions {
			list.Rows = append(list.Rows, []string{fmt.Sprint(i + 1), withInterval(region.Probability), describe(region)})
		}
		s.Text.Say("A parameter lies within its range in nine of ten of a region's draws.")
		s.List(list)
		s.Show("regions", func(data *report.Source) *report.Figure { return regionsFigure(data, r.Regions) })
		o.Sections = append(o.Sections, s)
	}
	if r.FailedRuns > 0 {
		o.Sections = append(o.Sections, report.FailuresSection(r.Failures))
	}
	return o
}

func regionsFigure(data *report.Source, regions []Region) *report.Figure {
	const mostShown = 3
	f := &report.Figure{Title: "The parameters that bring it about"}
	given, axes := data.Sheet(DrawsFile), report.ParameterAxes(data.Spec().Parameters)
	var groups []int
	for _, region := range given.Numbers(RegionColumn) {
		groups = append(groups, int(region))
	}
	var shown []report.Variable
	for _, axis := range report.Leading(axes, mostShown, func(a chart.Axis) float64 { return prominence(a.Label, regions) }) {
		v := given.Variable(axis)
		if axis.Names == nil { // a rare event may lie beyond the prior's usual range
			v.Axis = axis.Over(append([]float64{axis.Min, axis.Max}, v.Values...))
		}
		shown = append(shown, v)
		f.Panels = append(f.Panels, report.Histogram(v, groups, report.BinsFor(v.Axis, len(groups))))
	}
	for _, pair := range report.PairsOf(shown) {
		panel := report.Scatter(pair[0], pair[1], groups, false)
		panel.Layers = append(panel.Layers, report.Badges(pair[0], pair[1], groups)...)
		f.Panels = append(f.Panels, panel)
	}
	f.Arrange(3)
	f.Caption.Say("Draws from the prior given the event, coloured by region, for the parameters that say most about it.")
	return f
}

// prominence is greatest for a parameter that leads some region's description.
func prominence(name string, regions []Region) (score float64) {
	for _, region := range regions {
		if at := slices.IndexFunc(region.Parameters, func(r Range) bool { return r.Name == name }); at >= 0 {
			score = max(score, 1/float64(1+at))
		}
	}
	return score
}
