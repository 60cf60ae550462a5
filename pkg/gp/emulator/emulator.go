// Package emulator fits Gaussian processes to a simulator's runs, derivatives
// included, and predicts from them with Student-t intervals.
//
// A [Search] fits each output with several kernels by marginal likelihood, and
// keeps the one that best predicts the runs that it leaves out. The result is
// an [Emulator], which is its own file format. docs/methods/emulation.md has
// the mathematics.
package emulator

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gamut-sim/gamut/pkg/rows"
)

// Level is the probability that an interval holds a fresh run.
const Level = 0.95

// Emulator predicts a simulator's outputs. It holds runs and hyperparameters,
// and each call factorises them afresh unless [Emulator.Prepare] has been called.
type Emulator struct {
	Version int `json:"version"`
	*Inputs
	Outputs []*Process `json:"outputs"`
	// Series holds the outputs that are lists of values.
	Series []*Series `json:"series,omitempty"`
	// Rows holds the coordinates of every row of the data, end to end, if a
	// process has a [Local] part.
	Rows packed `json:"rows,omitempty"`

	region   *Region // of the search that made it
	prepared map[*Process]*predictor
}

// Process is the Student-t process of one output.
type Process struct {
	Name string `json:"name"`
	Covariance
	Spread
	Runs
	Rivals []Rival `json:"rivals,omitempty"`
	Gaps   []Gap   `json:"gaps,omitempty"`
	Local  *Local  `json:"local,omitempty"`

	accuracy accuracy
	// valuesOnly is set if the runs had derivatives, and these were set aside.
	valuesOnly bool
	// roughNeighbours is how many neighbours a local part uses for effects and indices.
	roughNeighbours int
}

// Constant reports whether the output is taken to be the same everywhere.
func (p *Process) Constant() bool { return p.Calibration == 0 }

// Spread turns the variance that a covariance leaves into a distribution.
type Spread struct {
	// Degrees is the degrees of freedom of Student's t. It is 0 if the
	// variance was given, and predictions are then Gaussian.
	Degrees float64 `json:"degrees"`
	// Calibration multiplies the scale of every prediction.
	Calibration float64 `json:"calibration"`
}

// quantile returns the half-width of the interval, for a spread of 1.
func (s Spread) quantile() float64 {
	if s.Degrees == 0 {
		return distuv.UnitNormal.Quantile((1 + Level) / 2)
	}
	return distuv.StudentsT{Sigma: 1, Nu: s.Degrees}.Quantile((1 + Level) / 2)
}

// sd returns the standard deviation, for a spread of 1.
func (s Spread) sd() float64 {
	if s.Degrees == 0 {
		return 1
	}
	return math.Sqrt(s.Degrees / (s.Degrees - 2))
}

// spread returns the scale of a prediction, from the variance that
// cross-validation has tested and the one that it cannot.
func (s Spread) spread(tested, untested float64) float64 {
	return math.Sqrt(s.Calibration*s.Calibration*tested + untested)
}

// Prediction describes one output at some points, in the user's units.
type Prediction struct {
	Mean, SD, Lower, Upper []float64
	// Gradient is that of the mean, with the shape of the points. It is empty
	// unless it was asked for.
	Gradient rows.Matrix
}

// describe turns standardised means, spreads and noises into a prediction. Under a
// transform the standard deviation is right to first order.
func (p *Process) describe(means, spreads, noises []float64) Prediction {
	var d Prediction
	sd, quantile := p.sd(), p.quantile()
	for i, spread := range spreads {
		mean, slope := p.expected(means[i], noises[i])
		lower, _ := p.value(means[i] - quantile*spread)
		upper, _ := p.value(means[i] + quantile*spread)
		d.Mean, d.SD = append(d.Mean, mean), append(d.SD, sd*spread*slope)
		d.Lower, d.Upper = append(d.Lower, lower), append(d.Upper, upper)
	}
	return d
}
