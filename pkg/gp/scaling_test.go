package gp

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
)

func mustScaling(t *testing.T, method string, parameters ...space.Parameter) *Scaling {
	t.Helper()
	s, err := space.New(parameters, nil)
	if err != nil {
		t.Fatal(err)
	}
	scaling, err := NewScaling(SpaceAxes(s), method)
	if err != nil {
		t.Fatal(err)
	}
	return scaling
}

func between(name string, lo, hi float64) space.Parameter {
	return space.Parameter{Name: name, Min: &lo, Max: &hi}
}

func distance(s *Scaling, a, b []float64) float64 {
	z := s.Coordinates(rows.Of(a, b))
	return floats.Distance(z.Row(0), z.Row(1), 2)
}

func TestBoundsMakeEveryInputOneAcross(t *testing.T) {
	rate := between("rate", 1e-4, 1)
	rate.Scale = "log"
	s := mustScaling(t, Bounds, space.Parameter{Name: "K", Value: new(5.0)}, rate,
		space.Parameter{Name: "mesh", Choices: []string{"4", "16", "2"}},
		space.Parameter{Name: "policy", Choices: []string{"a", "b", "c"}})
	start := []float64{5, 1e-4, 2, 0}
	for want, points := range map[float64][][]float64{
		1:   {{5, 1, 2, 0}, {5, 1e-4, 16, 0}, {5, 1e-4, 2, 1}, {5, 1e-4, 2, 2}},
		0.5: {{5, 1e-2, 2, 0}},
	} {
		for _, point := range points {
			near(t, "distance", distance(s, start, point), want, 1e-14)
		}
	}
	if _, err := s.Slopes([]string{"mesh"}); err == nil {
		t.Error("a choice has a derivative")
	}
}

func TestCommonKeepsProportions(t *testing.T) {
	s := mustScaling(t, Common, between("x", 0, 10), between("y", 5, 7))
	near(t, "distance", distance(s, []float64{0, 5}, []float64{0, 7}), 0.2, 1e-14)
}

func TestEarthJoinsAcrossTheDateLine(t *testing.T) {
	s := mustScaling(t, Earth, between("lon", -180, 180), between("lat", -90, 90))
	near(t, "chord", distance(s, []float64{179.5, 0}, []float64{-179.5, 0}), 2*earthRadius*math.Sin(math.Pi/360), 1e-12)
}

func TestChainMatchesFiniteDifferences(t *testing.T) {
	depth := between("depth", 1, 100)
	depth.Scale = "log"
	s := mustScaling(t, Earth, between("longitude", -180, 180), depth, between("latitude", -90, 90))
	point, gradient := []float64{-105, 7, 39}, []float64{0.5, -1, 2, 0.25}
	for i, got := range s.Chain(point, gradient) {
		want := differenced(point, i, func(x []float64) float64 { return floats.Dot(gradient, s.Coordinates(rows.Of(x)).Data) })
		near(t, s.Axes[i].Name, got, want, 1e-7)
	}
}
