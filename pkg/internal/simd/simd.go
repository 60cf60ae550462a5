// Package simd applies arithmetic to whole slices of float64.
//
// The destination comes first and sets the length. It may be one of the
// inputs, but must not overlap one otherwise. A shorter input panics.
package simd

import "math"

// Dot returns Σ x·y over the length of x.
func Dot(x, y []float64) (sum float64) {
	for i := range x {
		sum += x[i] * y[i]
	}
	return sum
}

// Sum returns Σ x.
func Sum(x []float64) (sum float64) {
	for i := range x {
		sum += x[i]
	}
	return sum
}

// ArgMax returns the first index of the greatest element, ignoring NaN, or -1
// if there is none.
func ArgMax(x []float64) int {
	best := -1
	for i, v := range x {
		if best < 0 && !math.IsNaN(v) || best >= 0 && v > x[best] {
			best = i
		}
	}
	return best
}

// Add sets dst = x + y.
func Add(dst, x, y []float64) {
	for i := range dst {
		dst[i] = x[i] + y[i]
	}
}

// Sub sets dst = x − y.
func Sub(dst, x, y []float64) {
	for i := range dst {
		dst[i] = x[i] - y[i]
	}
}

// Mul sets dst = x·y.
func Mul(dst, x, y []float64) {
	for i := range dst {
		dst[i] = x[i] * y[i]
	}
}

// Div sets dst = x/y.
func Div(dst, x, y []float64) {
	for i := range dst {
		dst[i] = x[i] / y[i]
	}
}

// Min sets dst to the lesser of x and y, or NaN if either is.
func Min(dst, x, y []float64) {
	for i := range dst {
		dst[i] = min(x[i], y[i])
	}
}

// Max sets dst to the greater of x and y, or NaN if either is.
func Max(dst, x, y []float64) {
	for i := range dst {
		dst[i] = max(x[i], y[i])
	}
}

// MulAdd sets dst = x·y + z, rounded once.
func MulAdd(dst, x, y, z []float64) {
	for i := range dst {
		dst[i] = math.FMA(x[i], y[i], z[i])
	}
}

// Axpy adds a·x to dst.
func Axpy(dst []float64, a float64, x []float64) {
	for i := range dst {
		dst[i] = math.FMA(a, x[i], dst[i])
	}
}

// Scale sets dst = a·x.
func Scale(dst []float64, a float64, x []float64) {
	for i := range dst {
		dst[i] = a * x[i]
	}
}

// AddConst sets dst = a + x.
func AddConst(dst []float64, a float64, x []float64) {
	for i := range dst {
		dst[i] = a + x[i]
	}
}

// AddSquaredDiff adds w·(x − c)² to dst.
func AddSquaredDiff(dst []float64, w float64, x []float64, c float64) {
	for i := range dst {
		dst[i] = math.FMA(w*(x[i]-c), x[i]-c, dst[i])
	}
}

// AddAbsDiff adds w·|x − c| to dst.
func AddAbsDiff(dst []float64, w float64, x []float64, c float64) {
	for i := range dst {
		dst[i] = math.FMA(w, math.Abs(x[i]-c), dst[i])
	}
}

// Abs applies [math.Abs].
func Abs(dst, x []float64) {
	for i := range dst {
		dst[i] = math.Abs(x[i])
	}
}

// Sqrt applies [math.Sqrt].
func Sqrt(dst, x []float64) {
	for i := range dst {
		dst[i] = math.Sqrt(x[i])
	}
}

// Exp applies [math.Exp].
func Exp(dst, x []float64) {
	for i := range dst {
		dst[i] = math.Exp(x[i])
	}
}

// Expm1 applies [math.Expm1].
func Expm1(dst, x []float64) {
	for i := range dst {
		dst[i] = math.Expm1(x[i])
	}
}

// Log applies [math.Log].
func Log(dst, x []float64) {
	for i := range dst {
		dst[i] = math.Log(x[i])
	}
}

// Log1p applies [math.Log1p].
func Log1p(dst, x []float64) {
	for i := range dst {
		dst[i] = math.Log1p(x[i])
	}
}

// Sin applies [math.Sin].
func Sin(dst, x []float64) {
	for i := range dst {
		dst[i] = math.Sin(x[i])
	}
}

// Cos applies [math.Cos].
func Cos(dst, x []float64) {
	for i := range dst {
		dst[i] = math.Cos(x[i])
	}
}

// Tanh applies [math.Tanh].
func Tanh(dst, x []float64) {
	for i := range dst {
		dst[i] = math.Tanh(x[i])
	}
}
