package linalg

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/testkit"
)

// spectra give the lower triangles of matrices that trouble eigenvalue solvers.
var spectra = map[string]func(n, i, j int, noise float64) float64{
	"random":   func(_, _, _ int, noise float64) float64 { return noise },
	"zero":     func(_, _, _ int, _ float64) float64 { return 0 },
	"rank one": func(_, _, _ int, _ float64) float64 { return 1 },
	"huge":     func(_, _, _ int, noise float64) float64 { return 1e300 * noise },
	"tiny":     func(_, _, _ int, noise float64) float64 { return 1e-290 * noise },
	"graded":   func(_, i, j int, noise float64) float64 { return math.Ldexp(noise, -3*(i+j)) },
	"rising":   func(_, i, j int, noise float64) float64 { return math.Ldexp(noise, i+j) },
	"Hilbert":  func(_, i, j int, _ float64) float64 { return 1 / float64(i+j+1) },
	"cluster":  func(_, i, j int, noise float64) float64 { return indicator(i == j) + 1e-15*noise },
	"path":     func(_, i, j int, _ float64) float64 { return -indicator(i == j+1) },
	"grid":     func(_, i, j int, _ float64) float64 { return math.Exp(-math.Abs(float64(i%7-j%7)) - float64(i/7-j/7)) },
	"Wilkinson": func(n, i, j int, _ float64) float64 {
		return indicator(i == j)*math.Abs(float64(i-n/2)) + indicator(i == j+1)
	},
	"glued": func(_, i, j int, _ float64) float64 {
		return indicator(i == j)*math.Abs(float64(i%21-10)) + indicator(i == j+1)*max(indicator(i%21 != 0), 1e-12)
	},
}

func indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func TestEigen(t *testing.T) {
	for name, element := range spectra {
		for _, n := range []int{1, 2, 3, 8, 9, 21, 64, 105} {
			a := randomMatrix(n, n)
			for i := range n {
				for j := range i + 1 {
					a.Set(i, j, element(n, i, j, a.At(i, j)))
				}
			}
			Mirror(a)
			values, alone := make([]float64, n), make([]float64, n)
			vectors := everywhere(t, spoilUpper(a), func(a Matrix) { testkit.Check(t, Eigen(t.Context(), values, a, a)) })
			testkit.Check(t, Eigenvalues(t.Context(), alone, a))

			// Orthonormal vectors with small residuals prove the values too.
			roundings := 4e-16 * float64(n+4)
			tolerance := roundings * floats.Norm(values, math.Inf(1))
			if !slices.Equal(alone, values) || !slices.IsSorted(values) {
				t.Fatalf("%s %d: got %v with vectors and %v without", name, n, values, alone)
			}
			checkClose(t, fmt.Sprint(name, n, " V·Vᵀ"), naive(NoTrans, Trans, 1, vectors, vectors, 0, a), identity(n), roundings)
			stretched := clone(vectors)
			for i, value := range values {
				floats.Scale(value, stretched.Row(i))
			}
			checkClose(t, fmt.Sprint(name, n, " V·A"), naive(NoTrans, NoTrans, 1, vectors, a, 0, a), stretched, tolerance)
		}
	}
}

func TestLargeEigenproblem(t *testing.T) {
	testkit.SkipIfShort(t)
	const n = 760 // enough to be shared among cores
	a, values, vectors := positive(n), make([]float64, n), New(n, n)
	testkit.Check(t, Eigen(t.Context(), values, vectors, a))
	logDet := 0.0
	for i, value := range values {
		logDet += math.Log(value)
		residual := slices.Clone(vectors.Row(i))
		Gemv(NoTrans, 1, a, vectors.Row(i), -value, residual)
		if r, length := floats.Norm(residual, 2), floats.Norm(vectors.Row(i), 2); !(r < 1e-13 && math.Abs(length-1) < 1e-13) {
			t.Fatalf("vector %d has length %v and residual %v", i, length, r)
		}
	}
	if want := (n - 1) * math.Log(0.75); math.Abs(logDet-want) > 1e-10 {
		t.Errorf("the values give ln det = %v, want %v", logDet, want)
	}
}

func TestEigenRefusesWhatIsNotFinite(t *testing.T) {
	for _, v := range []float64{math.NaN(), math.Inf(-1)} {
		a := positive(5)
		a.Set(3, 1, v)
		if err := Eigenvalues(t.Context(), make([]float64, 5), a); !errors.Is(err, ErrNoConvergence) {
			t.Errorf("with %v: %v", v, err)
		}
	}
}
