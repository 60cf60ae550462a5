package behaviour

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/weighted"
)

// studyOf runs a function of four parameters in [0,1] at draws from the prior.
func studyOf(t *testing.T, seed int64, n int, model func(x []float64) []float64) *Study {
	t.Helper()
	var parameters []space.Parameter
	for i := range 4 {
		parameters = append(parameters, space.Parameter{Name: fmt.Sprint("x", i), Min: new(0.0), Max: new(1.0)})
	}
	s := &Study{Space: testkit.Must(space.New(parameters, nil))}
	s.Runs = Runs{Points: testkit.Must(s.Space.Uniform(t.Context(), n, seed)), Seeds: make([]int32, n), Weights: slices.Repeat([]float64{1 / float64(n)}, n), Learned: n, Uniform: n}
	for i := range n {
		s.Runs.Outputs.Append(model(s.Runs.Points.Row(i)))
	}
	for _, name := range []string{"y", "z"}[:s.Runs.Outputs.Cols] {
		s.Outputs = append(s.Outputs, entropy.Output{Name: name, Width: 1})
	}
	return s
}

func TestRegimesAreRealAndAContinuumIsOne(t *testing.T) {
	const continuum = "a continuum of outputs"
	normal := distuv.UnitNormal.Quantile
	one := func(f func(x []float64) float64) func([]float64) []float64 {
		return func(x []float64) []float64 { return []float64{f(x)} }
	}
	for name, c := range map[string]struct {
		model func(x []float64) []float64
		want  string
	}{
		"even":      {one(func(x []float64) float64 { return x[0] }), continuum},
		"skewed":    {one(func(x []float64) float64 { return math.Pow(x[0], 4) }), continuum},
		"long tail": {one(func(x []float64) float64 { return math.Exp(2 * normal(x[0])) }), continuum},
		"power law": {one(func(x []float64) float64 { return math.Pow(1.5+200*x[0]*x[0], 1/(0.3+1.2*x[1])) }), continuum},
		"wave":      {one(func(x []float64) float64 { return math.Cos(math.Pi * x[0]) }), continuum},
		"counts":    {one(func(x []float64) float64 { return math.Round(4 * normal(x[0])) }), continuum},
		"curve":     {func(x []float64) []float64 { return []float64{x[0], x[0] * x[0]} }, continuum},
		"fractions": {one(func(x []float64) float64 { n := math.Floor(5 + 60*x[1]); return math.Floor(x[0]*(n-1)+1) / n }), continuum},
		"dead zone": {one(func(x []float64) float64 { return max(x[0]-0.51, 0) + min(x[0]-0.5, 0) }), "y above 0; y at 0; y below 0"},
		"clipped":   {one(func(x []float64) float64 { return min(max(x[0], 0.3), 0.995) }), "y at 0.3; y at 0.995; y between 0.3 and 0.995"},
		"decayed":   {one(func(x []float64) float64 { return max(x[0]-0.5, 1e-7*x[1]) }), "y above 0.001; y near 0"},
		"decaying":  {one(func(x []float64) float64 { return math.Exp(-60*x[0]) * x[1] }), `y above \S+; y near 0`},
		"two modes": {one(func(x []float64) float64 { return normal(x[0]) + 7*indicator(x[1] > 0.8) }), `y above [34]\S*; y below \S+`},
		"few apart": {one(func(x []float64) float64 { return x[0] + 9*indicator(x[1] < 0.004) }), `y above [2-8]; y below \S+`},
		"stripes":   {func(x []float64) []float64 { return []float64{x[0], x[0] + x[1]/10 + 0.5*indicator(x[2] > 0.5)} }, `y around [^;]*; y around [^;]*`},
	} {
		var names []string
		for _, b := range testkit.Must(studyOf(t, 1, 4000, c.model).Catalogue(t.Context())).Behaviours {
			names = append(names, b.Name)
		}
		slices.Sort(names)
		if got := strings.Join(names, "; "); !regexp.MustCompile("^" + c.want + "$").MatchString(got) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestValuesWithinTheResolutionOfAPointMassBelongToIt(t *testing.T) {
	for _, log := range []bool{false, true} {
		s := studyOf(t, 1, 4000, func(x []float64) []float64 { return []float64{x[1] * (0.02 + indicator(x[0] > 0.8))} })
		s.Outputs[0].Log, s.Outputs[0].Resolution = log, 0.02
		found := testkit.Must(s.Catalogue(t.Context())).Behaviours
		at := slices.IndexFunc(found, func(b Behaviour) bool { return strings.HasPrefix(b.Name, "y near") })
		if len(found) != 2 || at < 0 || math.Abs(found[at].Probability.Value-0.804) > 0.02 {
			t.Errorf("with log %v, got %+v", log, found)
		}
	}
}

func TestTheGreatestPointMassIsFoundBeforeTheCatalogueIsFull(t *testing.T) {
	s := studyOf(t, 1, 4000, func(x []float64) []float64 {
		if x[0] < 0.6 {
			return []float64{2}
		}
		return []float64{math.Floor(3+20*x[1]) + 1e-6*x[2]}
	})
	s.Runs.Outputs.Row(0)[0] = 2.5 // so that nothing but a search for it sets 2 apart
	found := testkit.Must(s.Catalogue(t.Context())).Behaviours
	if !slices.ContainsFunc(found, func(b Behaviour) bool { return b.Name == "y at 2" }) {
		t.Errorf("got %+v", found)
	}
}

func TestAContinuumThatIsCutUpSaysSo(t *testing.T) {
	s := studyOf(t, 1, 4000, func(x []float64) []float64 { return []float64{max(x[0], 0.4)} })
	s.Clusters = 4
	found := testkit.Must(s.Catalogue(t.Context())).Behaviours
	for _, b := range found {
		if len(found) != 4 || b.Continuum == (b.Where == "y == 0.4") {
			t.Errorf("one of %d is %+v", len(found), b)
		}
	}
}

// For y = x0 + x1, P(y ≤ t | x0) is a ramp, and so the index follows from a double sum.
func TestImportanceHoldsItsTrueValue(t *testing.T) {
	const seeds, cells = 20, 1000
	var explained, variance float64
	for k := 1.0; k < 8; k++ {
		lowest := math.Sqrt(2 * 0.01)
		cut := lowest + min(k, 8-k)/4*(1-lowest)
		share := cut * cut / 2
		variance += share * (1 - share)
		for i := range cells {
			explained += math.Pow(max(cut-(float64(i)+0.5)/cells, 0)-share, 2) / cells
		}
	}
	want, held := map[string]float64{"x0": explained / variance, "x1": explained / variance}, 0
	for seed := range int64(seeds) {
		for _, got := range testkit.Must(studyOf(t, seed, 4000, func(x []float64) []float64 { return []float64{x[0] + x[1]} }).Catalogue(t.Context())).Importance {
			if truth := want[got.Parameter]; got.Lower <= truth && truth <= got.Upper && got.Upper-got.Lower < 0.08 {
				held++
			}
		}
	}
	if held < 0.9*4*seeds {
		t.Errorf("%d of %d intervals are narrow and hold", held, 4*seeds)
	}
}

func TestABehaviourAgainstABoundSaysSo(t *testing.T) {
	s := studyOf(t, 1, 4000, func(x []float64) []float64 { return []float64{indicator(x[2] > 0.96)} })
	for _, b := range testkit.Must(s.Catalogue(t.Context())).Behaviours {
		if pressing := slices.Equal(b.Bounds, []Bound{{"x2", "max", 1, 1}}); pressing != (b.Name == "y at 1") {
			t.Errorf("%s presses on %v", b.Name, b.Bounds)
		}
	}
}

func TestOnlyAnEndThatWasChosenIsABound(t *testing.T) {
	lognormal := &space.Prior{LogNormal: &space.LogNormal{Mu: new(0.0), Sigma: new(1.0)}}
	s := studyOf(t, 1, 100, func(x []float64) []float64 { return x[:1] })
	s.Space = testkit.Must(space.New([]space.Parameter{
		{Name: "whole", Prior: lognormal},
		{Name: "cut", Prior: lognormal, Min: new(0.5)},
		{Name: "share", Prior: &space.Prior{Beta: &space.Beta{Alpha: new(18.0), Beta: new(2.0)}}},
		{Name: "scaled", Prior: &space.Prior{Beta: &space.Beta{Alpha: new(2.0), Beta: new(2.0), Lower: new(2.0), Upper: new(5.0)}}},
	}, nil))
	var ends []string
	for _, e := range s.edges(s.Runs.Points) {
		ends = append(ends, e.Parameter+" "+e.End)
	}
	if want := []string{"cut min", "scaled min", "scaled max"}; !slices.Equal(ends, want) {
		t.Errorf("got %q, want %q", ends, want)
	}
}

// A catalogue comes at the end of a job, so no outputs may be too odd for it.
func TestAnyRunsGiveACatalogueThatAddsUp(t *testing.T) {
	shapes := []func(x, z float64) float64{
		func(x, _ float64) float64 { return x }, func(float64, float64) float64 { return 0 },
		func(x, _ float64) float64 { return math.Floor(3 * x) }, func(x, _ float64) float64 { return max(x-0.7, 0) },
		func(_, z float64) float64 { return z }, func(x, z float64) float64 { return math.Exp(60*z) * (x - 0.2) },
		func(x, _ float64) float64 { return 1e-300 * x }, func(x, _ float64) float64 { return 1e140 * indicator(x > 0.9) },
		func(x, _ float64) float64 { return 1 + 1e-11*x }, func(x, _ float64) float64 { return -math.Floor(1 / x) },
	}
	for seed := range int64(400) {
		r, s := random.Rand(seed, "odd"), studyOf(t, seed, 1+int(seed*seed%150), func([]float64) []float64 { return []float64{0} })
		n := s.Runs.Len()
		s.Outputs, s.Clusters, s.Runs.Learned = nil, r.IntN(3)*r.IntN(8), 1+r.IntN(n)
		s.Runs.Uniform = n - s.Runs.Learned
		var columns []func(x, z float64) float64
		for i := range 1 + r.IntN(3) {
			o := entropy.Output{Name: fmt.Sprint("y", i), Width: []int{1, 1, 1, 2, 13, 40}[r.IntN(6)], Log: r.IntN(4) == 0, Resolution: float64(r.IntN(3)/2) / 5}
			o.Min, o.Max = []*float64{nil, nil, new(0.5)}[r.IntN(3)], []*float64{nil, nil, new(0.6)}[r.IntN(3)]
			s.Outputs, columns = append(s.Outputs, o), append(columns, slices.Repeat(shapes[r.IntN(len(shapes)):][:1], o.Width)...)
		}
		s.Runs.Outputs = rows.New(n, len(columns))
		failing, spread, logRatios, ran := r.Float64()*float64(r.IntN(2)), 30*float64(r.IntN(2)), make([]float64, n), 0.0
		for run := range n {
			logRatios[run] = spread * r.NormFloat64()
			for j, shape := range columns {
				if s.Runs.Outputs.Row(run)[j] = shape(s.Runs.Points.At(run, 0), max(min(r.NormFloat64(), 5), -5)); run > 0 && s.Runs.Points.At(run, 1) < failing {
					s.Runs.Outputs.Row(run)[j] = math.NaN()
				}
			}
		}
		s.Runs.Weights = weighted.Balance(logRatios, s.Runs.Uniform)
		c := testkit.Must(s.Catalogue(t.Context()))
		for _, b := range c.Behaviours {
			ran += b.Probability.Value
		}
		if _, err := json.Marshal(c); err != nil || math.Abs(ran+weighted.Probability(s.Runs.Weights, s.Runs.Failed).Value-1) > 1e-9 {
			t.Errorf("seed %d: the behaviours have %g of the probability; %v", seed, ran, err)
		}
	}
}
