package main

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/pkg/explore"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// distinctBy is the root mean square difference, as a share of the range of all
// values, from which two curves count as different shapes.
const distinctBy = 0.05

func shapeRows() []row {
	return []row{
		shapeRow("shapes of the sir infection curve", "sir", "series(share(I), 100)"),
		shapeRow("shapes of Brock-Hommes prices", "brock-hommes", "series(x, 100)"),
	}
}

// shapeRow sets the fresh runs of a default exploration against as many uniform
// runs as those and the learning runs together.
func shapeRow(name, model, series string) row {
	spec := fmt.Sprintf("kind: explore\nmodel: {builtin: %s, outputs: [{name: curve, value: %q}]}\n", model, series)
	return row{name, func(ctx context.Context, seed int64) (figures, error) {
		s, err := explored(ctx, spec, seed, false)
		if err != nil {
			return nil, err
		}
		learned, err := s.outputs(ctx, s.proposal, freshRuns)
		if err != nil {
			return nil, err
		}
		uniform, err := s.outputs(ctx, explore.Proposal{Space: s.proposal.Space}, freshRuns+s.result.Runs)
		if err != nil {
			return nil, err
		}
		all := slices.Concat(learned.Data, uniform.Data)
		apart := distinctBy * (floats.Max(all) - floats.Min(all)) * math.Sqrt(float64(learned.Cols))
		found, usual := float64(shapes(learned, apart)), float64(shapes(uniform, apart))
		return figures{"shapes": found, "times uniform": found / usual}, nil
	}}
}

// shapes counts the curves that lie apart from all those counted before them.
func shapes(curves rows.Matrix, apart float64) int {
	var counted [][]float64
	for i := range curves.Rows {
		if !slices.ContainsFunc(counted, func(c []float64) bool { return floats.Distance(c, curves.Row(i), 2) < apart }) {
			counted = append(counted, curves.Row(i))
		}
	}
	return len(counted)
}
