package entropy

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/rows"
)

func drawRuns(n int, run func(r *rand.Rand) []float64) rows.Matrix {
	r := random.Rand(1, "frame test")
	var runs rows.Matrix
	for range n {
		runs.Append(run(r))
	}
	return runs
}

func numbers(names ...string) []Output {
	outputs := make([]Output, len(names))
	for i, name := range names {
		outputs[i] = Output{Name: name, Width: 1}
	}
	return outputs
}

func fitFrame(t *testing.T, outputs []Output, runs rows.Matrix) *Frame {
	return testkit.Must(NewFrame(t.Context(), outputs, runs))
}

func TestFramedEntropyMatchesClosedForms(t *testing.T) {
	for _, c := range []struct {
		name                 string
		outputs              []Output
		run                  func(r *rand.Rand) []float64
		dim                  int
		nats                 float64
		constant, determined []string
	}{
		{"units a billion apart", numbers("a", "b"), func(r *rand.Rand) []float64 {
			return []float64{1e-3 * r.Float64(), 1e6 * r.Float64()}
		}, 2, math.Log(1e3), nil, nil},
		{"a constant", numbers("c", "a"), func(r *rand.Rand) []float64 {
			return []float64{7, r.Float64() / 2}
		}, 1, -math.Ln2, []string{"c"}, nil},
		{"shares of 20 that sum to one", numbers("S", "I", "R"), func(r *rand.Rand) []float64 {
			s, i := float64(r.IntN(10))/20, float64(r.IntN(10))/20
			return []float64{s, i, 1 - s - i}
		}, 2, math.Log(0.25), nil, []string{"R"}},
		{"a lattice with no neighbouring values", numbers("n"), func(r *rand.Rand) []float64 {
			return []float64{[]float64{0, 2, 5}[r.IntN(3)]}
		}, 1, math.Log(3), nil, nil},
		{"a lattice with rounding errors", numbers("y"), func(r *rand.Rand) []float64 {
			return []float64{float64(r.IntN(2))*0.1 + float64(r.IntN(2))*0.2 + float64(r.IntN(2))*0.3}
		}, 1, 2.75*math.Ln2 + math.Log(0.1), nil, nil},
		{"a sum printed to six digits", numbers("a", "b", "sum"), func(r *rand.Rand) []float64 {
			a, b := 1+r.Float64(), 1+r.Float64()
			return []float64{a, b, numeric.Round(a+b, 6)}
		}, 2, 0, nil, []string{"sum"}},
		{"a cube, whose faces cut many balls", numbers("a", "b", "c", "d"), func(r *rand.Rand) []float64 {
			return []float64{r.Float64(), r.Float64(), r.Float64(), r.Float64()}
		}, 4, 0, nil, nil},
		{"a normal, whose ends are open", numbers("a", "b"), func(r *rand.Rand) []float64 {
			return []float64{r.NormFloat64(), r.NormFloat64()}
		}, 2, math.Log(2 * math.Pi * math.E), nil, nil},
		{"a point mass of one half", numbers("y"), func(r *rand.Rand) []float64 {
			return []float64{float64(r.IntN(2)) * (0.5 + r.Float64()/2)}
		}, 1, (math.Log(2*DefaultResolution) + math.Log(2*0.5)) / 2, nil, nil},
		{"a circle", numbers("x", "y"), func(r *rand.Rand) []float64 {
			y, x := math.Sincos(2 * math.Pi * r.Float64())
			return []float64{3 * x, 3 * y}
		}, 1, math.Log(6 * math.Pi), nil, nil},
		{"a curve along the ends of the axes", numbers("x", "y"), func(r *rand.Rand) []float64 {
			u := r.Float64()
			return [][]float64{{u, u / 1e6}, {u / 1e6, u}}[r.IntN(2)]
		}, 1, math.Ln2, nil, nil},
		{"a sphere", numbers("x", "y", "z"), func(r *rand.Rand) []float64 {
			return normalise([]float64{r.NormFloat64(), r.NormFloat64(), r.NormFloat64()})
		}, 2, math.Log(4 * math.Pi), nil, nil},
		{"orders of magnitude", []Output{{Name: "y", Width: 1, Log: true}}, func(r *rand.Rand) []float64 {
			return []float64{math.Exp(30 * r.Float64())}
		}, 1, math.Log(30), nil, nil},
		{"a series of two shapes", []Output{{Name: "c", Width: 40}}, func(r *rand.Rand) []float64 {
			a, b, curve := 2*r.Float64(), r.Float64(), make([]float64, 40)
			for i := range curve {
				sin, cos := math.Sincos(2 * math.Pi * float64(i) / 40)
				curve[i] = 5 + (a*sin+b*cos)/math.Sqrt(20)
			}
			return curve
		}, 2, math.Ln2, nil, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			runs := drawRuns(5000, c.run)
			f := fitFrame(t, c.outputs, runs)
			e, err := f.Estimate(t.Context(), runs, 4, 1)
			if err != nil || f.Dim != c.dim || math.Abs(e.Nats-c.nats) > 0.05 {
				t.Errorf("entropy %g in %d dimensions (%v), want %g in %d", e.Nats, f.Dim, err, c.nats, c.dim)
			}
			if !slices.Equal(f.Constant, c.constant) || !slices.Equal(f.Determined, c.determined) {
				t.Errorf("set aside %v as constant and %v as determined", f.Constant, f.Determined)
			}
		})
	}
}

// Bounds at the outermost runs themselves would cut off volume that is there.
func TestSupportBoundsLeaveAnOpenEndItsVolume(t *testing.T) {
	const samples, size = 200, 40
	runs := drawRuns(samples*size, func(r *rand.Rand) []float64 { return []float64{r.NormFloat64()} })
	mean := 0.0
	for i := range samples {
		sample := runs.Slice(i*size, (i+1)*size)
		mean += testkit.Must(fitFrame(t, numbers("y"), sample).Estimate(t.Context(), sample, 4, 1)).Nats / samples
	}
	testkit.Near(t, "the mean entropy", mean, math.Log(2*math.Pi*math.E)/2, 0.04)
}

func TestOneRareRunKeepsAnOutput(t *testing.T) {
	runs := drawRuns(5000, func(r *rand.Rand) []float64 {
		s := float64(r.IntN(200)) / 200
		return []float64{s, 1 - s}
	})
	runs.Row(777)[1] -= 1.0 / 200
	if f := fitFrame(t, numbers("S", "R"), runs); len(f.Axes) != 2 {
		t.Errorf("%v was dropped", f.Determined)
	}
}

func TestOneRareRunKeepsASeries(t *testing.T) {
	runs := rows.New(3*componentRuns, 5)
	runs.Row(778)[2] = 1
	if f := fitFrame(t, []Output{{Name: "c", Width: 5}}, runs); len(f.Axes) != 1 {
		t.Errorf("%v is constant", f.Constant)
	}
}

func TestThreeRunsDetermineNothing(t *testing.T) {
	f := fitFrame(t, numbers("a", "b", "c"), rows.Of([]float64{0, 1, 5}, []float64{1, 0, 2}, []float64{900, 7, 3}))
	if len(f.Axes) != 3 {
		t.Errorf("%v are determined", f.Determined)
	}
}

func TestTheDimensionIsThatOfTheSurfaceAndNotOfWhereRunsCrowd(t *testing.T) {
	for name, c := range map[string]struct {
		run func(r *rand.Rand) []float64
		dim int
	}{
		"a square, with most runs on one edge": {func(r *rand.Rand) []float64 {
			x := r.Float64()
			return []float64{x, x + r.Float64()*float64(r.IntN(12)/11)}
		}, 2},
		"a wedge, most of it too thin to tell from a line": {func(r *rand.Rand) []float64 {
			x := r.Float64()
			return []float64{x, x + r.Float64()*math.Pow(x, 30)/10}
		}, 2},
		"a curve, with most runs on point masses": {func(r *rand.Rand) []float64 {
			x := r.Float64()
			if r.IntN(3) > 0 {
				x = 2 + math.Floor(40*x)*math.Pi/40
			}
			return []float64{x, math.Sin(x)}
		}, 1},
	} {
		if f := fitFrame(t, numbers("a", "b"), drawRuns(4000, c.run)); f.Dim != c.dim {
			t.Errorf("%s has dimension %d", name, f.Dim)
		}
	}
}

func TestAFewHugeRunsLeaveTheOthersTheirRoom(t *testing.T) {
	series := []Output{{Name: "c", Width: 2}}
	for _, outputs := range [][]Output{numbers("a", "b"), series, slices.Repeat(numbers("y"), 10)} {
		for _, huge := range [][]float64{{1e5}, {-1e140}, {1e3, -1e9, 1e27, 1e81}} {
			runs := drawRuns(1000, func(r *rand.Rand) []float64 {
				return slices.Repeat([]float64{r.Float64(), r.Float64()}, max(len(outputs)/2, 1))
			})
			for i, size := range huge {
				floats.AddConst(size, runs.Row(100*i))
			}
			f := fitFrame(t, outputs, runs)
			if f.Dim != 2 || f.Determined != nil {
				t.Fatalf("with runs of %v, %v has dimension %d, and %v are determined", huge, outputs, f.Dim, f.Determined)
			}
			ordinary := f.Place(runs.Slice(500, 1000)).Column(1)
			if room := floats.Max(ordinary) - floats.Min(ordinary); room < 0.25 {
				t.Errorf("with runs of %v, the others have %.2g of an axis of %v", huge, room, outputs)
			}
		}
	}
}

func TestARelationAmongHugeRunsAloneDeterminesNothing(t *testing.T) {
	f := fitFrame(t, numbers("a", "b", "sum"), drawRuns(1000, func(r *rand.Rand) []float64 {
		huge := float64(r.IntN(2)) * math.Exp(300*r.Float64())
		a, b := r.Float64()+huge, r.Float64()+2*huge
		return []float64{a, b, a + b}
	}))
	if !slices.Equal(f.Determined, []string{"sum"}) {
		t.Errorf("%v are determined", f.Determined)
	}
}

func TestManyNumbersAreReducedTogether(t *testing.T) {
	outputs := slices.Repeat(numbers("y"), 30)
	f := fitFrame(t, outputs, drawRuns(500, func(r *rand.Rand) []float64 {
		a, b, run := r.Float64(), r.Float64(), make([]float64, len(outputs))
		for i := range run {
			run[i] = math.Pow(10, float64(i)) * (a*math.Sin(float64(i)) + b*math.Cos(float64(i)))
		}
		return run
	}))
	if r := f.Reductions[0]; r.Columns != 30 || r.Components != 2 || math.Abs(r.Variance-1) > 1e-9 {
		t.Errorf("reduced as %+v", r)
	}
}

func TestTheRangeOfInterestTakesUpTheAxis(t *testing.T) {
	runs := drawRuns(1000, func(r *rand.Rand) []float64 { return []float64{100 * r.NormFloat64()} })
	f := fitFrame(t, []Output{{Name: "y", Width: 1, Min: new(0.0), Max: new(1.0)}}, runs)
	ends := f.Place(rows.Of([]float64{-50}, []float64{0}, []float64{1}, []float64{50})).Data
	if !slices.IsSorted(ends) || math.Abs(ends[2]-ends[1]-1/(1+2*outsideShare)) > 1e-6 {
		t.Errorf("-50, 0, 1 and 50 went to %v", ends)
	}
}

func TestOnlyAnEndlessTailIsHeavy(t *testing.T) {
	ordinary := drawRuns(500, func(r *rand.Rand) []float64 { return []float64{1 / r.Float64()} })
	for ceiling, want := range map[float64]bool{math.Inf(1): true, 1e4: false} {
		runs := drawRuns(500, func(r *rand.Rand) []float64 {
			return []float64{1 / (math.Pow(r.Float64(), 6) + 1/ceiling)}
		})
		if below, above := HeavyTails(numbers("y")[0], 0, ordinary, runs); below != nil || (above != nil) != want {
			t.Errorf("with a ceiling of %g, tails begin at %v and %v", ceiling, below, above)
		}
	}
}

func TestOrdinaryRunsThatHardlyVarySetNoScaleForATail(t *testing.T) {
	bump := func(r *rand.Rand) []float64 { return []float64{math.Exp(-300 * r.Float64())} }
	if _, above := HeavyTails(numbers("y")[0], 0, drawRuns(100, bump), drawRuns(300, bump)); above != nil {
		t.Errorf("a tail begins at %g", *above)
	}
}

func TestPullbackAgreesWithFiniteDifferences(t *testing.T) {
	outputs := []Output{{Name: "a", Width: 1, Log: true, Max: new(1.5)}, {Name: "c", Width: 3, Below: new(0.4)}}
	runs := drawRuns(50, func(r *rand.Rand) []float64 {
		return []float64{math.Exp(r.NormFloat64()), r.Float64(), r.Float64(), 1 - 1/r.Float64()}
	})
	wider := runs.Clone()
	wider.Append([]float64{1e-3, 0, 0, 0}) // keeps the logarithm's floor away from the runs
	f := fitFrame(t, outputs, wider)
	gradient, pulled := []float64{1, -2, 3, 0.5}[:len(f.Axes)], make([]float64, runs.Cols)
	for i := range runs.Rows {
		f.Pullback(pulled, runs.Row(i), gradient)
		for j, got := range pulled {
			const h = 1e-6
			moved := rows.Of(runs.Row(i), runs.Row(i))
			moved.Row(0)[j] += h
			moved.Row(1)[j] -= h
			placed := f.Place(moved)
			want := (floats.Dot(gradient, placed.Row(0)) - floats.Dot(gradient, placed.Row(1))) / (2 * h)
			if math.Abs(got-want) > 1e-6*(1+math.Abs(want)) {
				t.Fatalf("run %d, column %d: pulled %g, want %g", i, j, got, want)
			}
		}
	}
}
