package entropy

import (
	"cmp"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/rows"
)

func framedEntropy(t *testing.T, outputs []Output, run func(r *rand.Rand) []float64) float64 {
	r, runs := random.Rand(1, "runs"), rows.Matrix{}
	for range 5000 {
		runs.Append(run(r))
	}
	return testkit.Must(testkit.Must(NewFrame(t.Context(), outputs, runs)).Estimate(t.Context(), runs, 4, 1)).Nats
}

func TestDigitsBelowTheResolutionDoNotCount(t *testing.T) {
	given := numbers("x", "y")
	given[0].Resolution = 0.1
	for name, c := range map[string]struct {
		outputs []Output
		second  func(x float64, r *rand.Rand) float64
	}{
		"by default": {numbers("x", "y"), func(_ float64, r *rand.Rand) float64 { return r.Float64() }},
		"as given":   {given, func(_ float64, r *rand.Rand) float64 { return r.Float64() }},
		"on a curve": {numbers("x", "y"), func(x float64, _ *rand.Rand) float64 { return math.Sin(3 * x) }},
	} {
		// Half of the runs have an x that is nothing to speak of.
		withNoise := func(size float64) float64 {
			return framedEntropy(t, c.outputs, func(r *rand.Rand) []float64 {
				x := r.Float64() * []float64{1, size}[r.IntN(2)]
				return []float64{x, c.second(x, r)}
			})
		}
		testkit.Near(t, name, withNoise(1e-12), withNoise(cmp.Or(c.outputs[0].Resolution, DefaultResolution)/10), 0.05)
	}
}

func TestThinLayersAtTheEdgesOfManyOutputsAreSeen(t *testing.T) {
	const share, thickness = 0.3, 0.02
	got := framedEntropy(t, numbers("a", "b", "c", "d", "e", "f"), func(r *rand.Rand) (run []float64) {
		for range 6 {
			if y := r.Float64(); r.Float64() < share {
				run = append(run, thickness*y)
			} else {
				run = append(run, thickness+(1-thickness)*y)
			}
		}
		return run
	})
	testkit.Near(t, "the entropy", got, 6*(share*math.Log(thickness/share)+(1-share)*math.Log((1-thickness)/(1-share))), 0.4)
}
