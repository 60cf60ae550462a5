package design

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

func cube(dim int, constraints ...string) *space.Space {
	var parameters []space.Parameter
	for i := range dim {
		parameters = append(parameters, space.Parameter{Name: "x" + strconv.Itoa(i+1), Min: new(0.0), Max: new(1.0)})
	}
	return testkit.Must(space.New(parameters, constraints))
}

func process(s *space.Space, spec gp.KernelSpec, slopes ...int) Process {
	scaling := testkit.Must(gp.NewScaling(gp.SpaceAxes(s), ""))
	return Process{testkit.Must(gp.NewKernel(spec, scaling.Widths())), scaling, slopes}
}

func kernel(name string, theta float64) gp.KernelSpec {
	return gp.KernelSpec{Type: name, Theta: gp.Theta{theta}}
}

// among returns the problem of choosing from points of the unit cube.
func among(points rows.Matrix, spec gp.KernelSpec, method Method, size int, slopes ...int) Problem {
	p, _ := Placement{Process: process(cube(points.Cols), spec, slopes...), Candidates: points}.Problem(size)
	p.Method = method
	return p
}

func randomPoints(rng *rand.Rand, n, dim int) rows.Matrix {
	points := rows.New(n, dim)
	for i := range points.Data {
		points.Data[i] = rng.Float64()
	}
	return points
}

// randomMatrix returns a covariance of the given rank with uneven variances.
func randomMatrix(rng *rand.Rand, sites, width, rank int) *Matrix {
	factor, m := linalg.New(sites*width, rank), linalg.New(sites*width, sites*width)
	for i := range factor.Rows {
		scale := math.Exp(rng.NormFloat64() / 4)
		for j := range rank {
			factor.Set(i, j, scale*rng.NormFloat64())
		}
	}
	linalg.Syrk(linalg.NoTrans, 1, factor, 0, m)
	return &Matrix{m, width}
}

// logDetOf takes a log-determinant by gonum's LU factorisation.
func logDetOf(c Covariance, sites ...[]int) float64 {
	m := dense(c, slices.Concat(sites...))
	if m.Rows == 0 {
		return 0
	}
	logDet, _ := mat.LogDet(mat.NewDense(m.Rows, m.Cols, m.Data))
	return logDet
}

// enumerate returns the greatest value of any size of the candidates.
func enumerate(candidates []int, size int, value func(sites []int) float64) float64 {
	best := math.Inf(-1)
	for _, positions := range combin.Combinations(len(candidates), size) {
		best = max(best, value(lists.Pick(candidates, positions)))
	}
	return best
}

// testTable reads a published data set.
func testTable(t testing.TB, name string) *table.Table {
	return testkit.Must(table.Read(testkit.Data(t, name), table.Options{Headerless: true}))
}

func testMatrix(t testing.TB, name string) *Matrix {
	if name += ".csv"; name == "cov2000.csv" {
		name += ".gz"
	}
	cells := testTable(t, name)
	m := linalg.New(cells.Len(), cells.Len())
	for j := range m.Rows {
		copy(m.Row(j), testkit.Must(cells.Numbers(j)))
	}
	return testkit.Must(NewMatrix(t.Context(), m))
}

func fromMatrix(m *Matrix, method Method, size int) Problem {
	return Problem{Covariance: m, Candidates: lists.UpTo(m.Len()), Stages: []int{size}, Method: method, Seed: 1}
}
