package rare

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/choose"
)

// strongSkew is how many times as far one end of the margins must lie from their middle
// as the other, for a logarithm to be taken.
const strongSkew = 10

// unskewed returns the margins, or if they span orders of magnitude their shifted logarithms,
// which keep each sign. An emulator of such margins as they are is wrong by more than the
// threshold where they are small, and sees hits there.
//
// The quantiles are those of the opening runs, as later ones crowd at the threshold.
func unskewed(margins []float64, opening int) []float64 {
	low, high := min(slices.Min(margins), 0), max(slices.Max(margins), 0)
	// The median must be the same from both sides, or two even clusters would look skewed both ways.
	middle := choose.Ranked(margins[:opening], (opening-1)/2)/2 + choose.Ranked(margins[:opening], opening/2)/2
	if middle-low > strongSkew*(high-middle) {
		mirrored := unskewed(floats.ScaleTo(make([]float64, len(margins)), -1, margins), opening)
		return floats.ScaleTo(mirrored, -1, mirrored)
	}
	// A three-parameter lognormal through those three values starts this far below the least.
	shift := (middle - low) * (middle - low) / (high + low - 2*middle)
	// Far from the threshold, the least few would make a sharp dip, which the emulator takes for noise.
	shift += min(choose.Ranked(margins[:opening], opening/4)-low, -low/100)
	if high-middle <= strongSkew*(middle-low) || low-shift == low {
		return margins
	}
	logs := make([]float64, len(margins))
	for i, margin := range margins {
		logs[i] = math.Log1p(margin / (shift - low))
	}
	return logs
}
