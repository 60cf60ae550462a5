// Package numeric holds what package math lacks for single numbers.
package numeric

import (
	"math"
	"strconv"
)

// Finite reports whether x is neither infinite nor NaN.
func Finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// Round returns the number nearest to x that has so many significant digits.
func Round(x float64, digits int) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	return short
}
