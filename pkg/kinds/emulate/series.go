package emulate

import (
	"math"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/runs"
	"github.com/gamut-sim/gamut/pkg/table"
)

// The values of a list that is shorter than shortestSeries are fitted one by one.
const shortestSeries = 8

// seriesColumns returns the columns name[0], name[1] and so on, as far as they go.
// Tables from MATLAB, R and Julia count from 1.
func seriesColumns(t *table.Table, name string) (columns []string) {
	for i := 0; ; i++ {
		if column := table.SeriesColumn(name, i); t.Has(column) {
			columns = append(columns, column)
		} else if i > 0 {
			return columns
		}
	}
}

// findSeries notes which of the spec's outputs are series. By default, the columns
// of one become a single output. An output that the spec names stays as it is.
func (p planner) findSeries(r *Runs) bool {
	before, named := len(p.Faults), len(p.Outputs) > 0
	p.defaultOutputs(r)
	r.series = map[string][]string{}
	listed, within, stems := map[string]bool{}, map[string]bool{}, map[string][]string{}
	for _, name := range p.Outputs {
		listed[name] = true
	}
	var outputs []string
	for _, name := range p.Outputs {
		if within[name] {
			continue
		}
		stem := name
		if before, _, _ := strings.CutLast(name, "["); !named && before != "" {
			stem = before
		}
		if _, seen := stems[stem]; !seen {
			stems[stem] = seriesColumns(r.Table, stem)
		}
		columns := stems[stem]
		switch {
		case r.Table.Has(stem) || columns == nil:
			outputs = append(outputs, name)
		case !named && (len(columns) < shortestSeries || !slices.Contains(columns, name) || slices.ContainsFunc(columns, func(c string) bool { return !listed[c] })):
			outputs = append(outputs, name)
		case len(columns) > emulator.MaxSeriesLength:
			p.Faults.Add("outputs", "a series takes at most %d values, and %s has %d", emulator.MaxSeriesLength, stem, len(columns))
			return false
		default:
			outputs, r.series[stem] = append(outputs, stem), columns
			for _, column := range columns {
				within[column] = !named
			}
		}
	}
	p.Outputs = outputs
	return len(p.Faults) == before
}

// joinSeries gathers the columns that were read into their series.
func (p planner) joinSeries(r *Runs) bool {
	before, read := len(p.Faults), r.Outputs
	r.Outputs = nil
	for _, name := range p.Outputs {
		length := max(len(r.series[name]), 1)
		values := read[:length]
		if read = read[length:]; r.series[name] == nil {
			r.Outputs = append(r.Outputs, values...)
			continue
		}
		complete, partial := wholeRuns(values)
		uncertain := slices.ContainsFunc(values, func(o emulator.Output) bool { return runs.AnyKnown(o.Errors) })
		switch few := len(p.Outputs)+len(r.Outputs)+length <= emulator.MaxOutputs; {
		case few && partial > len(complete) && p.Transforms[name] == "":
			r.Note("Most runs lack some values of %s, so each value was fitted by itself.", name)
			r.Outputs = append(r.Outputs, values...)
		case !slices.ContainsFunc(complete, func(run int) bool { return !slices.Equal(r.Points.Row(run), r.Points.Row(complete[0])) }):
			p.Faults.Add("data", "the series %s needs all of its values at two different points; to fit values one by one, list them in outputs", name)
		default:
			if r.Series = append(r.Series, emulator.SeriesData{Name: name, Values: values}); uncertain {
				r.Note("The standard errors of the series %s were not used. Its scatter is taken as noise, which its intervals include.", name)
			}
		}
	}
	return len(p.Faults) == before
}

// wholeRuns returns the runs that have every value of a series, and counts those that have only some.
func wholeRuns(values []emulator.Output) (complete []int, partial int) {
	for run := range values[0].Values {
		known := 0
		for _, o := range values {
			if !math.IsNaN(o.Values[run]) {
				known++
			}
		}
		if known == len(values) {
			complete = append(complete, run)
		} else if known > 0 {
			partial++
		}
	}
	return complete, partial
}

// valuesOf returns an output of some data, or each value of a series.
func valuesOf(data emulator.Data, name string) []emulator.Output {
	if at := slices.IndexFunc(data.Series, func(s emulator.SeriesData) bool { return s.Name == name }); at >= 0 {
		return data.Series[at].Values
	}
	return slices.DeleteFunc(slices.Clone(data.Outputs), func(o emulator.Output) bool { return o.Name != name })
}
