package space

import "slices"

// Cell returns the unit coordinates at which discrete parameter i has the given
// value: those from lo up to hi.
func (s *Space) Cell(i int, value float64) (lo, hi float64) {
	a := &s.axes[i]
	if a.numbers != nil {
		value = float64(slices.Index(a.numbers, value))
	}
	return a.distance(value-0.5) / a.span, a.distance(value+0.5) / a.span
}
