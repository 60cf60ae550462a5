package simulate

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/chart"
	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/runs"
	"github.com/gamut-sim/gamut/pkg/table"
)

// A simulation is the result of a simulate job, to be reported.
type simulation struct{ *Result }

// outputs gathers the columns of each series under its name.
func (s simulation) outputs() (outputs []runs.OutputColumns) {
	for _, column := range s.Outputs {
		name := table.SeriesOf(column)
		if len(outputs) == 0 || outputs[len(outputs)-1].Name != name {
			outputs = append(outputs, runs.OutputColumns{Name: name})
		}
		last := &outputs[len(outputs)-1]
		last.Columns = append(last.Columns, column)
	}
	return outputs
}

func outline(r *Result) report.Outline {
	s := simulation{r}
	o := report.Outline{
		Title:     "What the model gave",
		Headlines: []report.Fact{{Label: "points", Value: report.Whole(s.Points)}, {Label: "runs at each", Value: report.Whole(s.Replicates)}, {Label: "runs failed", Value: report.Whole(s.FailedRuns)}},
		Settings:  []report.Fact{{Label: "Runs", Value: report.Whole(s.Runs)}, {Label: "Parameters", Value: report.List(s.Parameters)}},
	}
	s.summarise(&o.Summary)
	all := s.outputs()
	singles := report.Pick(all, func(i int) bool { return len(all[i].Columns) == 1 })
	series := report.Pick(all, func(i int) bool { return len(all[i].Columns) > 1 })
	shown := report.Section{Title: "The outputs"}
	if len(singles) > 0 {
		shown.Show("outputs", func(data *report.Source) *report.Figure { return s.outputsFigure(data, singles) })
		shown.Tables = append(shown.Tables, func(data *report.Source) report.Table { return spreadListing(data, singles) })
	}
	if len(series) > 0 {
		shown.Show("curves", func(data *report.Source) *report.Figure { return s.curvesFigure(data, series) })
	}
	if o.Sections = append([]report.Section{shown, report.RunsSection()}, s.replicateSections()...); s.FailedRuns > 0 {
		o.Sections = append(o.Sections, report.FailuresSection(s.Failures))
	}
	return o
}

// spreadListing gives the least, the median and the greatest of each output, over
// all the points.
func spreadListing(data *report.Source, outputs []runs.OutputColumns) report.Table {
	const most, digits = 30, 4
	l, runs := report.Table{Head: []string{"Output", "Least", "Median", "Greatest"}}, data.Sheet(job.RunsFile).Unsampled()
	for _, o := range report.First(outputs, most) {
		if values := report.WithoutNaN(runs.Output(o.Columns[0])); len(values) > 0 && data.Choices(o.Name) == nil {
			l.Rows = append(l.Rows, []string{o.Name, report.Rounded(slices.Min(values), digits), report.Rounded(report.Median(values), digits), report.Rounded(slices.Max(values), digits)})
		}
	}
	var note report.Prose
	if runs.Sampled(&note, "point"); len(outputs) > most {
		note.Say("%s has all %s.", job.RunsFile, report.Count(len(outputs), "output"))
	}
	l.Note = strings.Join(note, " ")
	return l
}

// interval returns the 95% bounds of a mean, which without replicates are itself.
func (s simulation) interval(runs *report.Sheet, column string) (mean, low, high []float64) {
	const deviations = 1.96
	mean = runs.Output(column)
	low, high = slices.Clone(mean), slices.Clone(mean)
	if s.Replicates > 1 {
		se := runs.Numbers(column + table.ErrorSuffix)
		floats.AddScaled(low, -deviations, se)
		floats.AddScaled(high, deviations, se)
	}
	return mean, low, high
}

// varied returns the parameters that differ between the points, or else the
// points' numbers.
func varied(data *report.Source) (variables []report.Variable) {
	runs := data.Sheet(job.RunsFile)
	for _, axis := range report.ParameterAxes(data.Spec().Parameters) {
		if v := runs.Variable(axis); v.Varies() {
			if axis.Names == nil {
				v.Axis = report.Roomy(axis.Over(v.Values).Fitted(v.Values))
			}
			variables = append(variables, v)
		}
	}
	if len(variables) > 0 {
		return variables
	}
	numbers := report.Counting(runs.Len() + 1)[1:]
	return []report.Variable{{Axis: report.Roomy(chart.Axis{Label: "point", Whole: true, Min: 1, Max: float64(max(runs.Len(), 1))}), Values: numbers}}
}

func (s simulation) outputsFigure(data *report.Source, outputs []runs.OutputColumns) *report.Figure {
	const mostParameters, mostWhiskers = 4, 200
	f := &report.Figure{Title: "Each output against each parameter"}
	runs, all := data.Sheet(job.RunsFile), varied(data)
	shown := report.First(outputs, max(12/len(all), 4))
	var quartiles [][]int
	for _, o := range shown {
		quartiles = append(quartiles, quartilesOf(runs.Output(o.Columns[0])))
	}
	parameters := report.Leading(all, mostParameters, func(v report.Variable) (score float64) {
		for _, groups := range quartiles {
			score = max(score, v.Dependence(groups))
		}
		return score
	})
	for _, o := range shown {
		mean, low, high := s.interval(runs, o.Columns[0])
		y := report.OutputAxis(data, o, o.Name, mean, low, high).Fitted(mean)
		for _, v := range parameters {
			x, panel := v.Values, chart.Panel{X: v.Axis, Y: y}
			if runs.Len() > mostWhiskers {
				x = v.Jittered(report.SteadyRandom().Float64)
			} else {
				panel.Layers = []chart.Layer{chart.Whiskers{X: x, Low: low, High: high, Colour: chart.Faded(chart.Blue, 0.6)}}
			}
			panel.Layers = append(panel.Layers, chart.Cloud{X: x, Y: mean, Colour: chart.Blue})
			f.Panels = append(f.Panels, panel)
		}
	}
	if f.Arrange(3); len(parameters) > 1 {
		f.Columns = len(parameters)
	}
	if s.Replicates > 1 && runs.Len() <= mostWhiskers {
		f.Caption.Say("Each dot is one point's mean output, with 1.96 standard errors each way.")
	} else {
		f.Caption.Say("Each dot is one point's output.")
	}
	if len(shown) < len(outputs) || len(parameters) < len(all) {
		f.Caption.Say("These are %d of the %s, against the %d of the %s that bear on them most.", len(shown), report.Count(len(outputs), "output"), len(parameters), report.Count(len(all), "parameter"))
	}
	runs.Sampled(&f.Caption, "point")
	return f
}

// quartilesOf returns the quarter of the values in which each lies.
func quartilesOf(values []float64) []int {
	sorted, groups := slices.Sorted(slices.Values(values)), make([]int, len(values))
	for i, x := range values {
		rank, _ := slices.BinarySearch(sorted, x)
		groups[i] = 4 * rank / len(values)
	}
	return groups
}

func (s simulation) curvesFigure(data *report.Source, series []runs.OutputColumns) *report.Figure {
	const most, mostColoured = 6, 8
	f := &report.Figure{Title: "The curves of the runs"}
	runs := data.Sheet(job.RunsFile)
	fewest := math.MaxInt
	for _, o := range report.First(series, most) {
		curves := report.First(runs.Curves(o.Columns), report.CurvesFor(len(o.Columns)))
		along := report.SeriesAxis(data, o.Name, len(o.Columns))
		panel := chart.Panel{X: along.Axis, Y: report.OutputAxis(data, o, o.Name, curves...)}
		for i, curve := range curves {
			line := report.ThinCurve(along, curve, chart.Blue)
			if runs.Len() <= mostColoured {
				line.Colour, line.Width = chart.GroupColour(i+1), 0
			}
			panel.Layers = append(panel.Layers, line)
		}
		f.Panels, fewest = append(f.Panels, panel), min(fewest, len(curves))
	}
	for i := 1; runs.Len() <= mostColoured && i <= runs.Len(); i++ {
		f.Legend = append(f.Legend, chart.Key{Label: "point " + report.Whole(i), Colour: chart.GroupColour(i), Shape: chart.Solid})
	}
	f.Arrange(2)
	f.Caption.Say("Each line is one point's curve, averaged over any replicates.")
	if fewest < s.Points || len(series) > most {
		f.Caption.Say("%s has the rest.", job.RunsFile)
	}
	return f
}

func (s simulation) summarise(p *report.Prose) {
	var outputs []string
	for _, o := range s.outputs() {
		outputs = append(outputs, o.Name)
	}
	if s.Replicates > 1 {
		p.Say("Ran the model %s at %s, and took the mean and standard error of %s.", report.Count(s.Replicates, "time"), report.Count(s.Points, "point"), report.List(outputs))
	} else {
		p.Say("Ran the model at %s, and recorded %s.", report.Count(s.Points, "point"), report.List(outputs))
	}
	for _, spread := range s.Spreads {
		p.Say("Over the points, %s has a median of %s, and nine in ten give %s to %s.", spread.Output, report.Number(spread.Median), report.Number(spread.Lower), report.Number(spread.Upper))
	}
	for _, d := range report.First(s.Differences, report.MostListed) {
		p.Say("From point 1 to point %d, the mean of %s changes by %s (95%% interval %s to %s, on paired runs).",
			d.Point, d.Output, report.Number(d.Value), report.Number(d.Lower), report.Number(d.Upper))
	}
	if len(s.Differences) > report.MostListed {
		p.Say("Those are only the first %d comparisons; %s has them all.", report.MostListed, DifferencesFile)
	}
	p.FailedRuns(s.FailedRuns, s.Runs, s.Failures)
}
