package space

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/strict"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// parse returns the space of one parameter x, given its other fields in YAML.
func parse(fields string, constraints ...string) (*Space, error) {
	var p Parameter
	if err := strict.Decode([]byte("{name: x, "+fields+"}"), &p); err != nil {
		return nil, err
	}
	return New([]Parameter{p}, constraints)
}

func normalTail(z float64) float64 { return math.Erfc(z/math.Sqrt2) / 2 }

func TestPriorsHaveTheirClosedForms(t *testing.T) {
	for fields, cdf := range map[string]func(x float64) float64{
		"prior: {normal: {mean: 50, sd: 8}}":                     func(x float64) float64 { return normalTail((50 - x) / 8) },
		"prior: {normal: {mean: 0, sd: 1}}, min: 0":              func(x float64) float64 { return math.Erf(x / math.Sqrt2) },
		"prior: {normal: {mean: 0, sd: 1}}, min: 4":              func(x float64) float64 { return 1 - normalTail(x)/normalTail(4) },
		"prior: {lognormal: {mu: -1, sigma: 2}}, max: 1":         func(x float64) float64 { return normalTail((-1-math.Log(x))/2) / normalTail(-0.5) },
		"prior: {beta: {alpha: 2, beta: 3}}":                     func(x float64) float64 { return x * x * (6 - 8*x + 3*x*x) },
		"prior: {beta: {alpha: 4, beta: 1, lower: 1, upper: 5}}": func(x float64) float64 { return math.Pow((x-1)/4, 4) },
		"prior: {gamma: {shape: 2, rate: 3}}":                    func(x float64) float64 { return 1 - (1+3*x)*math.Exp(-3*x) },
		"prior: {gamma: {shape: 0.5, scale: 4}}":                 func(x float64) float64 { return math.Erf(math.Sqrt(x / 4)) },
		"prior: {exponential: {rate: 2}}, min: 1":                func(x float64) float64 { return 1 - math.Exp(2-2*x) },
		"prior: {triangular: {mode: 1}}, min: 0, max: 4":         func(x float64) float64 { return x*x/4 - math.Pow(max(x-1, 0), 2)/3 },
		"prior: {triangular: {lower: 0, mode: 0, upper: 2}}":     func(x float64) float64 { return x - x*x/4 },
		"prior: {weibull: {shape: 1.5, scale: 2}}":               func(x float64) float64 { return 1 - math.Exp(-math.Pow(x/2, 1.5)) },
		"prior: {gumbel: {location: -3, scale: 2}}":              func(x float64) float64 { return math.Exp(-math.Exp(-(x + 3) / 2)) },
	} {
		t.Run(fields, func(t *testing.T) {
			s := testkit.Must(parse(fields))
			for _, u := range []float64{1e-6, 0.01, 0.3, 0.5, 0.9, 1 - 1e-6} {
				x, tolerance := s.Value(0, u), 1e-5*min(u, 1-u)
				testkit.Near(t, "the probability below a value", cdf(x), u, tolerance)
				testkit.Near(t, "its unit coordinate", s.Unit(rows.Of([]float64{x})).Data[0], u, tolerance)
				if u > 1e-3 && u < 1-1e-3 {
					density := fd.Derivative(cdf, x, &fd.Settings{Formula: fd.Central, Step: 1e-7})
					testkit.Near(t, "its log-density", s.LogPrior(0, x), math.Log(density), 1e-4)
					testkit.Near(t, "its slope times that density", s.Slope(0, u)*density, 1, 1e-4)
				}
			}
			for _, u := range []float64{math.NaN(), -1, 0, 1e-300, 1 - 0x1p-53, 1, 2} {
				if x := s.Value(0, u); math.IsInf(x, 0) || !s.Inside([]float64{x}) {
					t.Errorf("the value at %g is %g", u, x)
				}
			}
		})
	}
}

func TestARangeEndsAtABoundOnlyIfThePriorComesNearIt(t *testing.T) {
	const z = 3.090232306 // the standard normal's 0.999 quantile
	for fields, want := range map[string][2]float64{
		"":                   {50 - 8*z, 50 + 8*z},
		", min: -100":        {50 - 8*z, 50 + 8*z},
		", min: 40, max: 70": {40, 70},
		", type: integer":    {25, 75},
	} {
		s := testkit.Must(parse("prior: {normal: {mean: 50, sd: 8}}" + fields))
		testkit.Near(t, "the lower end"+fields, s.Value(0, 0), want[0], 1e-6)
		testkit.Near(t, "the upper end"+fields, s.Value(0, 1), want[1], 1e-6)
	}
}

func TestDiscretePriorsGiveEachValueItsShare(t *testing.T) {
	decay := func(from, to float64) float64 { return (math.Exp(-from) - math.Exp(-to)) / (1 - math.Exp(-2.5)) }
	for fields, want := range map[string]map[float64]float64{
		"choices: [a, b, c], prior: {weights: [1, 18, 1]}":       {0: 0.05, 1: 0.9, 2: 0.05},
		"choices: [7, 2], prior: {weights: [0.25, 0.75]}":        {7: 0.25, 2: 0.75},
		"type: integer, max: 2, prior: {exponential: {rate: 1}}": {0: decay(0, 0.5), 1: decay(0.5, 1.5), 2: decay(1.5, 2.5)},
	} {
		s, shares := testkit.Must(parse(fields)), map[float64]float64{}
		for _, x := range s.Points(Sobol(4096, 1)).Data {
			shares[x] += 1.0 / 4096
		}
		if len(shares) != len(want) || s.Levels(0) != len(want) {
			t.Fatalf("%s has %d levels, and gives %v", fields, s.Levels(0), shares)
		}
		for k := range len(want) {
			x := s.Level(0, k)
			testkit.Near(t, "a share of "+fields, shares[x], want[x], 1e-3)
			testkit.Near(t, "a probability of "+fields, math.Exp(s.LogPrior(0, x)), want[x], 1e-12)
			testkit.Near(t, "a value of "+fields, s.Points(s.Unit(rows.Of([]float64{x}))).Data[0], x, 0)
		}
	}
}

func TestAConstraintConditionsThePrior(t *testing.T) {
	// The second is too rare for rejection. The mean beyond z is φ(z)/(1 − Φ(z)).
	for constraint, z := range map[string]float64{"x > 1": 1, "x > 4": 4} {
		s := testkit.Must(parse("prior: {normal: {mean: 0, sd: 1}}", constraint))
		draws := s.Points(testkit.Must(s.Uniform(t.Context(), 8000, 1))).Data
		testkit.Near(t, "the mean where "+constraint, stat.Mean(draws, nil), math.Exp(-z*z/2)/math.Sqrt(2*math.Pi)/normalTail(z), 0.02)
	}
}

func TestFaultsInPriorsAreNamed(t *testing.T) {
	const normal = "prior: {normal: {mean: 0, sd: 1}}"
	for fields, want := range map[string]string{
		"prior: {}":                                           "prior: must be exactly one of",
		"prior: {normal: {}, gumbel: {}}":                     "prior: must be exactly one of",
		"prior: {weights: [1, 2]}":                            "weights are for choices",
		"prior: {normal: {sd: 1}}":                            "prior.normal.mean: is required",
		"prior: {normal: {mean: 1, sd: 0}}":                   "prior.normal.sd: is 0, but must be above 0",
		"prior: {gamma: {shape: 1, rate: 1, scale: 1}}":       "either rate or scale",
		"prior: {triangular: {mode: 5}}, min: 0, max: 1":      "mode: is 5",
		"prior: {triangular: {mode: 5}}":                      "lower: is required",
		"prior: {beta: {alpha: 2, beta: 2}}, min: 0, max: 10": "to stretch it",
		"prior: {lognormal: {mu: 0, sigma: 100}}":             "too large",
		"prior: {exponential: {rate: 1}}, max: -1":            "almost none",
		"prior: {exponential: {rate: 99}}, type: integer":     "nearly always the same",
		normal + ", min: 9":                                   "almost none",
		normal + ", min: 1, max: 1":                           "must be above min",
		normal + ", scale: log":                               "use lognormal",
		normal + ", value: 1":                                 "only one of",
		normal + ", choices: [a, b]":                          "weights alone",
		"choices: [a, b], prior: {weights: [1]}":              "each of the 2 choices",
		"choices: [a, b], prior: {weights: [1, 0]}":           "prior.weights[1]: is 0",
	} {
		_, err := parse(fields)
		expectFaults(t, err, want)
	}
}

func TestASALibFileGivesPriors(t *testing.T) {
	const file = "a,3,2,NA,norm\nb,1,0.5,NA,lognorm\nc,8,0.25,NA,triang\nd,2,5,NA,weibull\ne,1,3,NA,unif\n"
	s := mustNew(t, testkit.Must(FromSALib([]byte(file))))
	u := normalTail(-1)
	for i, want := range []float64{5, math.Exp(1.5), 8 - math.Sqrt(48*(1-u)), 5 * math.Sqrt(-math.Log(1-u)), 1 + 2*u} {
		testkit.Near(t, "a quantile of "+s.Names()[i], s.Value(i, u), want, 1e-9)
	}
}

func TestWeightsGoWithNoOtherPrior(t *testing.T) {
	_, err := parse("choices: [a, b], prior: {weights: [1, 1], normal: {}, gumbel: {}}")
	expectFaults(t, err, "weights alone")
}
