package sequential

import (
	"context"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

// CandidateCount returns how many candidates suit a design that will hold so
// many runs. They are few on purpose. Entropy favours the border, and with a
// free choice it leaves the inside too empty to predict well; with eight
// candidates a run, no region gets more than eight times its even share.
func CandidateCount(runs int) int { return max(256, 8*runs) }

// Candidates returns count points spread over a space, then a Latin hypercube
// with which to open the design, and the positions of the latter. An opening
// chosen by entropy would have few distinct values of each input, and so
// little to say about the kernel.
func Candidates(ctx context.Context, s *space.Space, count, opening int, seed int64) (points rows.Matrix, openers []int, err error) {
	unit, err := s.LatinHypercube(ctx, count, ^seed)
	if err != nil {
		return points, nil, err
	}
	first, err := s.LatinHypercube(ctx, opening, seed)
	if err != nil {
		return points, nil, err
	}
	unit.Extend(first)
	return s.Points(unit), lists.UpTo(count + opening)[count:], nil
}
