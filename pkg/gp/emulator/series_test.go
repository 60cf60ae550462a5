package emulator

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// curve is a test function of a time in [0,1].
type curve func(u []float64, t float64) float64

func (c curve) observe(points rows.Matrix, length int, derivatives bool) Data {
	series := SeriesData{Name: "y"}
	for j := range length {
		value := function{dim: points.Cols, at: func(u []float64) float64 { return c(u, float64(j)/float64(length-1)) }}.observe(points, derivatives).Outputs[0]
		value.Name = fmt.Sprintf("y[%d]", j)
		series.Values = append(series.Values, value)
	}
	return Data{Points: points, Series: []SeriesData{series}}
}

// scoreSeries is [score] over all the values of a series.
func scoreSeries(t testing.TB, e *Emulator, fresh Data) (relativeError, coverage float64) {
	var squares, variance float64
	values := fresh.Series[0].Values
	for j, p := range testkit.Must(e.Predict(t.Context(), fresh.Points, false)) {
		squares += square(floats.Distance(p.Mean, values[j].Values, 2)) / float64(fresh.Points.Rows)
		variance, coverage = variance+stat.PopVariance(values[j].Values, nil), coverage+p.holds(values[j].Values)/float64(len(values))
	}
	return math.Sqrt(squares / variance), coverage
}

var (
	ringing curve = func(u []float64, t float64) float64 { return math.Exp(-(1+2*u[0])*t) * math.Cos((6+4*u[1])*t) }
	// No small basis holds a front that moves.
	movingFront curve = func(u []float64, t float64) float64 { return (1 + u[1]) * math.Tanh(60*(t-0.2-0.6*u[0])) }
)

func TestASeriesIsPredictedAsWellAsItSays(t *testing.T) {
	for name, c := range map[string]struct {
		curve
		most float64
	}{"ringing": {ringing, 0.002}, "front": {movingFront, 0.15}} {
		e, summaries := fitted(t, cube(2), c.observe(uniform(40, 2, 1), 150, false), auto)
		got, coverage := scoreSeries(t, e, c.observe(uniform(200, 2, 2), 150, false))
		if stated := *summaries[0].Error; got > c.most || stated < got/3 || stated > 3*got || coverage < 0.88 {
			t.Errorf("%s: the error is %g and stated as %g, the coverage is %g, and the basis is %+v", name, got, stated, coverage, summaries[0].Series.Components)
		}
	}
}

func TestTheIntervalsOfASeriesCountWhatItsBasisLeaves(t *testing.T) {
	s := NewSearch(cube(2), ringing.observe(uniform(40, 2, 1), 50, false), auto)
	for range 2 {
		testkit.Must(s.Step(t.Context()))
	}
	e, summaries, _ := s.Result()
	got, coverage := scoreSeries(t, e, ringing.observe(uniform(200, 2, 2), 50, false))
	if truncation := summaries[0].Series.Truncation; truncation < 0.1 || math.Abs(got/truncation-1) > 0.3 || coverage < 0.88 {
		t.Errorf("the error is %g, the truncation %g and the coverage %g", got, truncation, coverage)
	}
}

func TestASeriesHasIndicesGradientsAndAFile(t *testing.T) {
	// Over the values, the inputs give mean variances of 1/12 and 4/12.
	var line curve = func(u []float64, t float64) float64 { return u[0] + 2*u[1]*math.Sqrt2*math.Cos(2*math.Pi*t*19/20) }
	e, summaries := fitted(t, cube(2), line.observe(uniform(12, 2, 1), 20, true), auto)
	testkit.Must(e.Explain(t.Context(), summaries))
	for i, want := range []float64{0.2, 0.8} {
		if input := summaries[0].Inputs[i]; math.Abs(*input.Importance-want) > 0.01 || !input.ImportanceInterval.holds(want) {
			t.Errorf("input %d has the index %g in %v, want %g", i, *input.Importance, input.ImportanceInterval, want)
		}
	}
	p := predictAt(t, e, 0.3, 0.6)
	testkit.Near(t, "slope", p[0].Gradient.At(0, 1), 2*math.Sqrt2, 1e-3)
	text := string(testkit.Must(json.Marshal(e)))
	if !reflect.DeepEqual(predictAt(t, testkit.Must(Read([]byte(text), nil)), 0.3, 0.6), p) {
		t.Error("the file predicts otherwise")
	}
	if _, err := Read([]byte(strings.Replace(text, `"mean":[`, `"mean":[1,`, 1)), nil); err == nil {
		t.Error("a damaged file was read")
	}
}

func TestAConstantSeriesIsPredictedExactly(t *testing.T) {
	var flat curve = func(_ []float64, t float64) float64 { return 3 * t }
	e, summaries := fitted(t, cube(2), flat.observe(uniform(9, 2, 1), 10, false), auto)
	testkit.Must(e.Explain(t.Context(), summaries))
	testkit.Must(json.Marshal([]any{e, summaries}))
	if p := predictAt(t, e, 0.3, 0.6)[9]; p.Mean[0] != 3 || p.SD[0] != 0 {
		t.Errorf("got %+v", p)
	}
}
