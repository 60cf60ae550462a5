package emulator

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// start is a place to descend from: a factor on every inverse length, and the
// share of noise.
type start struct{ rate, noise float64 }

// usualStarts covers two explanations of some runs: smooth and exact, or noisy.
// The second lowers the errors on Friedman's function in
// BenchmarkSequentialAgainstLatinHypercube by a tenth.
var usualStarts = []start{{0.7, 1e-8}, {1.5, 1e-2}}

func (f *family) at(s start) []float64 {
	at := make([]float64, len(f.hyperparameters))
	for i, k := range f.hyperparameters {
		switch k.role {
		case rateRole:
			at[i] = k.centre + math.Log(s.rate)
		case noiseRole:
			at[i] = math.Log(s.noise)
		}
	}
	return at
}

// starts returns the usual starts, and the best of some guesses in which the
// inputs matter unequally. From equal lengths, an output that varies quickly
// along a few inputs looks like noise. Plenty of derivatives leave no such doubt.
func (l *likelihood) starts(ctx context.Context) [][]float64 {
	const keptGuesses, plenty = 2, 150
	var starts [][]float64
	for _, s := range usualStarts {
		starts = append(starts, l.at(s))
	}
	if l.given.Theta != nil || l.kinds > 1 && l.blocks[0].runs.count() > plenty {
		return starts
	}
	var guesses []descent
	for _, shifts := range unequalRates(len(l.widths)) {
		at := l.at(start{1, 1e-3})
		for i, k := range l.hyperparameters {
			if k.role == rateRole {
				at[i] += shifts[k.index]
			}
		}
		guesses = append(guesses, descent{at: at, deviance: l.deviance(ctx, at)})
	}
	slices.SortStableFunc(guesses, func(a, b descent) int { return cmp.Compare(a.deviance, b.deviance) })
	for _, guess := range guesses[:keptGuesses] {
		starts = append(starts, guess.at)
	}
	return starts
}

// unequalRates returns shifts of the logarithms of the inverse lengths: for each
// input, two in which it alone is quick.
func unequalRates(inputs int) (shifts [][]float64) {
	for input := range inputs {
		for _, quick := range []float64{1.3, 2.5} {
			shift := slices.Repeat([]float64{-1}, inputs)
			shift[input] = quick
			shifts = append(shifts, shift)
		}
	}
	return shifts
}
