package design

import (
	"math"
	"testing"

	"github.com/gamut-sim/gamut/internal/random"
	"github.com/gamut-sim/gamut/pkg/gp"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// scattered returns random points in a cube of some side. The last input has two coordinates.
func scattered(points, inputs int, side float64) projected {
	at, stream := rows.New(points, inputs+1), random.New(1, "scattered", points)
	for i := range at.Data {
		at.Data[i] = side * stream.Float64()
	}
	p := projected{Points: gp.ByColumn(at)}
	for input := range inputs {
		p.widths = append(p.widths, 1+(input+1)/inputs)
	}
	return p
}

// naiveGap returns d² + δ² along an input of [scattered] points.
func naiveGap(p projected, i int, q projected, j, input int) float64 {
	gap := softening * softening
	for c := input; c < input+p.widths[input]; c++ {
		gap += math.Pow(p.Column(c)[i]-q.Column(c)[j], 2)
	}
	return gap
}

func naiveLogTerm(p projected, i, j int) (sum float64) {
	for input := range p.widths {
		sum -= math.Log(naiveGap(p, i, p, j, input))
	}
	return sum
}

// The gaps of 200 inputs that nearly tie have a product of 1e-400.
func TestProjectionTermsSurviveManyInputsThatNearlyTie(t *testing.T) {
	const offset = -900
	p, terms := scattered(9, 200, 0.01), make([]float64, 9)
	p.terms(terms, 0, offset)
	for j := 1; j < len(terms); j++ {
		if want := naiveLogTerm(p, 0, j) + offset; !(math.Abs(math.Log(terms[j])-want) < 1e-9) {
			t.Errorf("term %d has the logarithm %g, want %g", j, math.Log(terms[j]), want)
		}
	}
}

func TestProjectionLossesMatchASumOverPairs(t *testing.T) {
	for _, size := range []struct{ points, inputs int }{{20, 1}, {strip + 3, 3}, {5*strip + 1, 70}} {
		list, sample := scattered(size.points, size.inputs, 1), scattered(7, size.inputs, 1)
		logWeight := func(i int) (sum float64) {
			for input := range list.widths {
				mean := 0.0
				for j := range sample.Len() {
					mean += 1 / naiveGap(list, i, sample, j, input) / float64(sample.Len())
				}
				sum -= math.Log(mean) / 2
			}
			return sum
		}
		term := func(i, j int) float64 { return math.Exp(naiveLogTerm(list, i, j) + logWeight(i) + logWeight(j)) }

		p, got := newProjection(list, sample), make([]float64, size.points)
		p.add(0, 0)
		p.add(1, 1)
		p.remove(1, 1)
		p.add(1, 1)
		p.losses(got)
		for j := 2; j < size.points; j++ {
			if want := math.Log(term(0, 1) + term(0, j) + term(1, j)); !(math.Abs(got[j]-want) < 1e-9) {
				t.Fatalf("%v: candidate %d has the loss %g, want %g", size, j, got[j], want)
			}
		}
	}
}
