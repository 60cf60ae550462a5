package engine

import (
	"errors"
	"fmt"

	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

func openChart([]byte) (gp.Chart, error) { return nil, errors.New("this release reads no proposal") }

// checkCharted refuses a point outside the ranges, where a proposal has no coordinates.
func checkCharted(t *table.Table, points rows.Matrix, s *space.Space) error {
	for row := range points.Rows {
		if !s.Inside(points.Row(row)) {
			return fmt.Errorf("row %d is outside the parameters' ranges, where the proposal has no coordinates", t.Line(row))
		}
	}
	return nil
}
