package explore

import (
	"slices"

	"github.com/gamut-sim/gamut/internal/chart"
	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/pkg/behaviour"
	"github.com/gamut-sim/gamut/pkg/runs"
	"github.com/gamut-sim/gamut/pkg/space"
)

func (e exploration) whySection() report.Section {
	s := report.Section{Title: "Which parameters matter"}
	s.Text.Say("A parameter's importance is the share of the uncertainty about the outputs and the behaviour that knowing it alone removes, with the others drawn from their priors.")
	s.Text.Say("It misses what a parameter does only together with others, and what it does only in rare behaviours.")
	s.Show("importance", e.importanceFigure)
	if len(e.regimes()) > 1 {
		s.Show("regimes", e.regimesFigure)
	}
	if len(e.named()) > 0 {
		s.Show("named", e.namedFigure)
	}
	return s
}

func (e exploration) importanceFigure(*report.Source) *report.Figure {
	const most = 12
	f := &report.Figure{Title: "The importance of each parameter", Aspect: 0.4}
	var (
		names              []string
		value, lower, high []float64
	)
	for _, p := range report.First(e.Importance, most) {
		names, value, lower, high = append(names, p.Parameter), append(value, p.Value), append(lower, p.Lower), append(high, p.Upper)
	}
	x := report.Variable{Axis: chart.Named("", names), Values: report.Counting(len(names))}
	y := chart.Axis{Label: "importance"}.Over([]float64{0, 0.01}, high).Padded()
	f.Panels = []chart.Panel{{X: x.Axis, Y: y, Layers: report.Intervals(x, value, lower, high)}}
	f.Caption.Say("Each parameter's importance under the prior, with its 95%% interval.")
	if len(e.Importance) > most {
		f.Caption.Say("These are the first %d of %d; result.json has them all.", most, len(e.Importance))
	}
	return f
}

// foremost returns the two parameters that matter most, on axes that suit one batch.
func (e exploration) foremost(data *report.Source, side int) []report.Variable {
	var variables []report.Variable
	for _, v := range report.Leading(parameterVariables(data, side, false), 2, e.importanceOf) {
		variables = append(variables, v[side])
	}
	return variables
}

func (e exploration) importanceOf(v sides[report.Variable]) float64 {
	return -float64(slices.IndexFunc(e.Importance, func(p behaviour.Importance) bool { return p.Parameter == v[learned].Axis.Label }))
}

// mapOf shows groups of runs on two parameters, or along the only one.
func mapOf(variables []report.Variable, groups []int) chart.Panel {
	if len(variables) == 1 {
		return report.Histogram(variables[0], groups, report.BinsFor(variables[0].Axis, len(groups)))
	}
	return report.Scatter(variables[0], variables[1], groups, false)
}

func (e exploration) regimesFigure(data *report.Source) *report.Figure {
	f := &report.Figure{Title: "The regime map", Columns: 2, Aspect: 0.95, Legend: e.behaviourKeys()}
	for side, batch := range batches(data) {
		panel := mapOf(e.foremost(data, side), behavioursOf(batch))
		panel.Title = sideTitles[side]
		f.Panels = append(f.Panels, panel)
	}
	if e.Failures != nil {
		f.Legend = append(f.Legend, chart.Key{Label: "failed", Colour: chart.GroupColour(0)})
	}
	f.Caption.Say("The regime map: fresh runs on the parameters that matter most, coloured by behaviour.")
	if len(e.Importance) > 2 || e.Noise != nil && e.Noise.Share > 0 {
		f.Caption.Say("Where colours mix, other parameters or chance decide.")
	}
	return f
}

// namedFigure maps each named behaviour on its own, as they may overlap.
func (e exploration) namedFigure(data *report.Source) *report.Figure {
	const most = 6
	f := &report.Figure{Title: "Where the named behaviours occur"}
	for _, b := range report.First(e.named(), most) {
		side := uniform
		if b.Share.Uniform < 0.02 && b.Share.Learned > b.Share.Uniform {
			side = learned
		}
		groups := make([]int, batches(data)[side].Len())
		hits, err := e.showing(b, data, batches(data)[side])
		data.Note(SamplesFile, err)
		for row, hit := range hits {
			if hit {
				groups[row] = b.ID
			}
		}
		panel := mapOf(e.foremost(data, side), groups)
		if cloud, isCloud := panel.Layers[0].(chart.Cloud); isCloud { // whose grey dots would hide the others
			shows := func(row int) bool { return groups[row] > 0 }
			panel.Layers = []chart.Layer{
				chart.Cloud{X: cloud.X, Y: cloud.Y, Colour: chart.Pale},
				chart.Cloud{X: report.Pick(cloud.X, shows), Y: report.Pick(cloud.Y, shows), Colour: chart.GroupColour(b.ID)},
			}
		}
		panel.Title = b.Name + sides[string]{", uniform runs", ", learned runs"}[side]
		f.Panels = append(f.Panels, panel)
	}
	if f.Arrange(3); len(f.Panels) == 1 {
		f.Aspect = 0.7
	}
	f.Caption.Say("Fresh runs on the parameters that matter most. Those that show the behaviour are in colour.")
	if len(e.named()) > most {
		f.Caption.Say("These are the first %d.", most)
	}
	return f
}

// showing says which rows of a batch show a named behaviour.
func (e exploration) showing(b behaviour.Behaviour, data *report.Source, batch *report.Sheet) ([]bool, error) {
	s, err := space.New(data.Spec().Parameters, nil)
	if err != nil || batch.Table() == nil {
		return nil, err
	}
	c, err := parseOutcome(b.Where, s, e.Result)
	if err != nil {
		return nil, err
	}
	made, err := readRows(&runs.Reader{Table: batch.Table()}, s, c.outputs)
	if err != nil {
		return nil, err
	}
	return c.hits(made, batch.Table())
}
