package models

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// Watching returns a model that runs as m does, but puts out the path of each
// state in turn, at so many even times. It is nil if there are no states.
func Watching(m *sim.Model, states []string) (watching *sim.Model, points int) {
	const mostStates, enoughPoints = 6, 240
	if states == nil {
		return nil, 0
	}
	stride, points := m.End()/enoughPoints, enoughPoints
	if m.Duration == nil {
		// A stride that shared a factor with a cycle's period would hide the cycle.
		steps := int64(1)
		if *m.Steps > 2*enoughPoints {
			for steps = max(int64(stride), 7); !big.NewInt(steps).ProbablyPrime(0); {
				steps++
			}
		}
		stride, points = float64(steps), *m.Steps/int(steps)
	}
	watching = new(*m)
	watching.Outputs = nil
	for _, state := range lists.Pick(states, lists.Sample(len(states), mostStates)) {
		for k := range points {
			watching.Outputs = append(watching.Outputs, sim.Output{
				Name:  fmt.Sprint("path of ", state, " ", k),
				Value: fmt.Sprintf("at(%s, %v)", state, m.End()-float64(points-1-k)*stride),
			})
		}
	}
	return watching, points
}

// TwiceAsLong returns a model that runs as m does, for twice the time. A window
// that closed with the run still does, and keeps its length unless it was the whole run.
func TwiceAsLong(m *sim.Model) *sim.Model {
	longer, end := new(*m), m.End()
	if m.Duration != nil {
		longer.Duration = new(2 * *m.Duration)
	}
	if m.Steps != nil {
		longer.Steps = new(2 * *m.Steps)
	}
	longer.Outputs = slices.Clone(m.Outputs)
	for i, o := range m.Outputs {
		if len(o.Window) == 2 && o.Window[1] == end {
			longer.Outputs[i].Window = []float64{0, 2 * end}
			if o.Window[0] > 0 {
				longer.Outputs[i].Window[0] = o.Window[0] + end
			}
		}
	}
	return longer
}
