package emulate

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/runs"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// Runs is a spec's data, as an emulator takes it.
type Runs struct {
	*runs.Reader
	emulator.Data
	Seeds    []int32
	Failures []string
	// series holds the columns of each output that is read as a series.
	series map[string][]string
}

func (r *Runs) hasDerivatives() bool {
	return slices.ContainsFunc(everyValue(r.Data), func(o emulator.Output) bool { return o.Gradients.Rows > 0 })
}

// lines returns where each run stands in the user's file.
func (r *Runs) lines() (lines []int) {
	for row := range r.Table.Len() {
		lines = append(lines, r.Table.Line(row))
	}
	return lines
}

// OpenRuns opens a table of runs, or records why not and returns nil.
func (p Planner) OpenRuns(ctx context.Context, data table.Source, inputs []string) *Runs {
	reader := p.Planner.Data(ctx, data, inputs, p.Outputs)
	if reader == nil {
		return nil
	}
	if n := reader.Table.Len(); n > emulator.MaxRows {
		p.Faults.Add("data", "has %d rows, and an emulator takes at most %d", n, emulator.MaxRows)
		return nil
	}
	return &Runs{Reader: reader}
}

// defaultOutputs takes every other column of numbers, unless the spec names the outputs.
func (p Planner) defaultOutputs(r *Runs) {
	if len(p.Outputs) > 0 {
		return
	}
	if p.Outputs = r.OtherColumns(p.Space.Names(), p.Parameters); len(p.Outputs) == 0 {
		p.Faults.Add("outputs", "the data has no column of numbers besides the inputs")
	}
}

// ReadRuns reads the points and the spec's outputs, and reports whether they are valid.
func (p Planner) ReadRuns(r *Runs) bool {
	s, before := p.Space, len(p.Faults)
	if p.defaultOutputs(r); !p.CheckOutputNames(s) {
		return false
	}
	want := runs.Wanted{Errors: true, Seed: *p.Seed}
	for i, name := range p.Outputs {
		if columns := r.series[name]; columns != nil {
			want.Outputs = append(want.Outputs, columns...)
		} else if _, err := r.Table.Find(name); p.OK(fault.Index("outputs", i), err) {
			want.Outputs = append(want.Outputs, name)
		}
	}
	derivatives := p.Derivatives
	derivatives.All = derivatives.All || !derivatives.Given
	var err error
	want.By, err = derivatives.Of(s)
	p.OK("derivatives", err)
	if read, err := r.Read(s, want); p.OK("data", err) && p.OK("data", checkPoints(r.Table, read.Points, s)) {
		r.Data, r.Seeds, r.Failures = dataOf(read), read.Seeds, read.Failures
	}
	return len(p.Faults) == before
}

func dataOf(t *runs.Table) emulator.Data {
	fill := func(m *rows.Matrix, parameter int, values []float64) {
		if m.Rows == 0 && runs.AnyKnown(values) {
			*m = rows.Matrix{Rows: t.Points.Rows, Cols: t.Points.Cols, Data: slices.Repeat([]float64{math.NaN()}, len(t.Points.Data))}
		}
		for row := range min(m.Rows, len(values)) {
			m.Row(row)[parameter] = values[row]
		}
	}
	data := emulator.Data{Points: t.Points}
	for _, o := range t.Outputs {
		output := emulator.Output{Name: o.Name, Values: o.Values, Errors: o.Errors}
		for _, d := range o.Derivatives {
			fill(&output.Gradients, d.By, d.Values)
			fill(&output.GradientErrors, d.By, d.Errors)
		}
		data.Outputs = append(data.Outputs, output)
	}
	return data
}

// TableOf is an emulator's data as a table of runs, without its empty columns.
func TableOf(data emulator.Data) *runs.Table {
	ifKnown := func(values []float64) []float64 {
		if !runs.AnyKnown(values) {
			return nil
		}
		return values
	}
	t := &runs.Table{Points: data.Points}
	for _, o := range data.Outputs {
		output := runs.Output{Name: o.Name, Values: o.Values, Errors: ifKnown(o.Errors)}
		for by := range o.Gradients.Cols {
			if values := o.Gradients.Column(by); runs.AnyKnown(values) {
				output.Derivatives = append(output.Derivatives, runs.Derivative{By: by, Values: values, Errors: ifKnown(o.GradientErrors.Column(by))})
			}
		}
		t.Outputs = append(t.Outputs, output)
	}
	return t
}

// checkPoints refuses a point of a table that an emulator over s has no place for.
func checkPoints(t *table.Table, points rows.Matrix, s *space.Space) error {
	for i, name := range s.Names() {
		if slices.Contains(s.Free(), i) {
			continue
		}
		fixed := s.Value(i, 0)
		if row := slices.IndexFunc(points.Column(i), func(x float64) bool { return math.Abs(x-fixed) > 1e-9*math.Abs(fixed) }); row >= 0 {
			return fault.New("", "row %d, column %q: the emulator holds %s fixed at %s", t.Line(row), name, name, s.Format(i, fixed))
		}
	}
	return CheckPlaces(t, points, gp.SpaceAxes(s))
}

// CheckPlaces refuses a point that has no coordinates. One outside its range
// still has them.
func CheckPlaces(t *table.Table, points rows.Matrix, axes []gp.Axis) error {
	for _, a := range axes {
		if !a.Log {
			continue
		}
		if row := slices.IndexFunc(points.Column(a.Column), func(x float64) bool { return x <= 0 }); row >= 0 {
			return fmt.Errorf("row %d, column %q: a parameter on a log scale must be above 0", t.Line(row), a.Name)
		}
	}
	return nil
}
