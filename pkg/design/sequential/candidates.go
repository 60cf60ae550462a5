package sequential

import (
	"context"

	"github.com/gamut-sim/gamut/pkg/design"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

var Tune = []float64{1, 1, 0}

// CandidateCount returns how many points [Candidates] makes, besides the openers.
func CandidateCount(size int) int { return max(2048, 8*size) }

// Candidates returns points of a space from which to choose a design of a size,
// and which of them should open it.
func Candidates(ctx context.Context, s *space.Space, size, opening int, seed int64) (points rows.Matrix, openers []int, err error) {
	unit, err := s.LatinHypercube(ctx, opening, seed)
	if err != nil {
		return points, nil, err
	}
	rest, err := s.Uniform(ctx, CandidateCount(size), seed)
	if err != nil {
		return points, nil, err
	}
	for i, u := range rest.Data {
		rest.Data[i] = min(max(0.5+(u-0.5)*Tune[1], 0), 1)
	}
	unit.Extend(rest)
	if Tune[0] > 0 {
		openers = design.Range(opening)
	}
	return s.Points(unit), openers, nil
}
