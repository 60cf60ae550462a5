package simd32

import "math"

// The plain Go forms of the operations that have no Go operator. Comparisons
// treat NaN as the vector instructions do.

func ifLess(a, b, then, otherwise float32) float32 {
	if a < b {
		return then
	}
	return otherwise
}

func larger(a, b float32) float32  { return ifLess(b, a, a, b) }
func smaller(a, b float32) float32 { return ifLess(a, b, a, b) }
func abs(x float32) float32        { return float32(math.Abs(float64(x))) }
func sqrt(x float32) float32       { return float32(math.Sqrt(float64(x))) }
func exp(x float32) float32        { return float32(math.Exp(float64(x))) }
func log(x float32) float32        { return float32(math.Log(float64(x))) }
