// Package lists makes lists of indices, and picks from lists.
package lists

import (
	"cmp"
	"slices"
)

// UpTo returns 0, 1, …, n − 1.
func UpTo(n int) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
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
