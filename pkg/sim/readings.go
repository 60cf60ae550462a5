package sim

import (
	"math"

	"github.com/gamut-sim/gamut/pkg/autodiff"
)

// Timeline checks the calls that read a run's path at given times, at and
// series, for any model form that has a path.
type Timeline struct {
	Graph *autodiff.Graph
	// Duration is the time at which a run ends, or 0 if that is not known.
	Duration float64
	// Steps is how many steps a run takes, or 0 if it can be read at any time.
	Steps int
}

// CheckAt checks the time of a call of at. varying lists the inputs that are
// not parameters.
func (l Timeline) CheckAt(call autodiff.Call, time autodiff.Node, varying ...autodiff.Node) error {
	if l.Graph.DependsOn(time, varying...) {
		return call.Errorf("the time of at may use only numbers and parameters")
	}
	if t, constant := l.Graph.Value(time); constant && l.Duration > 0 && !(0 <= t && t <= l.Duration) {
		return call.Errorf("the time %v is outside the run, which goes from 0 to %v", t, l.Duration)
	}
	return nil
}

// SeriesLength returns the number of points that a call of series asks for.
func (l Timeline) SeriesLength(call autodiff.Call, length autodiff.Node) (int, error) {
	switch points, _ := l.Graph.Value(length); {
	case points != math.Floor(points) || points < 1 || points > MaxColumns:
		return 0, call.Errorf("the length of a series must be a whole number from 1 to %d", MaxColumns)
	case l.Steps > 0 && int(points) > l.Steps:
		return 0, call.Errorf("a series of %v points needs as many steps, and the model takes %d", points, l.Steps)
	default:
		return int(points), nil
	}
}

// SeriesTime returns the time of point k of a series, counted from 0. The last
// is at the end of the run, and none is at its start.
func (l Timeline) SeriesTime(k, points int) autodiff.Node {
	return l.Graph.Const(float64(k+1) / float64(points) * l.Duration)
}
