package sim

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/table"
)

// Input is a quantity that follows a table over time, such as the weather.
type Input struct {
	Name    string       `json:"name" doc:"The name that expressions use."`
	Table   table.Source `json:"table" doc:"A table with a row for each time."`
	Column  string       `json:"column,omitempty" doc:"The column of its values (its own name by default). Rows in which it is blank are skipped."`
	Time    string       `json:"time,omitempty" doc:"The column of times (t or time by default)."`
	Between string       `json:"between,omitempty" enum:"linear,hold" doc:"linear (the default) joins the rows by straight lines. hold keeps each value until the next."`
}

// The limits of a model's inputs: how many it may have, and the rows of each.
const (
	MaxInputs    = 100
	MaxInputRows = 1_000_000
)

// Read returns the input's values over a run of some duration, which is 0 if it
// is not known.
func (in Input) Read(ctx context.Context, open table.Opener, duration float64) (*autodiff.Curve, error) {
	var faults fault.List
	if !fault.OneOf(&faults, "between", cmp.Or(in.Between, "linear"), "linear", "hold") {
		return nil, faults
	}
	name := cmp.Or(in.Column, in.Name)
	t, err := table.Open(ctx, open, in.Table, table.Options{Want: []string{name, cmp.Or(in.Time, "t"), cmp.Or(in.Time, "time")}})
	if err != nil {
		return nil, fault.Under("table", err)
	}
	if in.Time == "" && !t.Has("time") && t.Has("t") {
		in.Time = "t"
	}
	timeColumn, err := t.Find(cmp.Or(in.Time, "time"))
	faults.Nest("time", err)
	column, err := t.Find(name)
	faults.Nest("column", err)
	switch {
	case len(faults) > 0:
		return nil, faults
	case column == timeColumn:
		return nil, fault.New("time", "is the column of the values too; name the column of times")
	}
	curve, err := readSteps(t, timeColumn, column)
	if err != nil {
		return nil, fault.Under("table", err)
	}
	return curve, fault.Under("table", in.fit(curve, duration))
}

// readSteps returns the step function of two columns.
func readSteps(t *table.Table, timeColumn, column int) (*autodiff.Curve, error) {
	if t.Len() > MaxInputRows {
		return nil, fault.New("", "has %d rows, and the limit is %d", t.Len(), MaxInputRows)
	}
	times, err := t.Numbers(timeColumn)
	if err != nil {
		return nil, err
	}
	values, err := t.Numbers(column)
	if err != nil {
		return nil, err
	}
	rows := slices.DeleteFunc(lists.UpTo(t.Len()), func(row int) bool { return math.IsNaN(values[row]) })
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(times[a], times[b]) })
	for i, row := range rows {
		switch {
		case math.IsNaN(times[row]) || math.IsInf(times[row], 0):
			return nil, t.Fault(row, timeColumn, "a value needs a finite time")
		case math.IsInf(values[row], 0):
			return nil, t.Fault(row, column, "the value is infinite")
		case i > 0 && times[row] == times[rows[i-1]]:
			return nil, t.Fault(row, timeColumn, "row %d has this time too; give each once, and for jumps write between: hold", t.Line(rows[i-1]))
		}
	}
	if len(rows) == 0 {
		return nil, fault.New("", "has no value in the column %q", t.Names()[column])
	}
	return &autodiff.Curve{Knots: lists.Pick(times, rows), Values: lists.Pick(values, rows)}, nil
}

// fit checks that a table covers the run, and joins its rows if they are to be.
func (in Input) fit(c *autodiff.Curve, duration float64) error {
	last := len(c.Knots) - 1
	switch {
	case c.Knots[0] > 0:
		return fault.New("", "begins at the time %v, and needs a value at 0, where the run starts", c.Knots[0])
	case in.Between == "hold":
		return nil
	case c.Knots[last] < duration:
		return fault.New("", "ends at the time %v, and the run goes on to %v", c.Knots[last], duration)
	}
	c.Slopes = make([]float64, len(c.Knots))
	for i := range last {
		c.Slopes[i] = (c.Values[i+1] - c.Values[i]) / (c.Knots[i+1] - c.Knots[i])
	}
	return nil
}
