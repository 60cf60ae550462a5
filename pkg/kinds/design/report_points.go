package design

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/chart"
	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/job"
)

// A batch is some points of a design that share a key.
type batch struct {
	key    chart.Key
	sheet  *report.Sheet
	member func(row int) bool
}

// A sitePlan is a design's points, and the variance that they leave.
type sitePlan struct {
	batches []batch
	chosen  *report.Sheet
	// probes is nil if the design has no variance.
	probes *report.Sheet
	// names labels the chosen points, if they are few and have names.
	names []string
	// read keeps the columns that were parsed, as each is in several panels.
	read map[sheetColumn][]float64
}

type sheetColumn struct {
	sheet *report.Sheet
	name  string
}

func (d View) pointsFigure(data *report.Source) *report.Figure {
	const mostInputs = 4
	f := &report.Figure{Title: "The points of the design"}
	plan := d.plan(data)
	for _, b := range plan.batches {
		f.Legend = append(f.Legend, b.key)
	}
	all := d.inputAxes(plan)
	importance := func(axis chart.Axis) float64 {
		if d.Importance == nil {
			return 0
		}
		return d.Importance(axis.Label)
	}
	switch axes := report.Leading(all, mostInputs, importance); {
	case len(axes) == 1:
		f.Panels, f.Aspect = []chart.Panel{plan.profile(axes[0], d.scaling != nil)}, 0.42
		if plan.probes == nil {
			f.Caption.Say("The chosen points, stage by stage.")
		} else {
			f.Caption.Say("The chosen points, and the variance that they leave elsewhere.")
		}
	case len(axes) == 2:
		plan.maps(f, axes)
		f.Aspect = d.proportions(axes[0], axes[1])
	default:
		plan.maps(f, axes)
		f.Columns, f.Aspect = 3, 1
		f.Caption.Say("Each panel looks along all the inputs but two, so points may hide each other.")
		if len(axes) < len(all) {
			f.Caption.Say("These are %d of the %d inputs.", len(axes), len(all))
		}
	}
	return f
}

func (d View) plan(data *report.Source) sitePlan {
	const mostNamed = 25
	plan := sitePlan{chosen: data.Sheet(job.DesignFile), read: map[sheetColumn][]float64{}}
	kept := chart.Key{Label: "placed before", Colour: chart.Ink, Shape: chart.Square}
	switch {
	case d.Kept > 0 && !d.Sequential:
		plan.batches = []batch{{kept, data.Sheet(KeptFile), report.EveryRow}}
	case d.Kept > 0:
		runs := data.Sheet(job.RunsFile)
		if stages := runs.Numbers(stageColumn(runs)); slices.Contains(stages, 0) {
			plan.batches = []batch{{kept, runs, func(row int) bool { return stages[row] == 0 }}}
		}
	}
	plan.batches = append(plan.batches, d.stageBatches(plan.chosen)...)
	if d.Variance != nil {
		plan.probes = data.Sheet(VarianceFile)
	}
	for at, name := range plan.chosen.Names() {
		if d.Size <= mostNamed && len(d.Inputs) <= 2 && plan.names == nil && !slices.Contains(d.Inputs, name) && plan.chosen.IsText(at) {
			plan.names = plan.chosen.Text(name)
		}
	}
	return plan
}

// stageColumn finds our column of stages, which comes after any of the user's
// and has a prefix if they took the name.
func stageColumn(s *report.Sheet) string {
	for _, name := range slices.Backward(s.Names()) {
		if strings.HasSuffix(name, "stage") {
			return name
		}
	}
	return "stage"
}

// stageBatches gives each stage a colour, or each run of stages if they are many.
func (d View) stageBatches(chosen *report.Sheet) (batches []batch) {
	const mostNumbered = 24
	// None of these is a shade of the variance.
	colours := []chart.Colour{chart.Vermilion, chart.GroupColour(9), chart.GroupColour(4), chart.GroupColour(5), chart.Grey}
	if len(d.Stages) < 2 {
		return []batch{{chart.Key{Label: "chosen", Colour: chart.Vermilion}, chosen, report.EveryRow}}
	}
	stages, together := chosen.Numbers(stageColumn(chosen)), (len(d.Stages)+len(colours)-1)/len(colours)
	for from := 1; from <= len(d.Stages); from += together {
		to := min(from+together-1, len(d.Stages))
		key := chart.Key{Label: fmt.Sprintf("stage %d", from), Colour: colours[len(batches)]}
		if to > from {
			key.Label = fmt.Sprintf("stages %d–%d", from, to)
		} else if together == 1 && d.Size <= mostNumbered && len(d.Inputs) <= 2 {
			key.Number = from
		}
		batches = append(batches, batch{key, chosen, func(row int) bool { return int(stages[row]) >= from && int(stages[row]) <= to }})
	}
	return batches
}

// inputAxes returns an axis for each input, or one for the candidates' index if
// the design has only their covariance.
func (d View) inputAxes(plan sitePlan) (axes []chart.Axis) {
	inputs := []gp.Axis{{Name: "index", Whole: true}}
	if d.scaling != nil {
		inputs = d.scaling.Axes
	}
	for _, input := range inputs {
		axis := report.RangeAxis(input.Name, input.Min, input.Max, input.Log, input.Whole)
		if input.Labels != nil {
			axes = append(axes, chart.Named(input.Name, input.Labels))
			continue
		}
		values := plan.values(axis)
		switch {
		case input.Angle == "longitude":
			axes = slices.Insert(axes, 0, longitudeAxis(input.Name, values))
		case input.Angle != "" || d.scaling == nil:
			axes = append(axes, axis.Over(values))
		case d.scaling.Method == gp.Charted && report.Levels(axis) == 0:
			axes = append(axes, axis.FittedWithin(values))
		default:
			axes = append(axes, axis.Over(values, []float64{input.Min, input.Max}))
		}
	}
	return axes
}

// values returns an input's values at every point that the plan shows.
func (p sitePlan) values(axis chart.Axis) (values []float64) {
	for _, b := range p.batches {
		values = append(values, report.Pick(p.along(b.sheet, axis), b.member)...)
	}
	if p.probes != nil {
		values = append(values, p.along(p.probes, axis)...)
	}
	return values
}

// longitudeAxis crosses 180° if that brings the places closer together.
func longitudeAxis(label string, degrees []float64) chart.Axis {
	plain := chart.Axis{Label: label}.Over(degrees)
	if across := (chart.Axis{Label: label, Longitude: true}).Over(eastward(degrees)); across.Max-across.Min < (plain.Max-plain.Min)/1.5 {
		return across
	}
	return plain
}

func eastward(degrees []float64) []float64 {
	turned := make([]float64, len(degrees))
	for i, x := range degrees {
		turned[i] = math.Mod(x+360, 360)
	}
	return turned
}

// along returns where each row lies along an axis.
func (p sitePlan) along(s *report.Sheet, axis chart.Axis) []float64 {
	key := sheetColumn{s, axis.Label}
	if p.read[key] == nil {
		p.read[key] = s.Variable(axis).Values
	}
	if axis.Longitude {
		return eastward(p.read[key])
	}
	return p.read[key]
}

// proportions keeps the shape of a map, as far as a page allows.
func (d View) proportions(x, y chart.Axis) float64 {
	aspect := (y.Max - y.Min) / (x.Max - x.Min)
	switch d.scaling.Method {
	case gp.Earth:
		aspect /= math.Cos((y.Min + y.Max) / 2 * math.Pi / 180)
	case gp.Common:
	default:
		return 1
	}
	return min(max(aspect, 0.3), 1.5)
}

// marks draws the points, where position says that the rows of a sheet lie.
func (p sitePlan) marks(position func(*report.Sheet) (x, y []float64)) (layers []chart.Layer) {
	for _, b := range p.batches {
		x, y := position(b.sheet)
		layers = append(layers, chart.Marks{X: report.Pick(x, b.member), Y: report.Pick(y, b.member), Key: b.key, Among: p.chosen.Len()})
	}
	x, y := position(p.chosen)
	for i, name := range p.names {
		layers = append(layers, chart.Note{X: x[i], Y: y[i], Text: name})
	}
	return layers
}

// profile shows a design of one input, along which the variance is a curve if
// the input is ordered, and otherwise a stem for each candidate.
func (p sitePlan) profile(axis chart.Axis, ordered bool) chart.Panel {
	panel := chart.Panel{X: report.Roomy(axis)}
	if p.probes == nil { // the order of choosing is all there is to show
		stages := func(s *report.Sheet) []float64 { return s.Numbers(stageColumn(s)) }
		panel.Y = report.Roomy(chart.Axis{Label: "stage", Whole: true}.Over(stages(p.batches[0].sheet), stages(p.chosen)))
		panel.Layers = p.marks(func(s *report.Sheet) (x, y []float64) { return p.along(s, axis), stages(s) })
		return panel
	}
	x, variance := p.along(p.probes, axis), p.probes.Numbers(p.probes.Last())
	order := make([]int, len(x))
	floats.ArgsortStable(x, order)
	left, none := make([]float64, len(x)), make([]float64, len(x))
	for i, row := range order {
		left[i] = variance[row]
	}
	panel.Y = chart.Axis{Label: "remaining variance"}.Over(left, []float64{0})
	if panel.Layers = report.Intervals(report.Variable{Axis: panel.X, Values: x}, left, none, left); !ordered {
		panel.Layers = []chart.Layer{chart.Whiskers{X: x, Low: none, High: left, Colour: chart.Blue}, chart.Cloud{X: x, Y: left, Colour: chart.Blue}}
	}
	panel.Layers = append(panel.Layers, p.marks(func(s *report.Sheet) (x, y []float64) { return p.along(s, axis), make([]float64, s.Len()) })...)
	return panel
}

// maps adds a panel for each pair of inputs.
func (p sitePlan) maps(f *report.Figure, axes []chart.Axis) {
	var variance []float64
	if p.probes == nil {
		f.Caption.Say("The chosen points.")
	} else {
		variance = p.probes.Numbers(p.probes.Last())
		f.Ramp = new(chart.Axis{Label: "remaining variance"}.Over(variance, []float64{0}))
		f.Caption.Say("The chosen points, over the variance that they leave: the darker, the less is known.")
		if len(axes) > 2 {
			f.Caption.Say("It is averaged over the other inputs.")
		}
	}
	for _, pair := range report.PairsOf(axes) {
		panel := chart.Panel{X: report.Roomy(pair[0]), Y: report.Roomy(pair[1])}
		position := func(s *report.Sheet) (x, y []float64) { return p.along(s, pair[0]), p.along(s, pair[1]) }
		if p.probes != nil {
			x, y := position(p.probes)
			panel.X, panel.Y = panel.X.Tiled(x), panel.Y.Tiled(y)
			panel.Layers = []chart.Layer{chart.Field{X: x, Y: y, Values: variance, Ramp: *f.Ramp, Projected: len(axes) > 2}}
		}
		panel.Layers = append(panel.Layers, p.marks(position)...)
		f.Panels = append(f.Panels, panel)
	}
}
