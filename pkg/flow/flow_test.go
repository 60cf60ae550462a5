package flow

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/kernels/isa/isatest"
	"github.com/gamut-sim/gamut/internal/kernels/simd32"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/rows"
)

var (
	paper   = Architecture{Dim: 3, Masks: Autoregressive, Layers: 5, Hidden: 20, Blocks: 2}
	typical = Architecture{Dim: 3, Masks: Coupling, Layers: 6, Hidden: 24, Blocks: 1, Bins: 8}

	// variety has every path through the layers, and widths that leave every remainder.
	variety = []Architecture{
		{1, Coupling, 2, 4, 1, 4},
		{1, Autoregressive, 2, 4, 0, 0},
		{2, Coupling, 0, 4, 0, 0},
		{2, Coupling, 2, 5, 0, 1},
		{5, Coupling, 3, 6, 1, 5},
		{3, Autoregressive, 2, 7, 2, 0},
		{4, Autoregressive, 2, 8, 1, 3},
		{11, Coupling, 3, 9, 1, 0},
	}
)

func normals(n, dim int, deviation float64, seed int64) rows.Matrix {
	m, r := rows.New(n, dim), random.Rand(seed, "normals")
	for i := range m.Data {
		m.Data[i] = deviation * r.NormFloat64()
	}
	return m
}

func randomMixture(components, dim int, r *rand.Rand) (m Mixture) {
	for range components {
		c := Component{Weight: 1 + r.Float64()}
		for i := range dim {
			c.Mean = append(c.Mean, r.NormFloat64())
			factor := normals(1, i, 0.5/math.Sqrt(float64(dim)), r.Int64()).Data
			c.Factor = append(c.Factor, append(factor, 0.5+r.Float64()))
		}
		m = append(m, c)
	}
	return m
}

// bent returns a flow with nothing left at its starting value.
func bent(arch Architecture) *Flow {
	f, r := testkit.Must(New(arch, 1)), random.Rand(1, "bent")
	mask := simd32.Flat(newAdamW(f).mask)
	for k := range mask {
		simd32.Flat(f.weights)[k] += mask[k] * float32(0.12*r.NormFloat64())
	}
	scale := make([]float64, arch.Dim)
	for j := range scale {
		scale[j] = 0.5 + 2*r.Float64()
	}
	testkit.Must(0, f.SetOuter(normals(1, arch.Dim, 3, 2).Data, scale))
	testkit.Must(0, f.SetBase(randomMixture(3, arch.Dim, r)))
	return f
}

func eachFlow(t *testing.T, test func(t *testing.T, f *Flow)) {
	for _, arch := range variety {
		t.Run(fmt.Sprint(arch), func(t *testing.T) { test(t, bent(arch)) })
	}
}

func expectClose(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= tolerance*(1+math.Abs(want[i]))) {
			t.Fatalf("%s: element %d is %g, want %g", what, i, got[i], want[i])
		}
	}
}

func TestFlowAgreesWithItsNaiveTwin(t *testing.T) {
	eachFlow(t, func(t *testing.T, f *Flow) {
		z, twin := normals(lanes+7, f.arch.Dim, 2.5, 3), newNaive(f) // some lie beyond the splines
		var x rows.Matrix
		var logs []float64
		for i := range z.Rows {
			point, volume := twin.push(z.Row(i))
			x.Append(point)
			logs = append(logs, naiveMixture(f.base)(z.Row(i))-volume)
		}
		isatest.Each(t, func(t *testing.T) {
			expectClose(t, "Push", f.Push(z).Data, x.Data, 5e-5)
			expectClose(t, "Latent", f.Latent(x).Data, z.Data, 2e-4)
			expectClose(t, "LogDensity", f.LogDensity(x), logs, 5e-4)
		})
	})
}

// The volume is a sum of slopes only if the masks make the Jacobian triangular.
func TestVolumeIsTheJacobiansDeterminant(t *testing.T) {
	eachFlow(t, func(t *testing.T, f *Flow) {
		const h = 1e-7
		dim, twin := f.arch.Dim, newNaive(f)
		z, jacobian := normals(1, dim, 1, 4).Data, mat.NewDense(dim, dim, nil)
		x, volume := twin.push(z)
		for j := range z {
			moved := slices.Clone(z)
			moved[j] += h
			moved, _ = twin.push(moved)
			floats.Sub(moved, x)
			floats.ScaleTo(jacobian.RawRowView(j), 1/h, moved)
		}
		expectClose(t, "ln det", []float64{volume}, []float64{math.Log(mat.Det(jacobian))}, 1e-4)
	})
}

func TestDensityIntegratesToOneAndMatchesTheDraws(t *testing.T) {
	testkit.SkipIfShort(t)
	for _, masks := range []Masks{Coupling, Autoregressive} {
		const side, step = 800, 0.015
		f, grid := bent(Architecture{2, masks, 2, 8, 1, 6}), rows.New(side*side, 2)
		for i := range grid.Rows {
			grid.Row(i)[0], grid.Row(i)[1] = math.Sinh(step*float64(i/side-side/2)), math.Sinh(step*float64(i%side-side/2))
		}
		masses := f.LogDensity(grid)
		for i, v := range masses {
			masses[i] = math.Exp(v) * step * step * math.Hypot(1, grid.At(i, 0)) * math.Hypot(1, grid.At(i, 1))
		}
		expectClose(t, "total", []float64{floats.Sum(masses)}, []float64{1}, 1e-4)
		draws := f.Push(f.Draw(50_000, random.Rand(1, "draws")))
		summary := func(m rows.Matrix, weights []float64) []float64 {
			a, b := m.Column(0), m.Column(1)
			return []float64{stat.Mean(a, weights), stat.Mean(b, weights), stat.PopStdDev(a, weights), stat.PopStdDev(b, weights)}
		}
		expectClose(t, "moments", summary(draws, nil), summary(grid, masses), 0.03)
	}
}

func TestNewFlowIsTheIdentity(t *testing.T) {
	for _, arch := range []Architecture{paper, typical} {
		z := normals(100, 3, 10, 1)
		expectClose(t, "Push", testkit.Must(New(arch, 1)).Push(z).Data, z.Data, 3e-6)
	}
}

func TestPaperFlowHasThePapersWeights(t *testing.T) {
	if got := paper.Weights() + 2*paper.Dim; got != 9436 { // with the outer shift and scale
		t.Errorf("got %d", got)
	}
}

func TestCouplingMasksSeparateEveryPair(t *testing.T) {
	for dim := 2; dim <= 100; dim++ {
		sides := make([]string, dim)
		for layer := range 1 + int(math.Ceil(math.Log2(float64(dim)))) {
			order, kept := couplingOrder(dim, layer)
			if kept < dim/3 || dim-kept < dim/3 {
				t.Fatalf("layer %d keeps %d of %d", layer, kept, dim)
			}
			for i, j := range order {
				sides[j] += fmt.Sprint(i < kept)
			}
		}
		slices.Sort(sides)
		if len(slices.Compact(sides)) != dim {
			t.Errorf("two of %d coordinates are never apart", dim)
		}
	}
}

func TestDrawDoesNotDependOnHowMany(t *testing.T) {
	f := bent(typical)
	few, many := f.Draw(2100, random.Rand(5, "draws")), f.Draw(5000, random.Rand(5, "draws"))
	if !slices.Equal(few.Data, many.Slice(0, few.Rows).Data) {
		t.Error("the first draws differ")
	}
}

func TestWildPointsHaveNoDensityAndHarmNoOthers(t *testing.T) {
	f, tame := bent(typical), []float64{0, 1, 2}
	isatest.Each(t, func(t *testing.T) {
		logs := f.LogDensity(rows.Of([]float64{math.NaN(), 0, 0}, []float64{0, math.Inf(1), 0}, []float64{0, 0, -1e200}, tame))
		if want := append(slices.Repeat([]float64{math.Inf(-1)}, 3), f.LogDensity(rows.Of(tame))...); !slices.Equal(logs, want) {
			t.Errorf("got %v", logs)
		}
	})
	if f.Push(rows.Matrix{}).Rows != 0 {
		t.Error("points from nothing")
	}
}

func TestValidateListsEveryFault(t *testing.T) {
	err := Architecture{0, "planar", -1, 1, 99, 99}.Validate()
	for _, field := range []string{"dim:", "masks:", "layers:", "hidden:", "blocks:", "bins:"} {
		if !strings.Contains(fmt.Sprint(err), field) {
			t.Errorf("no %s in %v", field, err)
		}
	}
	if err := (Architecture{1000, Coupling, 32, 512, 8, 32}).Validate(); !strings.Contains(fmt.Sprint(err), "limit") {
		t.Errorf("got %v", err)
	}
}
