package report

import (
	"math"
	"regexp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/chart"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/table"
)

// A simulation is the result of a simulate job, to be reported.
type simulation struct{ *job.SimulateResult }

// seriesColumn matches a column such as y[3].
var seriesColumn = regexp.MustCompile(`^(.*)\[\d+\]$`)

// outputs gathers the columns of each series under its name.
func (s simulation) outputs() (outputs []job.ExploredOutput) {
	for _, column := range s.Outputs {
		name := seriesColumn.ReplaceAllString(column, "$1")
		if len(outputs) == 0 || outputs[len(outputs)-1].Name != name {
			outputs = append(outputs, job.ExploredOutput{Name: name})
		}
		last := &outputs[len(outputs)-1]
		last.Columns = append(last.Columns, column)
	}
	return outputs
}

func (s simulation) outline() outline {
	o := outline{
		title:     "What the model gave",
		headlines: []fact{{"points", whole(s.Points)}, {"runs at each", whole(s.Replicates)}, {"runs failed", whole(s.FailedRuns)}},
		settings:  []fact{{"Runs", whole(s.Runs)}, {"Parameters", list(s.Parameters)}},
	}
	all := s.outputs()
	singles := pick(all, func(i int) bool { return len(all[i].Columns) == 1 })
	series := pick(all, func(i int) bool { return len(all[i].Columns) > 1 })
	shown := section{title: "The outputs"}
	if len(singles) > 0 {
		shown.show("outputs", func(data *source) *figure { return s.outputsFigure(data, singles) })
		shown.tables = append(shown.tables, func(data *source) listing { return spreadListing(data, singles) })
	}
	if len(series) > 0 {
		shown.show("curves", func(data *source) *figure { return s.curvesFigure(data, series) })
	}
	if o.sections = []section{shown, runsSection()}; s.FailedRuns > 0 {
		o.sections = append(o.sections, failuresSection(s.Failures))
	}
	return o
}

// spreadListing gives the least, the median and the greatest of each output, over
// all the points.
func spreadListing(data *source, outputs []job.ExploredOutput) listing {
	const most, digits = 30, 4
	l, runs := listing{Head: []string{"Output", "Least", "Median", "Greatest"}}, data.sheet(job.RunsFile).unsampled()
	for _, o := range first(outputs, most) {
		if values := withoutNaN(runs.numbers(o.Columns[0])); len(values) > 0 {
			l.Rows = append(l.Rows, []string{o.Name, rounded(slices.Min(values), digits), rounded(median(values), digits), rounded(slices.Max(values), digits)})
		}
	}
	if len(outputs) > most {
		l.Note = job.RunsFile + " has all " + count(len(outputs), "output") + "."
	}
	return l
}

// interval returns the 95% bounds of a mean, which without replicates are itself.
func (s simulation) interval(runs *sheet, column string) (mean, low, high []float64) {
	const deviations = 1.96
	mean = runs.numbers(column)
	low, high = slices.Clone(mean), slices.Clone(mean)
	if s.Replicates > 1 {
		se := runs.numbers(column + table.ErrorSuffix)
		floats.AddScaled(low, -deviations, se)
		floats.AddScaled(high, deviations, se)
	}
	return mean, low, high
}

// varied returns the parameters that differ between the points, or else the
// points' numbers.
func varied(data *source) (variables []variable) {
	runs := data.sheet(job.RunsFile)
	for _, axis := range parameterAxes(data.spec().Parameters) {
		if v := runs.variable(axis); v.varies() {
			if axis.Names == nil {
				v.axis = roomy(axis.Over(v.values).Fitted(v.values))
			}
			variables = append(variables, v)
		}
	}
	if len(variables) > 0 {
		return variables
	}
	numbers := counting(runs.len() + 1)[1:]
	return []variable{{roomy(chart.Axis{Label: "point", Whole: true, Min: 1, Max: float64(max(runs.len(), 1))}), numbers}}
}

func (s simulation) outputsFigure(data *source, outputs []job.ExploredOutput) *figure {
	const mostParameters, mostWhiskers = 4, 200
	f := &figure{Figure: chart.Figure{Title: "Each output against each parameter"}}
	runs, all := data.sheet(job.RunsFile), varied(data)
	shown := first(outputs, max(12/len(all), 4))
	var quartiles [][]int
	for _, o := range shown {
		quartiles = append(quartiles, quartilesOf(runs.numbers(o.Columns[0])))
	}
	parameters := leading(all, mostParameters, func(v variable) (score float64) {
		for _, groups := range quartiles {
			score = max(score, v.dependence(groups))
		}
		return score
	})
	for _, o := range shown {
		mean, low, high := s.interval(runs, o.Columns[0])
		y := outputAxis(data, o, o.Name, mean, low, high).Fitted(mean)
		for _, v := range parameters {
			x, panel := v.values, chart.Panel{X: v.axis, Y: y}
			if runs.len() > mostWhiskers {
				x = v.jittered(steadyRandom().Float64)
			} else {
				panel.Layers = []chart.Layer{chart.Whiskers{X: x, Low: low, High: high, Colour: chart.Faded(chart.Blue, 0.6)}}
			}
			panel.Layers = append(panel.Layers, chart.Cloud{X: x, Y: mean, Colour: chart.Blue})
			f.Panels = append(f.Panels, panel)
		}
	}
	if f.arrange(3); len(parameters) > 1 {
		f.Columns = len(parameters)
	}
	if s.Replicates > 1 && runs.len() <= mostWhiskers {
		f.caption.say("Each dot is one point's mean output, with 1.96 standard errors each way.")
	} else {
		f.caption.say("Each dot is one point's output.")
	}
	if len(shown) < len(outputs) || len(parameters) < len(all) {
		f.caption.say("These are %d of the %s, against the %d of the %s that bear on them most.", len(shown), count(len(outputs), "output"), len(parameters), count(len(all), "parameter"))
	}
	runs.sampled(&f.caption, "point")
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

func (s simulation) curvesFigure(data *source, series []job.ExploredOutput) *figure {
	const most, mostColoured = 6, 8
	f := &figure{Figure: chart.Figure{Title: "The curves of the runs"}}
	runs := data.sheet(job.RunsFile)
	fewest := math.MaxInt
	for _, o := range first(series, most) {
		curves := first(runs.curves(o.Columns), curvesFor(len(o.Columns)))
		panel := chart.Panel{X: seriesAxis(len(o.Columns)), Y: outputAxis(data, o, o.Name, curves...)}
		for i, curve := range curves {
			line := thinCurve(curve, chart.Blue)
			if runs.len() <= mostColoured {
				line.Colour, line.Width = chart.GroupColour(i+1), 0
			}
			panel.Layers = append(panel.Layers, line)
		}
		f.Panels, fewest = append(f.Panels, panel), min(fewest, len(curves))
	}
	for i := 1; runs.len() <= mostColoured && i <= runs.len(); i++ {
		f.Legend = append(f.Legend, chart.Key{Label: "point " + whole(i), Colour: chart.GroupColour(i), Shape: chart.Solid})
	}
	f.arrange(2)
	f.caption.say("Each line is one point's curve, averaged over any replicates.")
	if fewest < s.Points || len(series) > most {
		f.caption.say("%s has the rest.", job.RunsFile)
	}
	return f
}
