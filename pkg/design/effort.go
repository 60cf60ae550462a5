package design

import "github.com/gamut-sim/gamut/pkg/design/exact"

// The default effort. Any phase of a stage that could go on improving stops
// after stageWork, but for these two cases.
const (
	stageWork = 4000 * exact.Millisecond
	// startWork limits restarts whose design only starts a proof or a polish.
	startWork = stageWork / 40
	// proofWork limits a proof that was asked for.
	proofWork = 3_600_000 * exact.Millisecond
)

// pending reports whether a phase has work left.
func (s *Search) pending(p phase) bool {
	stage, shape, method := &s.state.Stage, s.shape(), s.state.Stage.Method
	switch {
	case p == starting || p == over:
		return true
	case p == picking:
		return stage.Best.Sites == nil
	case s.hurried:
		return false
	case p == summing:
		shape.Candidates += len(s.state.Sites)
		return len(s.state.Sites) > 0 && len(s.state.Stages) == len(s.problem.Stages)-1 && shape.cheapBound()
	case p == polishing:
		return s.free != nil && !stage.Polish.Done
	case Proved(stage.Best.LogDet, s.upperBound()):
		return false
	case p == bounding:
		return method == Exact || shape.cheapBound()
	case method == Greedy || s.timeIsUp():
		return false
	case p == proving:
		return method == Exact && (s.problem.Seconds > 0 || stage.Proof.Work < s.proofEffort())
	}
	return !stage.Exchange.Settled || p == restarting && s.restartsSpent() < 1
}

// proofEffort returns the work after which a proof with no time budget gives up.
func (s *Search) proofEffort() exact.Work {
	if s.problem.Method == Auto {
		return stageWork
	}
	return proofWork
}

func (s *Search) shape() Shape {
	c := s.selection
	return Shape{Candidates: len(c.candidates), Kept: len(c.given), Size: c.size, Width: c.covariance.Width(), Free: s.free != nil}
}

func (s Shape) cheapBound() bool { return !s.Free && s.Candidates*s.width() <= cheapProof }

// timeIsUp reports whether the stage has had its share of a time budget. The
// driver ends the last one, unless a quarter must be left for polishing.
func (s *Search) timeIsUp() bool {
	share, stages := float64(len(s.state.Stages)+1), float64(len(s.problem.Stages))
	if s.free != nil {
		share -= 0.25
	}
	return s.problem.Seconds > 0 && share < stages && s.state.Seconds >= s.problem.Seconds*share/stages
}

// restartsSpent returns the share of the restarts' effort that is spent. Their
// number grows with that of the possible designs, so a small problem ends soon.
func (s *Search) restartsSpent() float64 {
	e, logDesigns, limit := &s.state.Stage.Exchange, s.shape().logDesigns(), stageWork
	if s.problem.Seconds > 0 && s.state.Stage.Method == Exchange {
		return 0
	} else if s.problem.Method == Exact || s.free != nil {
		limit = startWork
	}
	return max(float64(e.Restarts)/(16+logDesigns*logDesigns/8), float64(e.Work)/float64(limit))
}

// fraction guesses how much of the stage is done, counting every phase alike. A
// search with a time budget may use all of it, so there only the clock tells.
func (s *Search) fraction() float64 {
	stage, within := &s.state.Stage, 0.0
	switch {
	case s.selection == nil || s.problem.Seconds > 0 && stage.Method != Greedy:
		return 0
	case stage.Method == Greedy:
		return float64(len(stage.Greedy.Picks)+len(stage.Best.Sites)) / float64(s.selection.size)
	case stage.Phase <= picking:
		return float64(len(stage.Greedy.Picks)) / float64(s.selection.size*int(over))
	case stage.Phase == restarting:
		within = s.restartsSpent()
	case stage.Phase == proving:
		within = 1 - (s.upperBound()-stage.Best.LogDet)/stage.FirstGap
	}
	return (float64(stage.Phase) + min(within, 1)) / float64(over)
}
