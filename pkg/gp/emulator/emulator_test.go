package emulator

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

var (
	auto = Options{Warp: true}
	wave = function{"wave", 2, func(u []float64) float64 { return math.Sin(4*u[0]) * math.Exp(u[1]) }}
)

func column(values ...float64) rows.Matrix {
	return rows.Matrix{Rows: len(values), Cols: 1, Data: values}
}

func predictAt(t *testing.T, e *Emulator, point ...float64) []Prediction {
	return testkit.Must(e.Predict(t.Context(), rows.Of(point), true))
}

func TestOneValueAndOneSlopeUnderAKnownKernel(t *testing.T) {
	kernel := gp.KernelSpec{Type: gp.Gaussian, Theta: gp.Theta{0.5}, Variance: new(1.0), Trend: gp.NoTrend}
	e, _ := fitted(t, cube(1), Data{Points: column(0), Outputs: []Output{{Name: "f", Values: []float64{0}, Gradients: column(1)}}}, Options{Kernel: kernel})
	p := predictAt(t, e, 1)[0]
	testkit.Near(t, "mean", p.Mean[0], math.Exp(-0.5), 1e-9)
	testkit.Near(t, "variance", p.SD[0]*p.SD[0], 1-2/math.E, 1e-9)
	testkit.Near(t, "half-width", p.Upper[0]-p.Mean[0], 1.959964*p.SD[0], 1e-6)
}

func TestRepeatedRunsThatAgreeCountOnce(t *testing.T) {
	x := []float64{0, 0.5, 0.5, 0.5 + 1e-12, 1}
	e, summaries := fitted(t, cube(1), Data{Points: column(x...), Outputs: []Output{{Name: "y", Values: x}}}, auto)
	testkit.Near(t, "mean", predictAt(t, e, 0.5)[0].Mean[0], 0.5, 1e-6)
	testkit.Near(t, "runs", float64(summaries[0].Runs), 3, 0)
}

func TestRepeatedRunsThatDifferAreNoise(t *testing.T) {
	data, noise := Data{Outputs: []Output{{Name: "y"}}}, random.Rand(1, "noise")
	for i := range 120 {
		x := float64(i%8) / 7
		data.Points.Append([]float64{x})
		data.Outputs[0].Values = append(data.Outputs[0].Values, math.Sin(3*x)+0.1*noise.NormFloat64())
	}
	e, summaries := fitted(t, cube(1), data, auto)
	testkit.Near(t, "noise", summaries[0].Noise, 0.1, 0.02)
	testkit.Near(t, "mean", predictAt(t, e, 0.5)[0].Mean[0], math.Sin(1.5), 0.06)
	testkit.Near(t, "sd of a fresh run", predictAt(t, e, 0.5)[0].SD[0], 0.11, 0.03)
}

func TestPureNoiseIsNotExplained(t *testing.T) {
	noise := random.Rand(1, "noise")
	f := function{dim: 2, at: func([]float64) float64 { return noise.NormFloat64() }}
	e, summaries := fitted(t, cube(2), f.latin(80, false, 1), auto)
	relativeError, coverage := score(e, f.observe(uniform(500, 2, 2), false))
	if relativeError > 1.1 || coverage < 0.9 || len(summaries[0].Notes) == 0 {
		t.Errorf("the error is %g, the coverage %g, and the notes are %q", relativeError, coverage, summaries[0].Notes)
	}
}

func TestStandardErrorsWeighTheRuns(t *testing.T) {
	data := wave.latin(30, false, 1)
	y := &data.Outputs[0]
	y.Errors = make([]float64, 30)
	for i := 0; i < 30; i += 6 {
		y.Values[i], y.Errors[i] = y.Values[i]+2, 2
	}
	e, _ := fitted(t, cube(2), data, auto)
	if got, _ := score(e, wave.observe(uniform(200, 2, 2), false)); got > 0.02 {
		t.Errorf("the error is %g", got)
	}
}

func TestNoiseOnDerivativesIsEstimatedApart(t *testing.T) {
	data, noise := wave.latin(30, true, 1), random.Rand(1, "noise")
	for i := range 30 {
		data.Outputs[0].Gradients.Row(i)[1] += 0.5 * noise.NormFloat64()
	}
	_, summaries := fitted(t, cube(2), data, auto)
	s := summaries[0]
	testkit.Near(t, "noise on values", s.Noise, 0, 1e-3)
	testkit.Near(t, "noise on the exact derivatives", *s.Inputs[0].DerivativeNoise, 0, 1e-3)
	testkit.Near(t, "noise on the others", *s.Inputs[1].DerivativeNoise, 0.5/rootMeanSquare(data.Outputs[0].Gradients.Column(1)), 0.1)
}

func TestWrongDerivativesDoNoHarm(t *testing.T) {
	data, fresh := wave.latin(20, true, 1), wave.observe(uniform(200, 2, 2), false)
	for i := range data.Outputs[0].Gradients.Data {
		data.Outputs[0].Gradients.Data[i] *= 1.3
	}
	// With the noise held at nothing, only cross-validation can save the fit.
	exact := Options{Kernel: gp.KernelSpec{Nugget: new(0.0)}}
	e, summaries := fitted(t, cube(2), data, exact)
	plain, _ := fitted(t, cube(2), wave.latin(20, false, 1), exact)
	got, _ := score(e, fresh)
	want, _ := score(plain, fresh)
	testkit.Near(t, "error", got, want, 1e-9)
	if s := summaries[0]; s.Derivatives != 0 || len(s.Notes) != 1 || !strings.Contains(s.Notes[0], "set aside") {
		t.Errorf("%d derivatives were used, and the notes are %q", s.Derivatives, s.Notes)
	}
}

func TestOutputsHaveTheirOwnScales(t *testing.T) {
	data := wave.latin(15, false, 1)
	scaled := slices.Clone(data.Outputs[0].Values)
	for i := range scaled {
		scaled[i] *= 1e6
	}
	data.Outputs = append(data.Outputs, Output{Name: "large", Values: scaled}, Output{Name: "seven", Values: slices.Repeat([]float64{7}, 15)})
	e, _ := fitted(t, cube(2), data, auto)
	p := predictAt(t, e, 0.3, 0.6)
	testkit.Near(t, "ratio of means", p[1].Mean[0]/p[0].Mean[0], 1e6, 1)
	testkit.Near(t, "ratio of deviations", p[1].SD[0]/p[0].SD[0], 1e6, 1e3)
	if got := [...]float64{p[2].Mean[0], p[2].SD[0], p[2].Gradient.At(0, 0)}; got != [...]float64{7, 0, 0} {
		t.Errorf("a constant is predicted as %v", got)
	}
}

func TestSlopesAreInTheUsersUnits(t *testing.T) {
	inputs := inputsOf(space.Parameter{Name: "x", Min: new(0.0), Max: new(100.0)})
	points := column(0, 20, 45, 70, 100)
	for _, slopes := range []rows.Matrix{{}, column(1000, 1000, 1000, 1000, 1000)} {
		y := Output{Name: "y", Values: []float64{5, 20005, 45005, 70005, 100005}, Gradients: slopes}
		e, _ := fitted(t, inputs, Data{Points: points, Outputs: []Output{y}}, auto)
		testkit.Near(t, "slope", predictAt(t, e, 33)[0].Gradient.At(0, 0), 1000, 0.1)
	}
}

// swirl is a chart that mixes its two inputs.
func swirl(points rows.Matrix) rows.Matrix {
	mixed := points.Clone()
	for i := range mixed.Rows {
		u := mixed.Row(i)
		u[0], u[1] = math.Sin(u[0]+u[1]/4), (2*u[1]-u[0]*u[0]+1)/3
	}
	return mixed
}

func TestGradientsAreThoseOfThePredictions(t *testing.T) {
	logged := inputsOf(space.Parameter{Name: "a", Min: new(0.01), Max: new(1.0), Scale: "log"}, space.Parameter{Name: "b", Min: new(-1.0), Max: new(2.0)})
	charted := cube(2)
	charted.UseChart([]byte("{}"), swirl)
	for _, inputs := range []*Inputs{logged, charted} {
		for _, kernel := range []string{gp.Gaussian, gp.Matern32, gp.Exponential} {
			e, _ := fitted(t, inputs, wave.latin(12, true, 1), Options{Kernel: gp.KernelSpec{Type: kernel, Trend: gp.LinearTrend}, Warp: true})
			point := []float64{0.43, 0.58}
			for c, got := range predictAt(t, e, point...)[0].Gradient.Data {
				testkit.Near(t, kernel+" slope", got, difference(func(x []float64) float64 { return predictAt(t, e, x...)[0].Mean[0] }, point, c, 1e-4), 1e-4)
				if kernel == gp.Gaussian {
					testkit.Near(t, "true slope", got, difference(wave.at, point, c, 1e-6), 0.05)
				}
			}
		}
	}
}

func TestLeavingOutMatchesRefittingWithoutTheRun(t *testing.T) {
	data := wave.latin(8, true, 1)
	data.Outputs[0].Gradients.Row(2)[0] = math.NaN()
	options := Options{Kernel: gp.KernelSpec{Type: gp.Matern52, Theta: gp.Theta{1, 2}, Variance: new(3.0), Trend: gp.NoTrend}}
	_, summaries := fitted(t, cube(2), data, options)
	for run := range 8 {
		others, y := slices.Delete(lists.UpTo(8), run, run+1), data.Outputs[0]
		y.Values, y.Gradients = slices.Delete(slices.Clone(y.Values), run, run+1), y.Gradients.Pick(others)
		e, _ := fitted(t, cube(2), Data{Points: data.Points.Pick(others), Outputs: []Output{y}}, options)
		want := predictAt(t, e, data.Points.Row(run)...)[0]
		testkit.Near(t, "mean", summaries[0].LeftOut.Mean[run], want.Mean[0], 1e-7)
		testkit.Near(t, "sd", summaries[0].LeftOut.SD[run], want.SD[0], 1e-7)
	}
}

func TestManyRunsAreFittedInBlocks(t *testing.T) {
	e, summaries := fitted(t, cube(2), wave.latin(300, true, 1), Options{Kernel: gp.KernelSpec{Type: gp.Matern52}})
	if got, _ := score(e, wave.observe(uniform(100, 2, 2), false)); got > 1e-3 || len(summaries[0].Rows) != 300 {
		t.Errorf("the error is %g, and %d runs were left out", got, len(summaries[0].Rows))
	}
}

func TestStudentEntropy(t *testing.T) {
	testkit.Near(t, "Cauchy", StudentEntropy(0, 1, 1), math.Log(4*math.Pi), 1e-9)
	testkit.Near(t, "Gaussian limit", StudentEntropy(0.7, 3, 1e7), StudentEntropy(0.7, 3, 0), 1e-5)
	// In two dimensions the density depends on the radius alone.
	const nu = 5
	integral := quad.Fixed(func(r float64) float64 {
		density := math.Pow(1+r*r/nu, -(nu+2.0)/2) / (2 * math.Pi)
		return -2 * math.Pi * r * density * math.Log(density)
	}, 0, math.Inf(1), 400, nil, 0)
	testkit.Near(t, "two dimensions", StudentEntropy(0, 2, nu), integral, 1e-6)
}

func TestEntropyOfOneRunIsThatOfItsPrediction(t *testing.T) {
	e, _ := fitted(t, cube(2), wave.latin(8, false, 1), Options{Kernel: gp.KernelSpec{Type: gp.Gaussian}})
	p, nu := predictAt(t, e, 1, 1)[0], e.Outputs[0].Degrees
	density := distuv.StudentsT{Sigma: p.SD[0] * math.Sqrt((nu-2)/nu), Nu: nu}
	want := -2 * quad.Fixed(func(y float64) float64 { return density.Prob(y) * density.LogProb(y) }, 0, math.Inf(1), 2000, nil, 0)
	got, _, err := e.Entropies(t.Context(), rows.Of([]float64{1, 1}), []int{1}, nil, false)
	if err != nil {
		t.Fatal(err)
	}
	testkit.Near(t, "entropy", got[0], want, 1e-4)
}

// memory is a checkpoint store.
type memory struct{ data []byte }

func (m *memory) Load(context.Context) ([]byte, error) { return m.data, nil }
func (m *memory) Save(_ context.Context, data []byte) error {
	m.data = bytes.Clone(data)
	return nil
}

func TestTheResultDependsOnNeitherThreadsNorAResume(t *testing.T) {
	data := wave.latin(12, true, 1)
	data.Outputs = append(data.Outputs, borehole.observe(uniform(12, 8, 1), false).Outputs[0])
	threads := runtime.GOMAXPROCS(1)
	want, _ := fitted(t, cube(2), data, auto)
	runtime.GOMAXPROCS(4)
	defer runtime.GOMAXPROCS(threads)

	ctx, interrupt := context.WithCancel(t.Context())
	d := driver.Driver{Checkpoints: new(memory), Report: func(driver.Progress) { interrupt() }}
	first, second := NewSearch(cube(2), data, auto), NewSearch(cube(2), data, auto)
	if _, err := d.Search(ctx, first); err == nil {
		t.Fatal("the search was not interrupted")
	}
	if early, _, _ := first.Result(); len(early.Outputs) != 2 {
		t.Errorf("after one step %d outputs have a model", len(early.Outputs))
	}
	testkit.Must(d.Search(t.Context(), second))
	if got, _, _ := second.Result(); !bytes.Equal(testkit.Must(json.Marshal(got)), testkit.Must(json.Marshal(want))) {
		t.Error("the emulators differ")
	}
}

func TestTheFilePredictsAlone(t *testing.T) {
	data, inputs := wave.latin(10, true, 1), cube(2)
	inputs.UseChart([]byte(`"swirl"`), swirl)
	data.Outputs[0].Values[3], data.Outputs[0].Errors = math.NaN(), slices.Repeat([]float64{1e-3}, 10)
	e, _ := fitted(t, inputs, data, auto)
	text, open := string(testkit.Must(json.Marshal(e))), func([]byte) (gp.Chart, error) { return swirl, nil }
	if got, want := predictAt(t, testkit.Must(Read([]byte(text), open)), 0.2, 0.9), predictAt(t, e, 0.2, 0.9); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	for _, damage := range [][2]string{
		{`"version":2`, `"version":3`}, {`"weights":[`, `"weights":[1,`}, {`"transform":"none"`, `"transform":"x"`}, {`"warps":[`, `"warps":[1,`}, {`"slopes":[0`, `"slopes":[5`},
		{`"observed":[[`, `"observed":[[1,`}, {`"outputs":[`, `"outputs":[null,`}, {`"scaling"`, `"other"`}, {`"type":"real"`, `"type":"x"`},
	} {
		if _, err := Read([]byte(strings.Replace(text, damage[0], damage[1], 1)), open); err == nil {
			t.Errorf("a file with %s was read", damage[1])
		}
	}
}
