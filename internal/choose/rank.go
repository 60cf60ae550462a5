// Package choose picks elements of a sample: by rank, by weight, or so that
// they lie far apart.
package choose

import "math"

// Entry is a row of a sample with the key that orders it, which is never NaN.
type Entry struct {
	Key float64
	Row int32
}

// Ranked returns the value that sorting would put at k. No value may be NaN.
func Ranked(values []float64, k int) float64 {
	entries := make([]Entry, len(values))
	for i, v := range values {
		entries[i].Key = v
	}
	Quickselect(entries, k)
	return entries[k].Key
}

// Quickselect moves the entry of rank n to place n, with no greater key before it
// and no lesser one after it, in linear expected time (Hoare, 1961).
func Quickselect(entries []Entry, n int) {
	// Pivots come from a fixed pseudo-random sequence, so that no regular order is slow.
	state := uint64(len(entries))
	draw := func() float64 {
		state = state*6364136223846793005 + 1442695040888963407
		return entries[(state>>32)*uint64(len(entries))>>32].Key
	}
	for len(entries) > 1 {
		a, b, c := draw(), draw(), draw()
		pivot := max(min(a, b), min(max(a, b), c))
		cut := partition(entries, pivot)
		if cut == 0 {
			// The pivot is the least key. Its ties are set aside all at once.
			if cut = partition(entries, math.Nextafter(pivot, math.Inf(1))); n < cut || math.IsInf(pivot, 1) {
				return
			}
		}
		if n < cut {
			entries = entries[:cut]
		} else {
			entries, n = entries[cut:], n-cut
		}
	}
}

// partition moves the keys below pivot to the front, and counts them. It swaps
// every time, which is cheaper than a branch that cannot be predicted.
func partition(entries []Entry, pivot float64) (below int) {
	for i, e := range entries {
		entries[i], entries[below] = entries[below], e
		step := 0
		if e.Key < pivot {
			step = 1
		}
		below += step
	}
	return below
}
