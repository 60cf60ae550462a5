package agents

import (
	"errors"
	"math"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/internal/random"
)

// variates are the random draws behind one path.
//
// Both samplers think in hazards. A trial of chance p has the hazard
// h = −ln(1 − p), and the hazards of independent trials add. So with E drawn
// from the unit exponential law, a row of such trials fails ⌊E/h⌋ times before
// its first success, and one draw serves them all.
type variates struct {
	random.Stream
	// logs holds logarithms of uniform draws, made in batches on the vector
	// kernels. Those from next on are unused.
	logs []float64
	next int
}

// logsPerBatch weighs the cost of a call against the draws left over.
const logsPerBatch = 128

func (v *variates) seed(stream random.Stream) { v.Stream, v.logs, v.next = stream, v.logs[:0], 0 }

// exponential returns a draw from the unit exponential law.
func (v *variates) exponential() float64 {
	if v.next == len(v.logs) {
		v.refill(0)
	}
	v.next++
	return -v.logs[v.next-1]
}

// takeLogs returns the logarithms of n uniform draws, at the start of a longer list.
func (v *variates) takeLogs(n int) []float64 {
	if len(v.logs)-v.next < n {
		v.refill(n)
	}
	v.next += n
	return v.logs[v.next-n:]
}

func (v *variates) refill(atLeast int) {
	n := max(logsPerBatch, atLeast)
	if cap(v.logs) < n {
		v.logs = make([]float64, n)
	}
	logs, stream := v.logs[:n], v.Stream
	for i := range logs {
		logs[i] = stream.Float64()
	}
	simd.Log(logs, logs)
	v.Stream, v.logs, v.next = stream, logs, 0
}

// pick returns the first of the exits to succeed, given that one does.
func (v *variates) pick(exits []int32, chances []float64) int32 {
	if len(exits) == 1 {
		return exits[0]
	}
	return exitAt(v.Float64()*chanceOf(exits, chances), exits, chances)
}

// chanceOf returns the chance of leaving by any of the exits.
func chanceOf(exits []int32, chances []float64) (total float64) {
	for _, k := range exits {
		total += (1 - total) * chances[k]
	}
	return total
}

// exitAt returns the exit whose share of [chanceOf] holds u, which is below that.
func exitAt(u float64, exits []int32, chances []float64) int32 {
	passed, total := 0, 0.0
	for _, k := range exits[:len(exits)-1] {
		total += (1 - total) * chances[k]
		passed += bit(total <= u)
	}
	return exits[passed]
}

// certainHazard stands for the infinite hazard of a chance of 1. Exponential
// draws stay below 37.
const certainHazard = 128

// hazardOf returns the hazard of leaving by any of the exits.
func hazardOf(exits []int32, chances []float64) (hazard float64) {
	for _, k := range exits {
		hazard -= math.Log1p(-chances[k])
	}
	return min(hazard, certainHazard)
}

// rounding is how far outside [0, 1] a probability may stray by rounding alone.
const rounding = 1e-9

var (
	errBelowZero = errors.New("is below 0")
	errAboveOne  = errors.New("is above 1")
	errNaN       = errors.New("is not a number")
)

// probability returns p within [0, 1], or says why it is no probability.
func probability(p float64) (float64, error) {
	switch {
	case p > 0 && p <= 1:
		return p, nil
	case p < -rounding:
		return p, errBelowZero
	case p <= 0:
		return 0, nil
	case p > 1+rounding:
		return p, errAboveOne
	case p > 1:
		return 1, nil
	}
	return p, errNaN
}

// bit returns 1 for true and 0 for false. It compiles to no branch, which
// matters where the answer is as good as random.
func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
