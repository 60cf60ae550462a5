// Package choose picks elements of a sample: by rank, by weight, or so that
// they lie far apart.
package choose

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// Entry is a row of a sample with the key that orders it, which is never NaN.
type Entry struct {
	Key float64
	Row int32
}

func entriesOf(values []float64) []Entry {
	entries := make([]Entry, len(values))
	for i, v := range values {
		entries[i] = Entry{v, int32(i)}
	}
	return entries
}

// Ranked returns the value that sorting would put at k. No value may be NaN.
func Ranked(values []float64, k int) float64 {
	entries := entriesOf(values)
	Quickselect(entries, k)
	return entries[k].Key
}

// Quickselect moves the entry of rank n to place n, with no greater key before it
// and no lesser one after it, in linear expected time (Hoare, 1961).
func Quickselect(entries []Entry, n int) {
	for source := pivots(len(entries)); len(entries) > 1; {
		switch cut, tied := source.split(entries); {
		case n >= cut:
			entries, n = entries[cut:], n-cut
		case tied:
			return
		default:
			entries = entries[:cut]
		}
	}
}

// QuickselectWeight is [Quickselect] for the rank at which the weights of the rows
// first add up to the given sum. It returns that rank, or the last.
func QuickselectWeight(entries []Entry, weights []float64, sum float64) (rank int) {
	for source := pivots(len(entries)); len(entries) > 1; {
		cut, tied := source.split(entries)
		if tied {
			cut = (cut + 1) / 2
		}
		below := 0.0
		for _, e := range entries[:cut] {
			below += weights[e.Row]
		}
		if below >= sum {
			entries = entries[:cut]
		} else {
			entries, sum, rank = entries[cut:], sum-below, rank+cut
		}
	}
	return rank
}

// Sort sorts values, and returns the index that each had. It takes a third of the
// time of the standard library's sorts, whose branches cannot be predicted.
func Sort(values []float64) (from []int) {
	entries, source := entriesOf(values), pivots(len(values))
	source.sort(entries, 4*bits.Len(uint(len(values))))
	from = make([]int, len(values))
	for i, e := range entries {
		values[i], from[i] = e.Key, int(e.Row)
	}
	return from
}

// pivots come from a fixed pseudo-random sequence, so that no regular order is slow.
type pivots uint64

// sort is quicksort, down to a depth that only NaNs or bad luck reach.
func (p *pivots) sort(entries []Entry, depth int) {
	for ; len(entries) > 8; depth-- {
		if depth == 0 {
			slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Key, b.Key) })
			return
		}
		cut, tied := p.split(entries)
		if !tied {
			p.sort(entries[:cut], depth-1)
		}
		entries = entries[cut:]
	}
	for i, e := range entries {
		for ; i > 0 && e.Key < entries[i-1].Key; i-- {
			entries[i] = entries[i-1]
		}
		entries[i] = e
	}
}

// split moves some of the least keys to the front, and counts them. They are
// never none, and they are all only if they are tied.
func (p *pivots) split(entries []Entry) (cut int, tied bool) {
	draw := func() float64 {
		*p = *p*6364136223846793005 + 1442695040888963407
		return entries[uint64(*p>>32)*uint64(len(entries))>>32].Key
	}
	a, b, c := draw(), draw(), draw()
	pivot := max(min(a, b), min(max(a, b), c))
	if cut = partition(entries, pivot); cut > 0 {
		return cut, false
	}
	// The pivot is the least key. Its ties are set aside all at once.
	if math.IsInf(pivot, 1) {
		return len(entries), true
	}
	return partition(entries, math.Nextafter(pivot, math.Inf(1))), true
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
