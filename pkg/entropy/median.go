package entropy

import (
	"math"

	"github.com/gamut-sim/gamut/pkg/rows"
)

// entry is a point while the tree is built.
type entry struct {
	key float64 // its coordinate on the axis being split
	row int32
}

// widestAxis returns the axis along which the points spread most. It judges by
// a sample, unless that shows no spread at all.
func widestAxis(entries []entry, points rows.Matrix) (axis int) {
	const sample = 32
	if points.Cols == 1 {
		return 0
	}
	for step := max(1, len(entries)/sample); ; step = 1 {
		widest := 0.0
		for c := range points.Cols {
			if s := spread(entries, step, points.Data[c:], points.Cols); s > widest {
				axis, widest = c, s
			}
		}
		if widest > 0 || step == 1 {
			return axis
		}
	}
}

// spread returns the total distance, along one column, between each step-th
// entry and its opposite number in the second half.
func spread(entries []entry, step int, column []float64, stride int) (total float64) {
	half := len(entries) / 2
	for i := 0; i+half < len(entries); i += step {
		total += math.Abs(column[int(entries[i].row)*stride] - column[int(entries[i+half].row)*stride])
	}
	return total
}

// selectNth moves the entry of rank n to place n, with no greater key before it
// and no lesser one after it, in linear expected time (Hoare, 1961).
func selectNth(entries []entry, n int) {
	// Pivots come from a fixed pseudo-random sequence, so that no regular order is slow.
	state := uint64(len(entries))
	draw := func() float64 {
		state = state*6364136223846793005 + 1442695040888963407
		return entries[(state>>32)*uint64(len(entries))>>32].key
	}
	for len(entries) > 1 {
		a, b, c := draw(), draw(), draw()
		pivot := max(min(a, b), min(max(a, b), c))
		cut := partition(entries, pivot)
		if cut == 0 {
			// The pivot is the least key. Its ties are set aside all at once.
			if cut = partition(entries, math.Nextafter(pivot, math.Inf(1))); n < cut {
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
func partition(entries []entry, pivot float64) (below int) {
	for i, e := range entries {
		entries[i], entries[below] = entries[below], e
		step := 0
		if e.key < pivot {
			step = 1
		}
		below += step
	}
	return below
}
