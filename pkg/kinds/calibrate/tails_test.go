package calibrate_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/testkit"
)

// oxygenDemand is a rise to a level, with six noisy data (Marske 1967). Its
// posterior has a long thin arm along each parameter.
const oxygenDemand = `
parameters: [{name: level, min: 0, max: 60}, {name: k, min: 0, max: 6}]
model: {duration: 7, states: [{name: y, initial: 0, rate: 'k*(level-y)'}]}
observed: {csv: "t,y\n1,8.3\n2,10.3\n3,19\n4,16\n5,15.6\n7,19.8\n"}
`

func TestAShortJobReachesAlongAThinArmOfThePosteriorOrSaysNot(t *testing.T) {
	testkit.Study(t)
	const seeds, far = 40, 3
	var all, arm float64
	var marginals [2][600]float64 // on a grid over each range
	for level := 0.1; level < 60; level += 0.2 {
		for k := 0.005; k < 6; k += 0.01 {
			var squares float64
			for _, d := range [][2]float64{{1, 8.3}, {2, 10.3}, {3, 19}, {4, 16}, {5, 15.6}, {7, 19.8}} {
				miss := d[1] + level*math.Expm1(-k*d[0])
				squares += miss * miss
			}
			density := 1 / (squares * squares * squares) // with the noise's size integrated out
			marginals[0][int(level*10)] += density
			marginals[1][int(k*100)] += density
			if all += density; k > far {
				arm += density
			}
		}
	}
	var squares float64
	for seed := 1; seed <= seeds; seed++ {
		c := run(t, "seed: %d\nbudget: {runs: 1000}"+oxygenDemand, seed)
		miss := c.share("k", func(k float64) bool { return k > far }) - arm/all
		squares += miss * miss
		for j, cells := range []float64{10, 100} {
			if beyond := floats.Sum(marginals[j][int(c.Parameters[j].Upper*cells):]) / all; c.Converged && beyond > 0.06 {
				t.Errorf("seed %d converged with %.3f of the posterior above the interval of %s", seed, beyond, c.Parameters[j].Name)
			}
		}
	}
	testkit.Near(t, "the typical error of the arm's probability", math.Sqrt(squares/seeds), 0, 0.045)
}

func TestDoubtsNameTheBudgetThatRanOut(t *testing.T) {
	run(t, "budget: {seconds: 1e-9}"+oxygenDemand).says("Raise budget.seconds.")
	run(t, "budget: {runs: 500}"+oxygenDemand).says("Raise budget.runs.")
}
