package simulate

import (
	"cmp"
	"math"

	"github.com/gamut-sim/gamut/pkg/sim"
)

// point gathers the runs at one point.
type point struct {
	Outputs []Mean
	Slopes  []Slope
	Reason  string
	// Values has each output's first draws, for its quantiles.
	Values      [][]float64
	Differences []Mean
}

func newPoint(p *Problem) point {
	pt := point{Outputs: make([]Mean, p.Outputs), Slopes: make([]Slope, p.Outputs*len(p.By))}
	if len(p.Levels) > 0 {
		pt.Values = make([][]float64, p.Outputs)
	}
	if p.Paired {
		pt.Differences = make([]Mean, p.Outputs)
	}
	return pt
}

func (pt *point) reset() {
	clear(pt.Outputs)
	clear(pt.Slopes)
	clear(pt.Differences)
	for o := range pt.Values {
		pt.Values[o] = pt.Values[o][:0]
	}
	pt.Reason = ""
}

func (pt *point) add(p *Problem, answers *sim.Answers, run int) {
	if reason, failed := answers.Failures[run]; failed {
		pt.Reason = cmp.Or(pt.Reason, reason)
		return
	}
	sorted := p.Sorted()
	for o, y := range answers.Outputs.Row(run) {
		if pt.Outputs[o].Add(y); o < len(pt.Values) && len(pt.Values[o]) < sorted {
			pt.Values[o] = append(pt.Values[o], y)
		}
		for j, parameter := range p.By {
			derivative, score := math.NaN(), 0.0
			if answers.Jacobians.Rows > 0 {
				derivative = answers.Jacobians.At(run, o*p.Points.Cols+parameter)
			}
			if answers.Scores.Rows > 0 {
				score = answers.Scores.At(run, parameter)
			}
			pt.Slopes[o*len(p.By)+j].Add(y, derivative, score)
		}
	}
}

// pair takes in a run beside the same replicate of the first point. If either
// failed, it is NaN.
func (pt *point) pair(own, first []float64) {
	for o := 0; o < len(own) && !math.IsNaN(own[0]-first[0]); o++ {
		pt.Differences[o].Add(own[o] - first[o])
	}
}
