package table

import (
	"math"
	"strconv"
)

// FormatNumber returns x as tables show it: the shortest text that reads back
// exactly, with an exponent only for the very large and the very small.
func FormatNumber(x float64) string { return string(appendNumber(nil, x)) }

func appendNumber(dst []byte, x float64) []byte {
	switch size := math.Abs(x); {
	case size < 1e15 && x == math.Trunc(x):
		return strconv.AppendInt(dst, int64(x), 10)
	case math.IsInf(x, 1):
		return append(dst, "Inf"...)
	case size < 1e-4 || size >= 1e15:
		return strconv.AppendFloat(dst, x, 'e', -1, 64)
	}
	return strconv.AppendFloat(dst, x, 'f', -1, 64)
}
