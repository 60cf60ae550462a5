package explore

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/flow"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sampler"
	"github.com/gamut-sim/gamut/pkg/space"
)

func spaceOf(parameters string, constraints ...string) *space.Space {
	var list []space.Parameter
	if err := json.Unmarshal([]byte(parameters), &list); err != nil {
		panic(err)
	}
	return testkit.Must(space.New(list, constraints))
}

const square = `[{"name": "a", "min": 0, "max": 1}, {"name": "b", "min": 0, "max": 1}]`

// banana returns a flow, layers and all, fitted to a bent cloud of probits.
func banana(t *testing.T) *flow.Flow {
	r, probits := random.Rand(1, "banana"), rows.New(2000, 2)
	for i := range probits.Rows {
		x := 0.6 * r.NormFloat64()
		copy(probits.Row(i), []float64{x, x*x - 0.5 + 0.3*r.NormFloat64()})
	}
	f := testkit.Must(flow.New(flow.Architecture{Dim: 2, Masks: flow.Coupling, Layers: 2, Hidden: 8, Blocks: 1, Bins: 4}, 1))
	if err := f.SetBase(testkit.Must(flow.FitMixture(t.Context(), probits, nil, flow.MixtureOptions{Components: 4, Seed: 1, AddedVariance: 0.015}))); err != nil {
		t.Fatal(err)
	}
	testkit.Must(flow.NewTrainer(f, flow.Optimiser{Rate: 3e-3}).Fit(t.Context(), probits, nil, flow.FitOptions{Steps: 100, Batch: 128}))
	return f
}

func midpoints(least, most float64, n int) (values []float64, step float64) {
	step = (most - least) / float64(n)
	return floats.Span(make([]float64, n), least+step/2, most-step/2), step
}

func TestTheDensityIsThatOfTheDraws(t *testing.T) {
	const ranged = `[{"name": "a", "min": -1, "max": 3}, `
	second, step := midpoints(1, 10, 200)
	for name, c := range map[string]struct {
		space  *space.Space
		second []float64
		step   float64
	}{
		"log scale":   {spaceOf(ranged + `{"name": "b", "min": 1, "max": 10, "scale": "log"}]`), second, step},
		"integer":     {spaceOf(ranged + `{"name": "b", "min": 1, "max": 4, "type": "integer"}]`), []float64{1, 2, 3, 4}, 1},
		"prior":       {spaceOf(ranged + `{"name": "b", "prior": {"normal": {"mean": 5.5, "sd": 0.8}}}]`), second, step},
		"weights":     {spaceOf(ranged + `{"name": "b", "choices": ["1", "2", "4"], "prior": {"weights": [1, 6, 3]}}]`), []float64{1, 2, 4}, 1},
		"constrained": {spaceOf(ranged+`{"name": "b", "min": 1, "max": 10}]`, "a + b < 6.01"), second, step},
	} {
		first, width := midpoints(-1, 3, 200)
		var grid rows.Matrix
		for _, a := range first {
			for _, b := range c.second {
				grid.Append([]float64{a, b})
			}
		}
		for _, f := range []*flow.Flow{nil, banana(t)} {
			p := Proposal{c.space, f}
			masses := testkit.Must(p.LogDensity(t.Context(), grid))
			for i, l := range masses {
				masses[i] = math.Exp(l) * width * c.step
			}
			testkit.Near(t, name+": the integral", floats.Sum(masses), 1, 0.02)
			draws := testkit.Must(p.Sample(t.Context(), 20_000, 1))
			for j := range 2 {
				testkit.Near(t, name+": a mean", stat.Mean(grid.Column(j), masses), stat.Mean(draws.Column(j), nil), 0.06)
			}
		}
	}
}

func TestACellsProbabilityIsRightWhereItsMassFillsLittleOfIt(t *testing.T) {
	const n = 100_000
	p := Proposal{Space: spaceOf(`[{"name": "a", "min": 1, "max": 20, "type": "integer"}, {"name": "b", "min": 1, "max": 20, "type": "integer"}]`)}
	p.Flow = testkit.Must(flow.New(flow.Architecture{Dim: 2, Masks: flow.Coupling, Hidden: 4}, 0))
	if err := p.Flow.SetBase(flow.Mixture{
		{Weight: 1, Mean: []float64{0, 0}, Factor: [][]float64{{1}, {0, 1}}},
		{Weight: 1, Mean: []float64{4, 3}, Factor: [][]float64{{0.3}, {0, 0.3}}},
	}); err != nil {
		t.Fatal(err)
	}
	corner, draws := []float64{20, 20}, testkit.Must(p.Sample(t.Context(), n, 1))
	var share float64
	for i := range n {
		if slices.Equal(draws.Row(i), corner) {
			share += 1.0 / n
		}
	}
	testkit.Near(t, "the corner's probability", math.Exp(testkit.Must(p.LogDensity(t.Context(), rows.Of(corner)))[0]), share, 0.01)
}

func TestDrawsAreUniformAfterTheRosenblattTransform(t *testing.T) {
	const n, side = 16_000, 4
	p := Proposal{spaceOf(square), banana(t)}
	even := p.Rosenblatt(testkit.Must(p.Sample(t.Context(), n, 1)))
	var counts [side * side]float64
	for i := range n {
		counts[int(even.At(i, 0)*side)*side+int(even.At(i, 1)*side)]++
	}
	if chi := stat.ChiSquare(counts[:], slices.Repeat([]float64{n / side / side}, side*side)); chi > 40 {
		t.Errorf("χ² is %.0f on 15 degrees of freedom: %v", chi, counts)
	}
}

func TestTheLinkResolvesARateOfOneInABillion(t *testing.T) {
	testkit.Near(t, "1e-9 through a float32 probit", sampler.Unit(float64(float32(sampler.Probit(1e-9)))), 1e-9, 1e-14)
}

func TestAStoredProposalOpensWithItsDensity(t *testing.T) {
	stored := testkit.Must(os.ReadFile("testdata/proposal_v1.json"))
	var point rows.Matrix
	point.Append([]float64{0.4, 3, 2})
	testkit.Near(t, "the log-density", testkit.Must(testkit.Must(ReadProposal(stored)).LogDensity(t.Context(), point))[0], 0.18213, 1e-4) // as when it was written

	for text, want := range map[string]string{`{"version": 3}`: "format 3", string(stored[:len(stored)/2]): "damaged"} {
		if _, err := ReadProposal([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that says %q", err, want)
		}
	}
}

func TestSampleWhereFindsBothPartsOfARegion(t *testing.T) {
	p := Proposal{Space: spaceOf(square)}
	inside := func(x []float64) bool { return math.Hypot(math.Abs(x[0]-0.5)-0.3, x[1]-0.5) < 0.1 }
	judged := func(points rows.Matrix) Outcomes {
		o := Outcomes{Points: points}
		for i := range points.Rows {
			o.Hit = append(o.Hit, inside(points.Row(i)))
		}
		return o
	}
	points, rate, err := p.SampleWhere(t.Context(), Outcomes{}, judged(testkit.Must(p.Sample(t.Context(), 6000, 1))), nil, 2000, 1)
	if err != nil {
		t.Fatal(err)
	}
	hits := float64(count(judged(points).Hit)) / 2000
	testkit.Near(t, "the share of hits", hits, 1, 0.1)
	testkit.Near(t, "the stated rate", rate.Rate, hits, 3*rate.SE)
	testkit.Near(t, "the mean of a", stat.Mean(points.Column(0), nil), 0.5, 0.08)
}
