// Package lists makes lists of indices, and picks from lists.
package lists

import (
	"cmp"
	"slices"

	"github.com/gamut-sim/gamut/internal/random"
)

// UpTo returns 0, 1, …, n − 1.
func UpTo(n int) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	return indices
}

// Sample returns at most limit of the indices below n, in order: one from each
// of as many equal runs. A fixed stride would fall in step with a grid. Stored
// designs' default kernels follow from it, so its picks must never change.
func Sample(n, limit int) []int {
	if n <= limit {
		return UpTo(n)
	}
	indices, stream := make([]int, limit), random.New(0, "sample")
	for i := range indices {
		lo, hi := i*n/limit, (i+1)*n/limit
		indices[i] = lo + stream.IntN(hi-lo)
	}
	return indices
}

// Pick returns the elements at the indices, in their order.
func Pick[T any](from []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, at := range indices {
		picked[i] = from[at]
	}
	return picked
}

// Distinct returns the values in ascending order, each once.
func Distinct[T cmp.Ordered](values []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

// Map returns f of each element.
func Map[T, U any](from []T, f func(T) U) []U {
	mapped := make([]U, len(from))
	for i, x := range from {
		mapped[i] = f(x)
	}
	return mapped
}
