package design

import "github.com/gamut-sim/gamut/pkg/design/exact"

// The default effort of a stage.
const (
	stageWork         = 4000 * exact.Millisecond
	leastExchangeWork = 100 * exact.Millisecond
	exchangeWork      = 4000 * exact.Millisecond
	incumbentWork     = 100 * exact.Millisecond // of the restarts before a proof
	autoProofWork     = 2000 * exact.Millisecond
	proofWork         = 3_600_000 * exact.Millisecond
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
	case p == climbing:
		return !stage.Exchange.Settled && (s.problem.Seconds > 0 || stage.Exchange.Work < 10*exchangeWork)
	case p == restarting:
		return s.restartsLeft(shape, method) > 0 || !stage.Exchange.Settled && stage.Exchange.Work < 2*exchangeWork
	}
	return method == Exact && (s.problem.Seconds > 0 || stage.Proof.Work < s.proofEffort())
}

// proofEffort returns the work after which a proof with no time budget gives up.
func (s *Search) proofEffort() exact.Work {
	if s.problem.Method == Auto {
		return autoProofWork
	}
	return proofWork
}

func (s *Search) shape() Shape {
	c := s.selection
	return Shape{Candidates: len(c.candidates), Kept: len(c.given), Size: c.size, Width: c.covariance.Width(), Free: s.free != nil}
}

func (s Shape) cheapBound() bool { return !s.Free && s.Candidates*s.width() <= cheapProof }

// timeIsUp reports whether the stage has had its share of a time budget. The
// driver ends the last one, unless some time must be left for polishing.
func (s *Search) timeIsUp() bool {
	share, stages := float64(len(s.state.Stages)+1), float64(len(s.problem.Stages))
	if s.free != nil {
		share -= 0.25
	}
	return s.problem.Seconds > 0 && share < stages && s.state.Seconds >= s.problem.Seconds*share/stages
}

// restartsLeft returns the share of the exchange's effort that is unspent. The
// effort grows with the number of designs.
func (s *Search) restartsLeft(shape Shape, method Method) float64 {
	if s.problem.Seconds > 0 && method == Exchange {
		return 1
	}
	e, logDesigns := &s.state.Stage.Exchange, shape.logDesigns()
	restarts, work := float64(e.Restarts)/(16+logDesigns*logDesigns/8), float64(e.Work)
	switch {
	case s.problem.Method == Exact:
		return 1 - max(restarts, work/float64(incumbentWork))
	case shape.Free: // the polish moves every point anyway
		return 1 - max(8*restarts, 4*work/float64(exchangeWork))
	}
	return 1 - max(min(restarts, work/float64(leastExchangeWork)), work/float64(exchangeWork))
}

// fraction guesses how much of the stage is done. A search with a time budget
// may well use all of it, so there the driver's clock is the only guide.
func (s *Search) fraction() float64 {
	stage, method := &s.state.Stage, s.state.Stage.Method
	if s.selection == nil || s.problem.Seconds > 0 && method != Greedy {
		return 0
	}
	picked, searched := 1.0, 0.0
	switch {
	case stage.Phase <= picking:
		picked = float64(len(stage.Greedy.Picks)) / float64(s.selection.size)
		picked *= picked // a pick costs more the more there are before it
	case stage.Phase > proving:
		searched = 1
	case stage.Phase == proving: // the last of a gap is the hardest to close
		closed := 1 - (s.upperBound()-stage.Best.LogDet)/stage.FirstGap
		searched = min(max(closed*closed, float64(stage.Proof.Work)/float64(s.proofEffort())), 1)
	case method == Exchange:
		searched = 1 - max(s.restartsLeft(s.shape(), method), 0)
	}
	if method == Greedy {
		return 0.9 * picked
	}
	return 0.02*picked + 0.93*searched
}
