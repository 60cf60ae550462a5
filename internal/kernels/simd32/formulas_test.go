package simd32

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/gamut-sim/gamut/internal/kernels/isa/isatest"
)

func TestRowFormulasFollowTheirDefinitions(t *testing.T) {
	const n = 5
	a, b, w, numbers := noise(n, 1, 1), noise(n, 1, 2), &noise(1, 1, 3)[0], Flat(noise(1, 1, 4))
	isatest.Each(t, func(t *testing.T) {
		var logTerm, logTotal, squares Row
		centred, weighted, standard := make([]Row, n), make([]Row, n), make([]Row, n)
		shares, scaled, masked, sums, drained := slices.Clone(a), slices.Clone(a), slices.Clone(a), slices.Clone(a), slices.Clone(b)
		weights, first, second := slices.Clone(a), slices.Clone(b), slices.Repeat([]Row{Filled(0.5)}, n)
		LogGaussian(&logTerm, a, 2)
		Softmax(shares, &logTotal, w)
		Centre(centred, weighted, a, numbers, w)
		Standardise(standard, a, numbers, numbers[n:])
		Scale(scaled, w)
		Mask(masked, b, &squares)
		Drain(sums, drained)
		AdamW(weights, first, second, a, 2, 0.75, 0.875, 0.5, 0.25, 0.125)
		for lane := range Lanes {
			expect := func(what string, got Row, want float64) {
				expectNear(t, what, got[lane], want, 1e-6*(1+math.Abs(want)))
			}
			var term, total, sum float64
			for i := range n {
				x, y := float64(a[i][lane]), float64(b[i][lane])
				term, total, sum = term-x*x/2, total+math.Exp(x), sum+x*y*x*y
			}
			expect("LogGaussian", logTerm, 2+term)
			expect("Softmax's total", logTotal, math.Log(total))
			expect("Mask's squares", squares, sum)
			for i := range n {
				x, y, weight, centre := float64(a[i][lane]), float64(b[i][lane]), float64(w[lane]), float64(numbers[i])
				expect("Softmax", shares[i], weight*math.Exp(x)/total)
				expect("Centre", centred[i], x-centre)
				expect("Centre, weighted", weighted[i], weight*(x-centre))
				expect("Standardise", standard[i], (x-centre)*float64(numbers[n+i]))
				expect("Scale", scaled[i], weight*x)
				expect("Mask", masked[i], x*y)
				expect("Drain", sums[i], x+y)
				expect("Drain's source", drained[i], 0)
				mean, square := y+0.25*(2*x-y), 0.5+0.125*(4*x*x-0.5)
				expect("AdamW's first moment", first[i], mean)
				expect("AdamW's second moment", second[i], square)
				expect("AdamW", weights[i], 0.5*x-0.25*mean/(math.Sqrt(square)+0.125))
			}
		}
	})
}

// callFenced calls a formula on noise with some special values in it, and returns all its arguments' numbers.
func callFenced(t *testing.T, formula reflect.Value) (all []float32) {
	const rows = 7 // the knots of two bins
	special := []float64{0, math.Copysign(0, -1), 1e-42, -1e38, math.Inf(1), math.Inf(-1), math.NaN()}
	var arguments []reflect.Value
	var numbers [][]float32
	for kind := range formula.Type().Ins() {
		tile := noise(len(Bin{}), 2, int64(len(arguments)))
		for i := range tile {
			for lane := range Lanes / 2 {
				if pick := int(math.Float32bits(tile[i][lane]) % 50); pick < len(special) {
					tile[i][lane] = float32(special[pick])
				}
			}
		}
		var argument reflect.Value
		switch kind {
		case reflect.TypeFor[float32]():
			argument = reflect.ValueOf(float32(0.5))
		case reflect.TypeFor[[]float32]():
			argument = reflect.ValueOf(isatest.Fenced(t, tile[0][:rows]))
		case reflect.TypeFor[[]Row]():
			tile = isatest.Fenced(t, tile[:rows])
			argument = reflect.ValueOf(tile)
		default: // a pointer to some rows
			tile = isatest.Fenced(t, tile[:kind.Elem().Size()/reflect.TypeFor[Row]().Size()])
			argument = reflect.NewAt(kind.Elem(), reflect.ValueOf(tile).UnsafePointer())
		}
		arguments, numbers = append(arguments, argument), append(numbers, Flat(tile))
	}
	formula.Call(arguments)
	return slices.Concat(numbers...)
}

func TestEveryFormulaStopsAtTheEndAndAgreesOnSpecialValues(t *testing.T) {
	for k, formula := range []any{
		AffinePush, AffinePull, AffinePushGrad, AffinePullGrad, FindBinOfU, FindBinOfX, SplinePush, SplinePull,
		SplinePushGrad, SplinePullGrad, KnotsGrad, LogGaussian, Softmax, Centre, Standardise, Scale, Drain, Mask, AdamW,
	} {
		var first []float32
		isatest.Each(t, func(t *testing.T) {
			got := callFenced(t, reflect.ValueOf(formula))
			if first == nil {
				first = got
			}
			for i, want := range first {
				if math.Float32bits(got[i]) != math.Float32bits(want) && (!math.IsNaN(float64(got[i])) || !math.IsNaN(float64(want))) {
					t.Fatalf("formula %d: number %d is %v, but %v in plain Go", k, i, got[i], want)
				}
			}
		})
	}
}
