package engine

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/job"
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
	data, err := files(job.EmulatorFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New("", "the job has no emulator; an emulate job makes one, as does a design with a model or data")
	} else if err != nil {
		return nil, err
	}
	e, err := emulator.Read(data, openChart)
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
	at, err := readPlaces(t, s)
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
	for i, p := range predictions {
		name := e.Outputs[i].Name
		sheet = append(sheet,
			table.Column{Name: name, Numbers: p.Mean}, table.Column{Name: name + "_sd", Numbers: p.SD},
			table.Column{Name: name + "_lower", Numbers: p.Lower}, table.Column{Name: name + "_upper", Numbers: p.Upper})
		for _, input := range by {
			sheet = append(sheet, table.Column{Name: table.DerivativeColumn(name, input), Numbers: p.Gradient.Column(slices.Index(s.Names(), input))})
		}
	}
	return sheet, nil
}
