package infer

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/rows"
)

func normals(n, dim int, purpose string) rows.Matrix {
	m, r := rows.New(n, dim), random.Rand(1, purpose)
	for i := range m.Data {
		m.Data[i] = r.NormFloat64()
	}
	return m
}

func TestTheNetworksGradientIsThatOfDifferences(t *testing.T) {
	n, data := newNetwork(2, 3), pairs{normals(batchSize, 2, "x"), normals(batchSize, 3, "s")}
	floats.ScaleTo(n.weights, 0.1, normals(1, len(n.weights), "weights").Data)
	p, gradient := n.newPass(), make([]float64, len(n.weights))
	n.forward(p, data, lists.UpTo(batchSize))
	n.backward(p, gradient)
	before := floats.Sum(n.logDensities(data))
	for _, i := range lists.Sample(len(gradient), 200) {
		n.weights[i] += 1e-7
		testkit.Near(t, "a slope", gradient[i], (floats.Sum(n.logDensities(data))-before)/1e-7, 1e-3)
		n.weights[i] -= 1e-7
	}
}

func TestEachFamilysDrawsAndScoreAgreeWithItsDensity(t *testing.T) {
	for family, a := range map[*Family]Arguments{Normal: {3, 2}, LogNormal: {3, 0.5}, Student: {3, 2, 4}, Poisson: {6}, NegativeBinomial: {6, 3}, Binomial: {0.3, 20}} {
		r, scores, moved := random.Rand(1, "family"), [2][]float64{}, a
		moved[Centre] += 1e-7
		for range 4000 {
			y := family.draw(a, r)
			slopes, _ := family.scores(y, a)
			testkit.Near(t, "the score", slopes[Centre], (family.logDensity(y, moved)-family.logDensity(y, a))/1e-7, 1e-3)
			scores[Centre], scores[Spread] = append(scores[Centre], slopes[Centre]), append(scores[Spread], slopes[Spread])
		}
		for k, score := range scores { // a score has mean 0, unless it moves the support
			if mean, sd := stat.MeanStdDev(score, nil); k == Centre || family != Binomial {
				testkit.Near(t, "the mean score", mean, 0, 4*sd/math.Sqrt(4000))
			}
		}
	}
}

func TestValidationWidensALikelihoodThatIsTooSure(t *testing.T) {
	data := pairs{normals(2000, 2, "x"), normals(2000, 2, "noise")}
	floats.AddScaledTo(data.s.Data, data.x.Data, 0.2, data.s.Data)
	for _, want := range []float64{1, 0.6} {
		v := testkit.Must(validate(t.Context(), func(x, s rows.Matrix) (logs []float64) {
			for i := range x.Rows {
				logs = append(logs, -square(floats.Distance(x.Row(i), s.Row(i), 2)/0.2)/2/want)
			}
			return logs
		}, data, data.x))
		testkit.Near(t, "the power", v.power, want, 0.11)
		testkit.Near(t, "the coverage", v.coverage[0], 0.9, 0.04)
	}
}

func TestOnlyWeightsWithAHeavyTailAreDoubted(t *testing.T) {
	for index, want := range map[float64]bool{0.2: false, 1.2: true} {
		r, logs := random.Rand(1, "tail"), make([]float64, 4000)
		for i := range logs {
			logs[i] = index * r.ExpFloat64()
		}
		if heavyTailed(logs) != want {
			t.Errorf("a tail index of %v is taken for %v", index, tailIndex(logs))
		}
	}
}
