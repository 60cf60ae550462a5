package emulate

import (
	"context"
	"fmt"
	"slices"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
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
	e, err := kind.ReadEmulator(files)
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
	if limit := maxPredictedCells / (s.Len() + len(e.Outputs)*(4+len(by))); t.Len() > limit {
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
	taken, names := slices.Clone(e.Space().Names()), make([]string, len(e.Outputs))
	shortestFirst := func(a, b *emulator.Process) int { return len(a.Name) - len(b.Name) }
	for _, p := range slices.SortedStableFunc(slices.Values(e.Outputs), shortestFirst) {
		name := p.Name
		for slices.ContainsFunc(predictedSuffixes, func(suffix string) bool { return slices.Contains(taken, name+suffix) }) {
			name = "output_" + name
		}
		for _, suffix := range predictedSuffixes {
			taken = append(taken, name+suffix)
		}
		names[slices.Index(e.Outputs, p)] = name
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
