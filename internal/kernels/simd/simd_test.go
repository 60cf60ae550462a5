package simd

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/gamut-sim/gamut/internal/kernels/isa/isatest"
)

// awkward returns special values, then numbers of every size and sign.
func awkward(seed uint64) []float64 {
	x := []float64{0, 1, 0.5, 2, math.Inf(1), math.NaN(), 5e-324, 1e-310, 0x1p-1022, math.MaxFloat64,
		709.7, 709.79, 745.1, 745.2, 708.5, 19, 37, math.Pi, math.Pi / 2, 0x1p30, 0x1p30 + 1, 1e22, 1 - 0x1p-53}
	for _, v := range x {
		x = append(x, -v)
	}
	r := rand.New(rand.NewPCG(seed, 1))
	for range 4000 {
		x = append(x, r.NormFloat64(), 1+r.NormFloat64()/100, 300*r.NormFloat64(),
			math.Ldexp(r.NormFloat64(), r.IntN(100)-65), math.Float64frombits(r.Uint64()))
	}
	return x
}

func same(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

// The references avoid math's assembly for amd64, which overflows early in Exp
// and is wrong for subnormal numbers in Log.
func exp(x float64) float64 {
	if x > 700 {
		return math.Exp(x/2) * math.Exp(x/2)
	}
	return math.Exp(x)
}

func log(x float64) float64 {
	if 0 < x && x < 0x1p-1022 {
		return math.Log(x*0x1p60) - 60*math.Ln2
	}
	return math.Log(x)
}

var functions = []struct {
	name   string
	kernel func(dst, x []float64)
	want   func(float64) float64
	ulps   float64 // ours and the reference's together
}{
	{"Sqrt", Sqrt, math.Sqrt, 0},
	{"Exp", Exp, exp, 3}, {"Expm1", Expm1, math.Expm1, 2},
	{"Log", Log, log, 1}, {"Log1p", Log1p, math.Log1p, 2},
	{"Sin", Sin, math.Sin, 2}, {"Cos", Cos, math.Cos, 2}, {"Tanh", Tanh, math.Tanh, 3},
}

func TestFunctionsAgreeWithMathAndAcrossLevels(t *testing.T) {
	x := awkward(1)
	for _, f := range functions {
		var first []float64
		isatest.Each(t, func(t *testing.T) {
			got := slices.Clone(x)
			f.kernel(got, got)
			for i, v := range x {
				want := f.want(v)
				allowed := f.ulps * (math.Nextafter(math.Abs(want), math.Inf(1)) - math.Abs(want))
				if (f.name == "Sin" || f.name == "Cos") && math.Abs(v) > 1 {
					allowed += min(1e-24*math.Abs(v), 3e-16) // math carries fewer digits of π
				}
				if !same(got[i], want) && (got[i] == want || !(math.Abs(got[i]-want) <= allowed)) {
					t.Fatalf("%s(%v) = %v, want %v", f.name, v, got[i], want)
				}
			}
			if first == nil {
				first = got
			} else if !slices.EqualFunc(first, got, same) {
				t.Errorf("%s differs from plain Go", f.name)
			}
		})
	}
}

func TestEveryLengthIsExactAndStaysInBounds(t *testing.T) {
	x, y, old := awkward(1)[:99], awkward(2)[:99], awkward(3)[50:149]
	slices.Reverse(y[:47])
	const a, c = 1.7, -0.3
	cases := map[string]struct {
		kernel func(dst []float64)
		want   func(d, x, y float64) float64
	}{
		"Add":      {func(d []float64) { Add(d, x, y) }, func(_, x, y float64) float64 { return x + y }},
		"Sub":      {func(d []float64) { Sub(d, x, y) }, func(_, x, y float64) float64 { return x - y }},
		"Mul":      {func(d []float64) { Mul(d, x, y) }, func(_, x, y float64) float64 { return x * y }},
		"Div":      {func(d []float64) { Div(d, x, y) }, func(_, x, y float64) float64 { return x / y }},
		"Min":      {func(d []float64) { Min(d, x, y) }, func(_, x, y float64) float64 { return min(x, y) }},
		"Max":      {func(d []float64) { Max(d, x, y) }, func(_, x, y float64) float64 { return max(x, y) }},
		"MulAdd":   {func(d []float64) { MulAdd(d, d, x, y) }, math.FMA},
		"Axpy":     {func(d []float64) { Axpy(d, a, x) }, func(d, x, _ float64) float64 { return math.FMA(a, x, d) }},
		"Scale":    {func(d []float64) { Scale(d, a, x) }, func(_, x, _ float64) float64 { return a * x }},
		"AddConst": {func(d []float64) { AddConst(d, a, x) }, func(_, x, _ float64) float64 { return a + x }},
		"Sqrt":     {func(d []float64) { Sqrt(d, x) }, func(_, x, _ float64) float64 { return math.Sqrt(x) }},
		"AddSquaredDiff": {func(d []float64) { AddSquaredDiff(d, a, x, c) },
			func(d, x, _ float64) float64 { return math.FMA(a*(x-c), x-c, d) }},
		"AddAbsDiff": {func(d []float64) { AddAbsDiff(d, a, x, c) },
			func(d, x, _ float64) float64 { return math.FMA(a, math.Abs(x-c), d) }},
	}
	isatest.Each(t, func(t *testing.T) {
		for name, test := range cases {
			for n := range x {
				got, want := slices.Clone(old), slices.Clone(old)
				test.kernel(got[:n])
				for i := range n {
					want[i] = test.want(old[i], x[i], y[i])
				}
				if !slices.EqualFunc(got, want, same) {
					t.Fatalf("%s of %d elements:\n got %v\nwant %v", name, n, got, want)
				}
			}
		}
	})
}

func TestReductions(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	x, y := make([]float64, 600), make([]float64, 600)
	for i := range x {
		x[i], y[i] = r.NormFloat64(), float64(i/40-30+r.IntN(9))
	}
	isatest.Each(t, func(t *testing.T) {
		sum, dot, best := 0.0, 0.0, -1
		for n := range x {
			if got := Sum(x[:n]); math.Abs(got-sum) > 1e-12 || got != sumGo(x[:n]) {
				t.Fatalf("Sum of %d = %v, want %v", n, got, sum)
			}
			if got := Dot(x[:n], y); math.Abs(got-dot) > 1e-11 || got != dotGo(x[:n], y) {
				t.Fatalf("Dot of %d = %v, want %v", n, got, dot)
			}
			if got := ArgMax(y[:n]); got != best {
				t.Fatalf("ArgMax of %d = %v, want %v", n, got, best)
			}
			sum, dot = sum+x[n], dot+x[n]*y[n]
			if best < 0 || y[n] > y[best] {
				best = n
			}
		}
		nan := math.NaN()
		if a, b := ArgMax([]float64{nan, math.Inf(-1), nan}), ArgMax([]float64{nan}); a != 1 || b != -1 {
			t.Errorf("with NaN, ArgMax gave %d and %d", a, b)
		}
	})
}

func TestGreatestPassesOverNaN(t *testing.T) {
	x := awkward(1)[5:200]
	isatest.Each(t, func(t *testing.T) {
		greatest, greatestAbs := math.Inf(-1), 0.0
		for start, v := range slices.Backward(x) {
			if a, b := Greatest(x[start+1:]), GreatestAbs(x[start+1:]); a != greatest || b != greatestAbs {
				t.Fatalf("after %d: got %v and %v, want %v and %v", start, a, b, greatest, greatestAbs)
			}
			if !math.IsNaN(v) {
				greatest, greatestAbs = max(greatest, v), max(greatestAbs, math.Abs(v))
			}
		}
	})
}

func TestFractionalPower(t *testing.T) {
	isatest.Each(t, func(t *testing.T) {
		x, got := []float64{0, 1e-9, 0.3, 1, 7, 1e9, math.Inf(1), math.NaN(), -2}, make([]float64, 9)
		for _, y := range []float64{-2.5, -1, 0, 0.1, 1.5, 3} {
			FractionalPower(got, x, slices.Repeat([]float64{y}, len(x)))
			for i, v := range x {
				want := math.Pow(v, y)
				if y == math.Floor(y) {
					want = math.NaN()
				}
				if !same(got[i], want) && !(math.Abs(got[i]/want-1) < 2e-14) {
					t.Errorf("%v to the %v is %v, want %v", v, y, got[i], want)
				}
			}
		}
	})
}

// The elements are drawn from a few, so that zeros of both signs, infinities and NaN often meet.
func TestEveryKernelStopsAtTheEndAndAgreesOnSpecialValues(t *testing.T) {
	r, negativeZero := rand.New(rand.NewPCG(1, 2)), math.Copysign(0, -1)
	special := []float64{0, negativeZero, -1, -5e-324, math.Inf(-1), math.NaN(), 0.7, math.Inf(1)}
	var rooms [4][]float64
	for i := range rooms {
		rooms[i] = isatest.Fenced(t, make([]float64, 80))
	}
	call := func(kernel reflect.Value, n int, seed uint64) (results []float64) {
		r, kinds := rand.New(rand.NewPCG(seed, 0)), 2+n%(len(special)-1)
		var arguments []reflect.Value
		for i := range kernel.Type().NumIn() {
			x := rooms[i][len(rooms[i])-n:]
			for j := range x {
				x[j] = special[r.IntN(kinds)]
			}
			if arguments = append(arguments, reflect.ValueOf(x)); kernel.Type().In(i).Kind() == reflect.Float64 {
				arguments[i] = reflect.ValueOf(special[r.IntN(kinds)])
			}
		}
		for _, result := range kernel.Call(arguments) {
			results = append(results, result.Float())
		}
		return append(results, rooms[0][len(rooms[0])-n:]...)
	}
	for k, kernel := range []any{
		Add, Sub, Mul, Div, Min, Max, MulAdd, Axpy, Scale, AddConst, AddSquaredDiff, AddAbsDiff, Sqrt,
		Exp, Expm1, Log, Log1p, Tanh, Sin, Cos, FractionalPower, Sum, Dot, Greatest, GreatestAbs,
	} {
		seed, first := r.Uint64(), map[int][]float64{}
		isatest.Each(t, func(t *testing.T) {
			for n := range rooms[0] {
				if got := call(reflect.ValueOf(kernel), n, seed); first[n] == nil {
					first[n] = got
				} else if !slices.EqualFunc(got, first[n], same) {
					t.Fatalf("kernel %d on %d elements:\n got %v\nwant %v", k, n, got, first[n])
				}
			}
		})
	}
}

func TestShortInputPanics(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	Exp(make([]float64, 4), make([]float64, 3, 8))
}

func Example() {
	// A Gaussian kernel between 0.5 and three points.
	k := make([]float64, 3)
	AddSquaredDiff(k, -2, []float64{0, 0.5, 2}, 0.5)
	Exp(k, k)
	fmt.Printf("%.4f %d\n", k, ArgMax(k))
	// Output: [0.6065 1.0000 0.0111] 1
}

func Benchmark(b *testing.B) {
	for _, n := range []int{19, 256, 2048} {
		dst, x := make([]float64, n), slices.Repeat([]float64{0.7}, n)
		run := func(name string, kernel func(dst, x []float64)) {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					kernel(dst, x)
				}
			})
		}
		run("Axpy", func(dst, x []float64) { Axpy(dst, 2, x) })
		run("Dot", func(dst, x []float64) { Dot(dst, x) })
		for _, f := range functions {
			run(f.name, f.kernel)
		}
	}
}
