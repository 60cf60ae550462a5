package sim

import (
	"slices"

	"github.com/gamut-sim/gamut/internal/random"
)

// Slice returns a view of the batch's runs from lo up to hi.
func (b *Batch) Slice(lo, hi int) *Batch {
	part := *b
	part.First, part.Points, part.Seeds = b.First+lo, b.Points.Slice(lo, hi), b.Seeds[lo:hi]
	return &part
}

// Extend adds the answers to the runs that follow a's own.
func (a *Answers) Extend(more *Answers) {
	for row, reason := range more.Failures {
		if a.Failures == nil {
			a.Failures = map[int]string{}
		}
		a.Failures[a.Outputs.Rows+row] = reason
	}
	a.Outputs.Extend(more.Outputs)
	a.Jacobians.Extend(more.Jacobians)
	a.Scores.Extend(more.Scores)
	a.Notes = MergeNotes(a.Notes, more.Notes)
	a.Approximations = MergeNotes(a.Approximations, more.Approximations)
	a.Work = append(a.Work, more.Work...)
	a.Calls += more.Calls
}

// MergeNotes returns the notes of both lists once each, in an order that does
// not depend on how runs were split into batches.
func MergeNotes(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// ReplicateSeed returns the seed of one of the runs behind a row of a table.
// The first has the row's own seed.
func ReplicateSeed(row int32, replicate int) int32 {
	if replicate == 0 {
		return row
	}
	return random.RunSeed(int64(row), replicate)
}
