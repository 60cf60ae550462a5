package entropy

import (
	"math"
	"slices"
)

// ties says how widely the values on an axis are spread, as shares of its span.
type ties struct {
	// cell is the width for every value: the axis's resolution.
	cell float64
	// atoms are the values that recur on an axis that is otherwise continuous.
	atoms []float64
}

const (
	// finestCell is the resolution of a continuous axis. Differences below it
	// are taken for rounding.
	finestCell = 1e-6
	// atomCell is the room that a point mass is given, and so about the share
	// of runs that a proposal spends on it.
	atomCell = 1.0 / 128
	// atomRuns is how often a value must recur to be a point mass.
	atomRuns = 3
)

// findTies finds the lattice that sorted values lie on, or else their point
// masses. It overwrites values.
func findTies(values []float64, span float64) ties {
	t := ties{cell: finestCell}
	for i := atomRuns - 1; i < len(values); i++ {
		if v := values[i]; v == values[i+1-atomRuns] && (t.atoms == nil || t.atoms[len(t.atoms)-1] != v) {
			t.atoms = append(t.atoms, v)
		}
	}
	if t.atoms != nil {
		if cells := latticeCells(slices.Compact(values), span); cells > 0 {
			return ties{cell: 1 / cells}
		}
	}
	return t
}

// latticeCells returns how many equal steps cross the span such that every
// value falls on one, or 0 if there is no such number. The step is the least
// gap or a simple fraction of it, as few runs may show no neighbouring pair.
func latticeCells(sorted []float64, span float64) float64 {
	const (
		finestFraction = 12
		tolerance      = 1e-3 // of a step
	)
	gap := span
	for i := 1; i < len(sorted); i++ {
		if g := sorted[i] - sorted[i-1]; g > 1e-3*finestCell*span {
			gap = min(gap, g)
		}
	}
	for fraction := 1.0; fraction <= finestFraction; fraction++ {
		cells := math.Round(span / gap * fraction)
		if cells > 1/finestCell {
			break
		}
		if !slices.ContainsFunc(sorted, func(v float64) bool {
			steps := (v - sorted[0]) / span * cells
			return math.Abs(steps-math.Round(steps)) > tolerance
		}) {
			return cells
		}
	}
	return 0
}

func (t *ties) isAtom(value float64) bool {
	_, found := slices.BinarySearch(t.atoms, value)
	return found
}

func (t *ties) cellAt(value float64) float64 {
	if t.isAtom(value) {
		return atomCell
	}
	return t.cell
}
