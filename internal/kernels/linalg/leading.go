package linalg

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/random"
)

// Leading returns about the k greatest eigenvalues of AᵀA, in ascending order, and
// their vectors as rows. Subspace iteration keeps the cost linear in the width of A,
// which must be at least k.
func Leading(ctx context.Context, a Matrix, k, iterations int) ([]float64, Matrix, error) {
	stream := random.New(0, "subspace")
	normal, basis, images := rand.New(&stream), New(k, a.Cols), New(k, a.Rows)
	for i := range images.Data {
		images.Data[i] = normal.NormFloat64()
	}
	for range iterations {
		Gemm(NoTrans, NoTrans, 1, images, a, 0, basis)
		orthonormalise(basis, normal)
		Gemm(NoTrans, Trans, 1, basis, a, 0, images)
	}
	values, small, vectors := make([]float64, k), New(k, k), New(k, a.Cols)
	Syrk(NoTrans, 1, images, 0, small)
	err := Eigen(ctx, values, small, small)
	Gemm(NoTrans, NoTrans, 1, small, basis, 0, vectors)
	return values, vectors, err
}

// orthonormalise does so to the rows, by Gram-Schmidt. One that depends on those
// before it is replaced by a random one.
func orthonormalise(m Matrix, r *rand.Rand) {
	for i := 0; i < m.Rows; {
		v := m.Row(i)
		before := simd.Dot(v, v)
		for k := range 2 * i { // twice, for rounding
			simd.Axpy(v, -simd.Dot(v, m.Row(k%i)), m.Row(k%i))
		}
		if after := simd.Dot(v, v); after > 1e-20*before {
			simd.Scale(v, 1/math.Sqrt(after), v)
			i++
			continue
		}
		for j := range v {
			v[j] = r.NormFloat64()
		}
	}
}
