package emulate

import (
	"fmt"
	"slices"

	"github.com/gamut-sim/gamut/internal/chart"
	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
)

// showSeries draws some curves of each series, and its error along its length.
func showSeries(section *report.Section, outputs []emulator.Summary) {
	series := report.Pick(outputs, func(i int) bool { return outputs[i].Series != nil && outputs[i].Error != nil })
	for i, o := range report.First(worstFirst(series), mostExplained) {
		section.Show(report.Nth("curves", i), func(data *report.Source) *report.Figure { return curvesFigure(data, o) })
		section.Show(report.Nth("errors", i), func(data *report.Source) *report.Figure { return errorsFigure(data, o) })
	}
}

func indexAxis(o emulator.Summary) chart.Axis {
	return report.RangeAxis("index", 0, float64(o.Series.Length-1), false, true)
}

func curvesFigure(data *report.Source, o emulator.Summary) *report.Figure {
	f := &report.Figure{
		Title: "Predicted and observed curves of " + o.Name,
		Legend: []chart.Key{
			{Label: "predicted", Colour: chart.Blue, Shape: chart.Solid}, {Label: "95% interval", Colour: report.BandColour, Shape: chart.Patch},
			{Label: "observed", Colour: chart.Vermilion, Shape: chart.Dashed},
		},
	}
	sheet := data.Sheet(CurvesFile).Where("output", o.Name)
	lines, index, observed := sheet.Numbers("row"), sheet.Numbers("index"), sheet.Numbers("observed")
	predicted, low, high := sheet.Numbers("predicted"), sheet.Numbers("lower"), sheet.Numbers("upper")
	y := chart.Axis{Label: o.Name}.Over(observed, low, high).Padded()
	for _, line := range slices.Compact(slices.Clone(lines)) {
		of := func(values []float64) []float64 {
			return report.Spaced(report.Pick(values, func(i int) bool { return lines[i] == line }))
		}
		x := of(index)
		f.Panels = append(f.Panels, chart.Panel{Title: fmt.Sprintf("row %.0f", line), X: indexAxis(o), Y: y, Layers: []chart.Layer{
			chart.Band{X: x, Low: of(low), High: of(high), Colour: report.BandColour},
			chart.Line{X: x, Y: of(predicted), Colour: chart.Blue},
			chart.Line{X: x, Y: of(observed), Colour: chart.Vermilion, Shape: chart.Dashed},
		}})
	}
	f.Arrange(3)
	f.Caption.Say("Runs of %s that were left out, evenly ranked from the best predicted to the worst.", o.Name)
	return f
}

func errorsFigure(data *report.Source, o emulator.Summary) *report.Figure {
	sheet := data.Sheet(SeriesFile).Where("output", o.Name)
	f := &report.Figure{Title: "The error along " + o.Name}
	for _, column := range [][2]string{{"rmse", "typical miss"}, {"sd", "standard deviation"}} {
		values := sheet.Numbers(column[0])
		f.Panels = append(f.Panels, chart.Panel{
			X: indexAxis(o), Y: chart.Axis{Label: column[1]}.Over(values, []float64{0}).Padded(),
			Layers: []chart.Layer{chart.Line{X: report.Spaced(sheet.Numbers("index")), Y: report.Spaced(values), Colour: chart.Blue}},
		})
	}
	f.Arrange(2)
	f.Caption.Say("The root mean square miss of each value of %s on the runs left out, beside how much that value varies between runs.", o.Name)
	return f
}
