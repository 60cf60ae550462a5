package design

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/design/exact"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Search solves a [Problem] of entropy or mutual information in steps.
// It is a [driver.Search].
type Search struct {
	problem Problem
	// free is the problem's covariance if its points may move, and else nil.
	free *Sites
	// scale turns a log-determinant into the criterion's value.
	scale float64
	// hurried leaves out all that a whole design can do without.
	hurried bool
	state   state

	// These follow from the state, and last for a stage.
	selection *selection
	tables    []swaps
	tree      *exact.Tree
	// treeOffset is the log-determinant of the given sites.
	treeOffset float64
}

type state struct {
	// Sites and Stages describe the stages that are over, and Moved holds
	// the points of those sites if they are free.
	Sites  []int
	Stages []Stage
	Moved  rows.Matrix
	Stage  stage
	// UpperBound is on the log-determinant of all stages together.
	UpperBound float64
	Method     Method
	History    []Mark
	Steps      int
	Nodes      int64
	Seconds    float64
}

// NewSearch prepares to solve p, which must pass [Shape.Check].
func NewSearch(ctx context.Context, p Problem) (*Search, error) {
	s := &Search{free: p.movable(), scale: 1, tables: make([]swaps, parallel.Workers())}
	var err error
	if p.Kept, err = independent(ctx, p.Covariance, p.Kept); err != nil {
		return nil, err
	}
	if p.Criterion == MutualInformation {
		s.scale = 0.5
		if p.Covariance, err = newInformation(ctx, p.Covariance, slices.Concat(p.Kept, p.Candidates)); err != nil {
			return nil, err
		}
	}
	p.Method = cmp.Or(p.Method, Auto)
	s.problem, s.state.UpperBound = p, math.Inf(1)
	return s, nil
}

// State returns what a checkpoint must hold.
func (s *Search) State() any { return &s.state }

// Step does a piece of the current stage.
func (s *Search) Step(ctx context.Context) (done bool, err error) {
	state := &s.state
	if len(state.Stages) == len(s.problem.Stages) {
		return true, nil
	}
	began := time.Now()
	if s.selection == nil {
		s.open()
	}
	if err := s.advance(ctx); err != nil {
		return false, err
	}
	state.Steps++
	state.Seconds += time.Since(began).Seconds()
	s.mark()
	if state.Stage.Phase == over {
		s.close()
	}
	return len(state.Stages) == len(s.problem.Stages), nil
}

func (s *Search) rush() { s.hurried = true }

// open sets up the current stage.
func (s *Search) open() {
	p, state := &s.problem, &s.state
	if s.free != nil {
		s.free.move(state.Sites, state.Moved)
	}
	s.selection = &selection{
		covariance: p.Covariance, size: p.Stages[len(state.Stages)],
		given: slices.Concat(p.Kept, state.Sites), candidates: Without(p.Candidates, state.Sites),
	}
}

// close adds the current stage's best design to those that are over.
func (s *Search) close() {
	state, current := &s.state, &s.state.Stage
	sites := current.Best.Sites
	if s.free != nil {
		moved := s.free.Points.Pick(sites)
		if current.Polish.Unit.Rows > 0 {
			moved = s.free.Box.Points(current.Polish.Unit)
		}
		state.Moved.Extend(moved)
	}
	if len(s.problem.Stages) == 1 {
		state.UpperBound = s.upperBound()
	}
	state.Sites = append(state.Sites, sites...)
	state.Stages = append(state.Stages, Stage{len(sites), current.Best.LogDet, s.upperBound()})
	state.Method = current.Method
	state.Nodes += current.Proof.Nodes
	state.Stage, s.selection, s.tree = stage{}, nil, nil
}

// upperBound returns the current stage's bound.
func (s *Search) upperBound() float64 {
	stage := &s.state.Stage
	if s.free != nil || stage.Phase == starting {
		return math.Inf(1)
	}
	if stage.Best.Sites == nil {
		return stage.UpperBound
	}
	return max(stage.UpperBound, stage.Best.LogDet)
}

// mark adds to the history, if anything has changed, and keeps it short.
func (s *Search) mark() {
	const longest = 128
	state := &s.state
	if len(s.problem.Stages) > 1 || state.Stage.Best.Sites == nil {
		return
	}
	now, n := Mark{state.Steps, state.Stage.Best.LogDet, s.upperBound()}, len(state.History)
	if n > 0 && state.History[n-1].Value == now.Value && state.History[n-1].UpperBound == now.UpperBound {
		return
	}
	state.History = append(state.History, now)
	if n < longest {
		return
	}
	// Forget the mark whose neighbours are closest, for their age.
	span := func(i int) float64 {
		before, after := state.History[i-1].Step, state.History[i+1].Step
		return float64(after-before) / math.Sqrt(float64(after))
	}
	closest := 1
	for i := 2; i < n; i++ {
		if span(i) < span(closest) {
			closest = i
		}
	}
	state.History = slices.Delete(state.History, closest, closest+1)
}

// Progress reports the best design so far and its gap.
func (s *Search) Progress() driver.Progress {
	state, stage := &s.state, &s.state.Stage
	p := driver.Progress{Phase: phaseNames[stage.Phase], Nodes: state.Nodes + stage.Proof.Nodes}
	value, bound, within := stage.Best.LogDet, s.upperBound(), s.fraction()
	p.Fraction = (float64(len(state.Stages)) + within) / float64(len(s.problem.Stages))
	if stage.Best.Sites == nil {
		if len(state.Stages) == 0 {
			return p
		}
		if len(state.Stages) == len(s.problem.Stages) {
			p.Phase = string(state.Method)
		}
		last := state.Stages[len(state.Stages)-1]
		value, bound = last.Value, last.UpperBound
	}
	if s.problem.Criterion != MutualInformation {
		p.LogDet = &value
	}
	if !math.IsInf(bound, 1) {
		p.Gap = new(s.scale * (bound - value))
	}
	return p
}

// Design returns the best design so far. It ends the search.
func (s *Search) Design(ctx context.Context) (*Design, error) {
	state, stage := &s.state, &s.state.Stage
	if stage.Best.Sites == nil && len(stage.Greedy.Picks) > 0 {
		if s.selection == nil {
			s.open()
		}
		var err error
		if stage.Best, err = s.selection.score(ctx, stage.Greedy.Picks); err != nil {
			return nil, err
		}
		stage.UpperBound = math.Inf(1)
	}
	if stage.Best.Sites != nil {
		s.close()
	}
	if len(state.Sites) == 0 {
		return nil, driver.ErrCancelled
	}
	if len(state.Sites) < sum(s.problem.Stages) {
		state.UpperBound = math.Inf(1)
	}
	if s.free != nil {
		s.free.move(state.Sites, state.Moved)
	}
	d := &Design{Sites: state.Sites, Kept: s.problem.Kept, Method: state.Method}
	for _, stage := range state.Stages {
		d.Value = s.scale * stage.Value
		d.Stages = append(d.Stages, Stage{stage.Size, d.Value, s.scale * stage.UpperBound})
	}
	d.UpperBound = max(s.scale*state.UpperBound, d.Value)
	for _, m := range state.History {
		d.History = append(d.History, Mark{m.Step, s.scale * m.Value, s.scale * m.UpperBound})
	}
	return d, nil
}
