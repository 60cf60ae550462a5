package emulator

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// robot is the distance that an arm of four segments reaches.
var robot = function{"robot", 8, func(u []float64) float64 {
	var x, y, angle float64
	for i := range 4 {
		angle += 2 * math.Pi * u[i]
		x, y = x+u[4+i]*math.Cos(angle), y+u[4+i]*math.Sin(angle)
	}
	return math.Hypot(x, y)
}}

// withNoise returns f plus normal noise, whose standard deviation depends on the point.
func (f function) withNoise(seed int64, sd func(u []float64) float64) function {
	noise := random.Rand(seed, "noise")
	return function{f.name, f.dim, func(u []float64) float64 { return f.at(u) + sd(u)*noise.NormFloat64() }}
}

func repeated(points rows.Matrix, times int) (all rows.Matrix) {
	for range times {
		all.Extend(points)
	}
	return all
}

func TestManyRunsResolveWhatTheGlobalPartCannot(t *testing.T) {
	f := function{dim: 2, at: func(u []float64) float64 { return 3*u[0] + math.Sin(150*u[0]*u[1])/3 }}
	e, summaries := fitted(t, cube(2), f.observe(uniform(16*mostExact+1, 2, 1), false), auto)
	got, coverage := score(e, f.observe(uniform(600, 2, 2), false))
	if stated := *summaries[0].Error; got > 1e-3 || stated > 1e-3 || math.Abs(coverage-Level) > 0.03 || summaries[0].Runs != 16*mostExact+1 {
		t.Errorf("from %d runs the error is %g and stated as %g, and the coverage is %g", summaries[0].Runs, got, stated, coverage)
	}
	text := string(testkit.Must(json.Marshal(e)))
	read := testkit.Must(Read([]byte(text), nil))
	testkit.Must(0, read.Prepare(t.Context()))
	point := []float64{0.4, 0.7}
	p := predictAt(t, read, point...)
	if !reflect.DeepEqual(p, predictAt(t, e, point...)) {
		t.Error("the file predicts otherwise")
	}
	testkit.Near(t, "slope", p[0].Gradient.At(0, 0), difference(f.at, point, 0, 1e-7), 0.05)
	if far := predictAt(t, read, 3, -2)[0]; far.SD[0] < 0.2 {
		t.Errorf("far from the runs the standard deviation is %g", far.SD[0])
	}
	for _, damage := range [][2]string{{`"global_weights":[`, `"global_weights":[1,`}, {`"residuals":"`, `"residuals":"AAAAAAAAAAAAAAAA`}, {`"neighbours":`, `"neighbours":-`}} {
		if _, err := Read([]byte(strings.Replace(text, damage[0], damage[1], 1)), nil); err == nil {
			t.Errorf("a file with %s was read", damage[1])
		}
	}
}

func TestManyNoisyRunsAllCount(t *testing.T) {
	testkit.Study(t)
	const sd = 0.5
	noisy, points := wave.withNoise(1, func([]float64) float64 { return sd }), uniform(1000, 2, 2)
	for name, at := range map[string]rows.Matrix{"few places": repeated(uniform(100, 2, 1), 400), "many places": repeated(uniform(10_000, 2, 1), 4)} {
		e, summaries := fitted(t, cube(2), noisy.observe(at, false), auto)
		got, _ := score(e, wave.observe(points, false))
		// The 4,096 runs of an exact fit leave an error of 0.03.
		if _, coverage := score(e, noisy.observe(points, false)); got > 0.02 || math.Abs(coverage-Level) > 0.03 {
			t.Errorf("%s: the error is %g, and the coverage %g", name, got, coverage)
		}
		testkit.Near(t, name+": noise", summaries[0].Noise, sd, 0.03)
	}
}

func TestManyRunsOnAGridOrInClustersDoNotVouchForWhatLiesBetween(t *testing.T) {
	testkit.Study(t)
	f := function{dim: 3, at: func(u []float64) float64 { return math.Sin(9*u[0]*u[2]) + math.Abs(u[1]-0.47)*math.Cos(2*u[2]) }}
	clusters := repeated(uniform(150, 3, 1), 30)
	for i, u := range uniform(clusters.Rows, 3, 2).Data {
		clusters.Data[i] += u / 200
	}
	for name, points := range map[string]rows.Matrix{"grid": onLevels(12_000, 3, 15, 1), "clusters": clusters} {
		e, summaries := fitted(t, cube(3), f.observe(points, false), auto)
		actual, coverage := score(e, f.observe(uniform(300, 3, 9), false))
		if stated := *summaries[0].Error; stated < actual/3 || coverage < 0.85 || summaries[0].Approximation == nil {
			t.Errorf("%s: the error is %g and stated as %g, and the coverage is %g", name, actual, stated, coverage)
		}
	}
}

func TestASearchOfManyRunsThatStopsEarlySaysSo(t *testing.T) {
	s := NewSearch(cube(2), wave.observe(uniform(5000, 2, 1), false), auto)
	testkit.Must(s.Step(t.Context()))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := s.Finish(ctx)
	if _, summaries, _ := s.Result(); !errors.Is(err, context.Canceled) || !strings.Contains(strings.Join(summaries[0].Notes, ""), "only a sample") {
		t.Errorf("got %v and the notes %q", err, summaries[0].Notes)
	}
}

func TestTooManyDerivativesAreThinned(t *testing.T) {
	s := NewSearch(cube(8), borehole.observe(uniform(1500, 8, 1), true), Options{Transforms: map[string]Transform{"y": Identity}})
	if r := s.outputs[0].runs[Form{Identity, true}]; len(r.values()) != 1500 || r.count() > MaxObservations || r.count() < MaxObservations-8 {
		t.Errorf("%d of %d observations are values", len(r.values()), r.count())
	}
}

// BenchmarkLarge times the fit to many runs and 20,000 predictions, as
// `peer_uq.py large` does. It reports the error, and the coverage of fresh runs.
func BenchmarkLarge(b *testing.B) {
	for _, c := range []struct {
		function
		noise float64
	}{{robot, 0}, {robot, 0.05}, {validation[5], 0}, {borehole, 0}} {
		for _, runs := range []int{10_000, 100_000, 1_000_000} {
			b.Run(fmt.Sprint(c.name, "/noise=", c.noise, "/", runs), func(b *testing.B) {
				fresh := c.observe(uniform(20_000, c.dim, 2), false)
				truth := fresh.Outputs[0].Values
				sd := stat.PopStdDev(truth, nil)
				noisy := c.withNoise(1, func([]float64) float64 { return c.noise * sd })
				data := noisy.observe(uniform(runs, c.dim, 1), false)
				var p Prediction
				for b.Loop() {
					e, _ := fitted(b, cube(c.dim), data, auto)
					p = testkit.Must(e.Predict(b.Context(), fresh.Points, false))[0]
				}
				b.ReportMetric(floats.Distance(p.Mean, truth, 2)/math.Sqrt(float64(len(truth)))/sd, "error")
				b.ReportMetric(p.holds(noisy.observe(fresh.Points, false).Outputs[0].Values), "coverage")
			})
		}
	}
}

// holds returns the share of some values that lie in their intervals.
func (p Prediction) holds(values []float64) float64 {
	held := slices.Repeat([]float64{0}, len(values))
	for i, y := range values {
		if p.Lower[i] <= y && y <= p.Upper[i] {
			held[i] = 1
		}
	}
	return stat.Mean(held, nil)
}
