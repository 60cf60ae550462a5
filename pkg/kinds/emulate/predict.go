package emulate

import (
	"context"
	"fmt"
	"slices"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// maxPredictedCells bounds the memory of one prediction.
const maxPredictedCells = 20_000_000

// Predict applies a finished job's emulator to a table of points. It returns
// the inputs and, for each output y, the columns y, y_sd, y_lower and y_upper,
// then dy/dx for each continuous input x if gradient is set. It reads only
// emulator.json. A [fault.List] is the caller's fault, under "points" if it
// lies in the table.
func Predict(ctx context.Context, files job.Files, points []byte, gradient bool) (table.Sheet, error) {
	return new(Cache).Predict(ctx, "", files, points, gradient)
}

// Predict is the function [Predict], with the emulator kept for later calls.
func (c *Cache) Predict(ctx context.Context, id string, files job.Files, points []byte, gradient bool) (table.Sheet, error) {
	e, err := c.open(ctx, id, files)
	if err != nil {
		return nil, err
	}
	s := e.Space()
	t, err := table.Read(points, table.Options{Want: s.Names()})
	if err != nil {
		return nil, fault.Under("points", err)
	}
	var by []string
	if gradient {
		by = e.Scaling.Continuous()
	}
	if limit := maxPredictedCells / (s.Len() + len(e.Names())*(4+len(by))); t.Len() > limit {
		return nil, fault.New("points", "has %d rows; this emulator predicts at most %d at a time", t.Len(), limit)
	}
	at, err := s.Read(t)
	if err == nil {
		err = checkPoints(t, at, s)
	}
	if err == nil && e.Proposal != nil {
		err = checkCharted(t, at, s)
	}
	if err != nil {
		return nil, fault.Under("points", err)
	}
	predictions, err := e.Predict(ctx, at, gradient)
	if err != nil {
		return nil, err
	}
	sheet := s.Sheet(at)
	for i, name := range predictedNames(e) {
		p := predictions[i]
		for k, numbers := range [][]float64{p.Mean, p.SD, p.Lower, p.Upper} {
			sheet = append(sheet, table.Column{Name: name + predictedSuffixes[k], Numbers: numbers})
		}
		for _, input := range by {
			sheet = append(sheet, table.Column{Name: table.DerivativeColumn(name, input), Numbers: p.Gradient.Column(slices.Index(s.Names(), input))})
		}
	}
	return sheet, nil
}

var predictedSuffixes = []string{"", "_sd", "_lower", "_upper"}

// predictedNames returns what each output is called in a prediction: its own
// name, with a prefix if a column would then repeat another's. Of the outputs y
// and y_sd, the shorter keeps its name.
func predictedNames(e *emulator.Emulator) []string {
	taken, names := map[string]bool{}, e.Names()
	for _, name := range e.Space().Names() {
		taken[name] = true
	}
	shortestFirst := lists.UpTo(len(names))
	slices.SortStableFunc(shortestFirst, func(a, b int) int { return len(names[a]) - len(names[b]) })
	for _, i := range shortestFirst {
		for slices.ContainsFunc(predictedSuffixes, func(suffix string) bool { return taken[names[i]+suffix] }) {
			names[i] = "output_" + names[i]
		}
		for _, suffix := range predictedSuffixes {
			taken[names[i]+suffix] = true
		}
	}
	return names
}

// checkCharted refuses a point outside the ranges, where a proposal has no coordinates.
func checkCharted(t *table.Table, points rows.Matrix, s *space.Space) error {
	for row := range points.Rows {
		if !s.Inside(points.Row(row)) {
			return fmt.Errorf("row %d is outside the parameters' ranges, where the proposal has no coordinates", t.Line(row))
		}
	}
	return nil
}
