package external

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// Queue holds the runs that a pool makes, and keeps count of calls and answers.
// Its methods are called concurrently.
type Queue interface {
	// Next returns up to most runs whose calls have been counted, or none if
	// there are no more.
	Next(ctx context.Context, most int) ([]Run, error)
	// Retry counts a second call for a run, or reports that none is spare.
	Retry(ctx context.Context, run Run) (bool, error)
	Record(answers []Answer) error
	// Begun reports whether the job has had answers before.
	Begun(ctx context.Context) (bool, error)
}

// Options say how a pool calls the model.
type Options struct {
	// Parallel is how many calls are made at once, and at least 1.
	Parallel int
	// Batch, if not zero, is the most runs in one call. It suits only a program
	// that was made for the batch form.
	Batch int
	// Timeout, if not zero, is the longest that one call may take.
	Timeout time.Duration
	// GiveUpAfter, if not zero, is how many of the first runs must all fail
	// for the program to count as broken.
	GiveUpAfter int
	// Refund takes back the calls that are cut short. It suits a [Caller], who
	// chooses when to stop, and could otherwise lose a whole batch from its budget.
	Refund bool
	// Slow, if set, is called if the first answer is long in coming.
	Slow func()
}

// slowAfter is when a user starts to wonder whether the program has hung.
const slowAfter = 15 * time.Second

// BrokenError means that the program has not answered one run well. Its
// failures were not recorded and its calls do not count, so the job is as it was.
type BrokenError struct {
	Runs  int
	First *Failure
}

func (e *BrokenError) Error() string {
	message := fmt.Sprintf("the model failed on all of its first %d runs: %s", e.Runs, e.First.Reason)
	if e.Runs == 1 {
		message = "the model failed on its only run: " + e.First.Reason
	}
	if log := strings.TrimRight(e.First.Log, " \r\n"); log != "" {
		message += "\nIt wrote:\n    " + strings.ReplaceAll(strings.ToValidUTF8(log, "?"), "\n", "\n    ")
	}
	return message
}

// Pool makes runs on several copies of a program. Until one run has succeeded
// it holds failures back, as they may say nothing about their parameters.
type Pool struct {
	options  Options
	programs []Program

	mu sync.Mutex
	// changed is signalled when a call ends, or the work does.
	changed sync.Cond
	busy    int
	worked  bool
	// failures counts those before the first success, and held has the ones not
	// yet recorded.
	failures int
	held     []Answer
	first    *Failure
	// startClock starts the wait for the first answer, and returns its timer.
	startClock func() *time.Timer
}

// NewPool returns a pool of programs, which start when they are first called.
func NewPool(newProgram func() Program, o Options) *Pool {
	p := &Pool{options: o, programs: make([]Program, o.Parallel)}
	p.changed.L = &p.mu
	for i := range p.programs {
		p.programs[i] = newProgram()
	}
	p.startClock = sync.OnceValue(func() *time.Timer {
		return time.AfterFunc(slowAfter, func() {
			if o.Slow != nil {
				o.Slow()
			}
		})
	})
	return p
}

// Parallel returns how many calls the pool makes at once.
func (p *Pool) Parallel() int { return len(p.programs) }

// Batch returns the most runs in one call.
func (p *Pool) Batch() int { return max(p.options.Batch, 1) }

// Refunds reports whether the calls that have no answer are to be taken back,
// once [Pool.Work] has failed under ctx. Those to a broken program are.
func (p *Pool) Refunds(ctx context.Context) bool {
	return p.options.Refund || ctx.Err() == nil && !p.hasWorked()
}

// hasWorked reports whether any run has succeeded.
func (p *Pool) hasWorked() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.worked
}

// Close ends the programs.
func (p *Pool) Close() {
	var closing sync.WaitGroup
	for _, program := range p.programs {
		closing.Go(program.Close)
	}
	closing.Wait()
}

// Work makes the queue's runs until it has no more. A call that is cut short by
// the end of ctx gives no answer.
func (p *Pool) Work(ctx context.Context, q Queue) error {
	group, working := errgroup.WithContext(ctx)
	defer context.AfterFunc(working, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.changed.Broadcast()
	})()
	for _, program := range p.programs {
		group.Go(func() error { return p.serve(working, q, program) })
	}
	if err := group.Wait(); err != nil || len(p.held) == 0 {
		return err
	}
	// The last few runs of a job that has gone well may all fail by right.
	if begun, err := q.Begun(ctx); err != nil {
		return err
	} else if !begun {
		return &BrokenError{p.failures, p.first}
	}
	return p.recordHeld(q)
}

func (p *Pool) serve(ctx context.Context, q Queue, program Program) error {
	for p.admit(ctx) {
		runs, err := q.Next(ctx, p.Batch())
		if len(runs) == 0 {
			return err
		}
		p.mu.Lock()
		p.busy++
		p.mu.Unlock()
		answers, failure, err := p.attempt(ctx, q, program, runs)
		if err == nil {
			err = p.settle(q, answers, failure)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// admit waits while enough runs have failed to give up, but others are still
// going: a model may well refuse bad points faster than it computes good ones.
func (p *Pool) admit(ctx context.Context) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.seemsBroken() && ctx.Err() == nil {
		p.changed.Wait()
	}
	return ctx.Err() == nil
}

func (p *Pool) seemsBroken() bool { return !p.worked && p.failures >= max(p.options.GiveUpAfter, 1) }

// attempt makes a call. If that crashes, or fails for a whole batch, each run
// has a second call to itself. The failure is nil if any run succeeded.
func (p *Pool) attempt(ctx context.Context, q Queue, program Program, runs []Run) ([]Answer, *Failure, error) {
	answers, err := p.call(ctx, program, runs)
	whole, isFailure := errors.AsType[*Failure](err)
	if !isFailure {
		if err != nil || slices.ContainsFunc(answers, Answer.succeeded) {
			return answers, nil, err
		}
		return answers, &Failure{Reason: answers[0].Error}, nil
	}
	answers = make([]Answer, len(runs))
	failure, retry := whole, whole.Crash || len(runs) > 1
	for i, run := range runs {
		answers[i] = failed(run.ID, whole.Reason)
		if broken := failure != nil && !p.hasWorked() && p.options.GiveUpAfter > 0 && i >= p.options.GiveUpAfter; broken || !retry {
			continue
		}
		if retry, err = q.Retry(ctx, run); err != nil {
			return nil, nil, err
		} else if !retry {
			continue
		}
		again, err := p.call(ctx, program, runs[i:i+1])
		if own, isFailure := errors.AsType[*Failure](err); isFailure {
			answers[i] = failed(run.ID, own.Reason)
		} else if err != nil {
			return nil, nil, err
		} else if answers[i] = again[0]; again[0].succeeded() {
			failure = nil
		}
	}
	return answers, failure, nil
}

// call makes one call within the time limit.
func (p *Pool) call(ctx context.Context, program Program, runs []Run) ([]Answer, error) {
	defer p.startClock().Stop()
	answers, err := callWithin(ctx, program, runs, cmp.Or(p.options.Timeout, math.MaxInt64))
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, ctx.Err()
	case !errors.Is(err, errTimedOut):
		return answers, err
	}
	late := &Failure{Reason: fmt.Sprintf("no answer within %v", p.options.Timeout)}
	if killed, ok := errors.AsType[*Failure](err); ok {
		late.Log = killed.Log
	}
	return nil, late
}

var errTimedOut = errors.New("the run timed out")

// selfTimed is a program that keeps the time limit itself, as only part of a
// call is spent on the run.
type selfTimed interface {
	callWithin(ctx context.Context, runs []Run, limit time.Duration) ([]Answer, error)
}

// callWithin makes a call, whose error wraps [errTimedOut] if it took too long.
func callWithin(ctx context.Context, program Program, runs []Run, limit time.Duration) ([]Answer, error) {
	if own, ok := program.(selfTimed); ok {
		return own.callWithin(ctx, runs, limit)
	}
	limited, cancel := context.WithTimeoutCause(ctx, limit, errTimedOut)
	defer cancel()
	answers, err := program.Call(limited, runs...)
	if err != nil && limited.Err() != nil {
		err = errors.Join(errTimedOut, err)
	}
	return answers, err
}

// settle records a call's answers, or holds them back if no run has succeeded yet.
func (p *Pool) settle(q Queue, answers []Answer, failure *Failure) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.busy--
	p.held = append(p.held, answers...)
	if p.worked = p.worked || failure == nil; p.worked || p.options.GiveUpAfter == 0 {
		p.changed.Broadcast()
		return p.recordHeld(q)
	}
	if p.failures += len(answers); p.first == nil {
		p.first = failure
	}
	if p.seemsBroken() && p.busy == 0 {
		return &BrokenError{p.failures, p.first}
	}
	return nil
}

func (p *Pool) recordHeld(q Queue) error {
	err := q.Record(p.held)
	p.held = p.held[:0]
	return err
}
