package sim

import (
	"math"

	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/sim/summary"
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

// Window checks an output's window, and returns nil if it has none.
func (l Timeline) Window(ends []float64) (*summary.Window, error) {
	switch {
	case ends == nil:
		return nil, nil
	case len(ends) != 2 || !(ends[0] < ends[1]):
		return nil, fault.New("", "must be two times, the earlier first, as in [150, 200]")
	case ends[0] < 0 || l.Duration > 0 && ends[1] > l.Duration:
		return nil, fault.New("", "reaches outside the run, which goes from 0 to %v", l.Duration)
	}
	return &summary.Window{From: ends[0], To: ends[1]}, nil
}

// SeriesTime returns the time of point k of a series over the whole run.
func (l Timeline) SeriesTime(k, points int) autodiff.Node {
	return l.Graph.Const(SeriesTime(nil, l.Duration, k, points))
}

// SeriesTime returns the time of point k of a series, counted from 0. The last
// is at the end of the window or else of the run, and none is at its start.
func SeriesTime(window []float64, duration float64, k, points int) float64 {
	share := float64(k+1) / float64(points)
	if len(window) != 2 {
		return share * duration
	}
	return window[1] - (1-share)*(window[1]-window[0])
}
