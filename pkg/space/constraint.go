package space

import "github.com/gamut-sim/gamut/pkg/rows"

// Constrained reports whether the space has constraints.
func (s *Space) Constrained() bool { return false }

// Feasible reports for each point whether it meets the constraints.
func (s *Space) Feasible(points rows.Matrix) []bool {
	feasible := make([]bool, points.Rows)
	for i := range feasible {
		feasible[i] = true
	}
	return feasible
}
