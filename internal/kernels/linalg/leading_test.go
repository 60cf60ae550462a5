package linalg

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/testkit"
)

func TestLeadingAgreesWithTheWholeSpectrum(t *testing.T) {
	const height, width, k = 50, 20, 6
	// The lower ranks leave fewer directions than are asked for.
	for _, rank := range []int{1, 3, k} {
		a := naive(NoTrans, NoTrans, 1, randomMatrix(height, rank), randomMatrix(rank, width), 0, New(height, width))
		want, gram := make([]float64, width), naive(Trans, NoTrans, 1, a, a, 0, New(width, width))
		if err := Eigen(t.Context(), want, gram, gram); err != nil {
			t.Fatal(err)
		}
		values, vectors, err := Leading(t.Context(), a, k, 2)
		if err != nil {
			t.Fatal(err)
		}
		checkClose(t, "the vectors' products", naive(NoTrans, Trans, 1, vectors, vectors, 0, identity(k)), identity(k), 1e-12)
		for i, value := range values {
			testkit.Near(t, "an eigenvalue", value, want[width-k+i], 1e-12*want[width-1])
			if i >= k-rank {
				testkit.Near(t, "a vector's cosine", math.Abs(floats.Dot(vectors.Row(i), gram.Row(width-k+i))), 1, 1e-9)
			}
		}
	}
}
