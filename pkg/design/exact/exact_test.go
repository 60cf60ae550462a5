package exact

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/gamut-sim/gamut/internal/kernels/linalg"
	"github.com/gamut-sim/gamut/internal/kernels/simd"
)

var relaxations = []Relaxation{diagonalOnly, byFactorization, byComplement, byLinx}

// randomProblem draws a small problem: of full rank or not, with blocks or
// without, well conditioned or from a smooth kernel, perhaps with a repeat.
func randomProblem(seed uint64) Problem {
	rng := rand.New(rand.NewPCG(seed, 1))
	n, width := 7+rng.IntN(4), 1+rng.IntN(3)
	size := 2 + rng.IntN(n-4)
	factor := linalg.New(n*width, size*width+rng.IntN(n*width))
	decay := math.Pow(1e-3, float64(seed%2)/float64(factor.Cols))
	for i := range factor.Data {
		factor.Data[i] = rng.NormFloat64() * math.Pow(decay, float64(i%factor.Cols)) * math.Pow(10, float64(i/factor.Cols%width))
	}
	if seed%5 == 0 {
		linalg.Copy(factor.Slice(n*width-width, n*width, 0, factor.Cols), factor.Slice(0, width, 0, factor.Cols))
	}
	c := linalg.New(n*width, n*width)
	linalg.Syrk(linalg.NoTrans, 1, factor, 0, c)
	return Problem{c, width, size}
}

func logDetOf(p Problem, design []int) float64 {
	var m linalg.Matrix
	p.gather(&m, design, design)
	logDet, _ := mat.LogDet(mat.NewDense(m.Rows, m.Cols, m.Data))
	return logDet
}

func designs(p Problem) [][]int { return combin.Combinations(p.Covariance.Rows/p.Width, p.Size) }

// From a poor start and with each relaxation, the tree must find what
// enumeration finds, and no bound on the way may fall below it.
func TestTheTreeEqualsEnumeration(t *testing.T) {
	for seed := range uint64(40) {
		original, want := randomProblem(seed), math.Inf(-1)
		for _, design := range designs(original) {
			want = max(want, logDetOf(original, design))
		}
		for i, r := range append(relaxations, unchosen, unchosen) {
			tree, _, err := New(t.Context(), randomProblem(seed), 0)
			if err != nil {
				t.Fatal(err)
			}
			if i <= len(relaxations) {
				tree.mostEnumerated = 0
			}
			first := designs(original)[0]
			s := tree.Start(first, logDetOf(original, first))
			for s.Relaxation = r; !s.Proved(); {
				if err := tree.Step(t.Context(), &s); err != nil || s.UpperBound() < want-Tolerance {
					t.Fatalf("seed %d, relaxation %d: bound %v under the optimum %v, error %v", seed, r, s.UpperBound(), want, err)
				}
			}
			if got := logDetOf(original, s.Best); math.Abs(got-want) > Tolerance || math.Abs(s.LogDet-got) > Tolerance {
				t.Errorf("seed %d, relaxation %d: found %v and reported %v, want %v", seed, r, got, s.LogDet, want)
			}
		}
	}
}

func TestPlanesLieAboveEveryDesign(t *testing.T) {
	tighter := map[Relaxation]int{}
	for seed := range uint64(30) {
		p := randomProblem(seed)
		roundBlocks(p.Covariance, p.Width)
		for _, r := range relaxations {
			v := &solver{Problem: p, rest: p}
			v.planes.reset(p)
			diagonal := v.planes.bound
			node := Node{Weights: make([]float64, len(v.planes.gains))}
			if v.relax(t.Context(), r, &node, logDetOf(p, designs(p)[0]), rootEffort) < diagonal {
				tighter[r]++
			}
			for _, design := range designs(p) {
				bound := v.planes.bound
				for j := range node.Weights {
					if slices.Contains(design, j) {
						bound = min(bound, v.planes.ifTaken[j])
					} else {
						bound = min(bound, v.planes.ifDropped[j])
					}
				}
				if got := logDetOf(p, design); got > bound+Tolerance {
					t.Fatalf("seed %d, relaxation %d: design %v has %v, above its bound %v", seed, r, design, got, bound)
				}
			}
		}
	}
	for _, r := range relaxations[1:] {
		if tighter[r] == 0 {
			t.Errorf("relaxation %d never beat the diagonal bound", r)
		}
	}
}

func TestProjectionIsFeasibleAndKeepsAFeasiblePoint(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 3))
	for range 200 {
		x, reach := make([]float64, 12), make([]float64, 12)
		for j := range x {
			x[j], reach[j] = 3*rng.NormFloat64(), math.Exp(2*rng.NormFloat64())
		}
		size := 1 + rng.IntN(11)
		project(x, reach, size)
		again := slices.Clone(x)
		project(again, reach, size)
		simd.Sub(again, again, x)
		if math.Abs(simd.Sum(x)-float64(size)) > 1e-9 || slices.Min(x) < 0 || slices.Max(x) > 1 || simd.Dot(again, again) > 1e-18 {
			t.Fatalf("projected to %v for size %d, and then moved by %v", x, size, again)
		}
	}
}
