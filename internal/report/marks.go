package report

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/chart"
	"github.com/gamut-sim/gamut/internal/lists"
)

// Trace joins points, and marks them too if they are few.
func Trace(x, y []float64, colour chart.Colour) []chart.Layer {
	const mostMarked = 40
	layers := []chart.Layer{chart.Line{X: x, Y: y, Colour: colour}}
	if len(x) <= mostMarked {
		layers = append(layers, chart.Marks{X: x, Y: y, Key: chart.Key{Colour: colour}, Radius: 1.9})
	}
	return layers
}

// Reference is a line to judge others against.
func Reference(x, y []float64) chart.Line {
	return chart.Line{X: x, Y: y, Colour: chart.Ink, Width: 0.9, Shape: chart.Dashed}
}

// DashedKey is the key of a [Reference].
func DashedKey(label string) chart.Key {
	return chart.Key{Label: label, Colour: chart.Ink, Shape: chart.Dashed}
}

// Level is a horizontal [Reference].
func Level(from, to, y float64) chart.Line { return Reference([]float64{from, to}, []float64{y, y}) }

// Stairs returns the line that holds each height from one edge to the next.
func Stairs(edges, heights []float64) (x, y []float64) {
	for i, height := range heights {
		x, y = append(x, edges[i], edges[i+1]), append(y, height, height)
	}
	return x, y
}

// BinEdges cuts an axis into even bins.
func BinEdges(a chart.Axis, bins int) []float64 {
	edges := make([]float64, bins+1)
	for i := range edges {
		edges[i] = a.At(float64(i) / float64(bins))
	}
	return edges
}

// Histogram stacks the share of each group of rows along a variable.
func Histogram(v Variable, groups []int, bins int) chart.Panel {
	panel, edges, low := chart.Panel{X: v.Axis}, BinEdges(v.Axis, bins), make([]float64, bins)
	for _, group := range lists.Distinct(groups) {
		high := v.Shares(bins, func(row int) bool { return groups[row] == group })
		floats.Add(high, low)
		panel.Layers = append(panel.Layers, chart.Bars{Edges: edges, Low: low, High: high, Colour: chart.GroupColour(group), Apart: Levels(v.Axis) > 0})
		low = high
	}
	panel.Y = chart.Axis{Label: "share of runs", Percent: true}.Over([]float64{0, 1.04 * slices.Max(low)})
	return panel
}

// Scatter shows each row as a dot in the colour of its group.
func Scatter(x, y Variable, groups []int, piles bool) chart.Panel {
	unit := SteadyRandom().Float64
	cloud := chart.Cloud{X: x.Jittered(unit), Y: y.Jittered(unit), Groups: groups, Piles: piles}
	return chart.Panel{X: x.Axis, Y: y.Axis, Layers: []chart.Layer{cloud}}
}

// Badges numbers each group at its middle.
func Badges(x, y Variable, groups []int) (layers []chart.Layer) {
	for _, group := range lists.Distinct(groups) {
		member := func(row int) bool { return groups[row] == group }
		if group > 0 {
			layers = append(layers, chart.Badge{X: Median(Pick(x.Values, member)), Y: Median(Pick(y.Values, member)), Group: group})
		}
	}
	return layers
}

// Intervals shows estimates along a variable with their bounds: as a line in a
// band, or one by one where its values are separate. x must be in order.
func Intervals(x Variable, mean, low, high []float64) []chart.Layer {
	band := chart.Band{X: x.Values, Low: low, High: high, Colour: BandColour}
	if Levels(x.Axis) == 0 && len(mean) > 1 {
		return []chart.Layer{band, chart.Line{X: x.Values, Y: mean, Colour: chart.Blue}}
	}
	band.Colour = chart.Blue
	return []chart.Layer{chart.Whiskers(band), chart.Marks{X: x.Values, Y: mean, Key: chart.Key{Colour: chart.Blue}, Radius: 2.2}}
}

// BandColour is that of an interval.
var BandColour = chart.Faded(chart.Blue, 0.22)

// Arrange sets the panels of a figure in up to so many columns, with as few
// gaps as its rows allow.
func (f *Figure) Arrange(most int) {
	rows := max((len(f.Panels)+most-1)/most, 1)
	f.Columns, f.Aspect = (len(f.Panels)+rows-1)/rows, 0.8
	if f.Columns == 1 {
		f.Aspect = 0.45
	}
}
