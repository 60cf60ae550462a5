// Package lists makes and applies lists of indices.
package lists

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
