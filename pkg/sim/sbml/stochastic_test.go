package sbml_test

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// The suite's range for a variance assumes a normal sample. In skewedCase most
// runs die out, and the range must allow for a kurtosis of up to about 100.
const skewedCase = "00003"

// A case passes if at most one of its means and one of its standard deviations
// lie outside their ranges, as the suite allows.
func TestStochasticSuite(t *testing.T) {
	const n = 1000
	for i, c := range readSuite(t, "stochastic") {
		if !testkit.Long() { // the cases take the Levels in turn
			c.models = c.models[i%len(c.models):][:1]
		}
		for _, file := range c.models {
			m, variables := c.model(file), commaList(c.settings["variables"])
			m.Stochastic = true
			for _, id := range variables {
				m.Outputs = append(m.Outputs, c.outputs(file, id, "#")...)
			}
			simulator, _, err := compile(t, m)
			if err != nil {
				t.Fatalf("%s: %v", c.name, err)
			}
			a := testkit.Must(simulator.Run(t.Context(), &sim.Batch{Points: rows.New(n, 0), Seeds: random.RunSeeds(1, 0, n)}))
			for i, id := range variables {
				var means, sds int
				for k, want := range c.column(id + "-mean") {
					sample := a.Outputs.Column(i*(len(c.expected)-1) + k)
					mean, variance := stat.MeanVariance(sample, nil)
					sd, widening := c.column(id + "-sd")[k], 1.0
					if c.name == skewedCase && sd > 0 {
						widening = math.Sqrt(1 + stat.ExKurtosis(sample, nil)/2)
					}
					if !(math.Abs(mean-want)*math.Sqrt(n) <= c.limit("meanRange")*sd) {
						means++
					}
					if !(math.Abs(variance-sd*sd)*math.Sqrt(n/2) <= widening*c.limit("sdRange")*sd*sd) {
						sds++
					}
				}
				if means > 1 || sds > 1 || len(a.Approximations) > 0 {
					t.Errorf("%s: %d means and %d standard deviations of %s are out of range %v", c.name, means, sds, id, a.Approximations)
				}
			}
		}
	}
}

// limit returns the upper end of a range such as (-3, 3).
func (c suiteCase) limit(key string) float64 {
	return parseNumber(strings.TrimSuffix(commaList(c.settings[key])[1], ")"))
}

// BenchmarkJumps times the exact runs that bench/peers/peer_sbml.py does.
func BenchmarkJumps(b *testing.B) {
	cases, published := unpack(b, "sbml_cases.tar.gz"), unpack(b, "published_models.tar.gz")
	for _, c := range []struct {
		name, file, output  string
		duration, molecules float64
		runs                int
	}{
		{"birth-death", cases["stochastic/00001/00001-sbml-l3v2.xml"], "X", 50, 100, 2000},
		{"dimerisation", cases["stochastic/00034/00034-sbml-l3v2.xml"], "P2", 50, 1000, 2000},
		{"Zheng", published["Zheng_PNAS2012.xml"], "K27me0K36me2", 25, 1000, 2000},
	} {
		b.Run(c.name, func(b *testing.B) {
			simulator, _, err := compile(b, &sim.Model{
				SBML: &sim.SBML{CSV: c.file, Molecules: &c.molecules}, Stochastic: true,
				Duration: &c.duration, Tolerance: new(0.0), Outputs: []sim.Output{{Name: "y", Value: c.output}},
			})
			testkit.Check(b, err)
			for b.Loop() {
				a := testkit.Must(simulator.Run(b.Context(), &sim.Batch{Points: rows.New(c.runs, 0), Seeds: random.RunSeeds(1, 0, c.runs)}))
				b.ReportMetric(stat.Mean(a.Outputs.Data, nil)*c.molecules, "molecules")
			}
		})
	}
}
