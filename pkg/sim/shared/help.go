package shared

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/gamut-sim/gamut/internal/clock"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/sim"
)

const (
	// renewInterval is also about how long runs go on after their job has stopped.
	renewInterval = 400 * time.Millisecond
	// shutdownTime is how long a helper that is stopped tries to hand its runs back.
	shutdownTime = 2 * time.Second
	// mostTradeBytes keeps answers well below the service's limit on a body.
	mostTradeBytes = 2 << 20
)

// Helper makes runs for a job that another process has.
type Helper struct {
	// Model is that of the job's spec.
	Model sim.Simulator
	Trade func(context.Context, job.Trade) (job.Share, error)
	// Lease is how long after the helper falls silent its runs are offered again.
	Lease time.Duration
	// Stay, if not nil, is asked whether to take more runs, and told how long there
	// have been none.
	Stay func(idle time.Duration) bool
}

// Help works until the job has ended or Stay says so.
func (h Helper) Help(ctx context.Context) error {
	var (
		pace    sim.Pace
		answers []job.SharedAnswer
		fitting = mostRuns
	)
	for idle := time.Now(); ; {
		trade := job.Trade{Build: Build(), Answers: answers, Lease: h.Lease}
		stay := h.Stay == nil || h.Stay(time.Since(idle))
		if stay {
			trade.Most = min(pace.Size(h.Model), fitting)
			trade.Least = min(sim.LeastPiece(h.Model), trade.Most)
		}
		share, err := h.Trade(ctx, trade)
		if answers = nil; err != nil || !stay || share.State.Ended() {
			return err
		}
		if len(share.Runs) == 0 {
			if !backOff(ctx, idle) {
				return ctx.Err()
			}
			continue
		}
		began := time.Now()
		if answers, err = h.work(ctx, share); err != nil {
			return err
		}
		if idle = time.Now(); len(answers) > 0 {
			pace.Record(len(answers), time.Since(began))
			fitting = min(max(mostTradeBytes/size(answers[0]), 1), mostRuns)
		}
	}
}

func size(a job.SharedAnswer) int {
	const text = 200
	return len(a.Outputs) + len(a.Jacobian) + len(a.Scores) + text*(1+len(a.Notes)+len(a.Approximations))
}

// errUnwanted stops runs that their job no longer waits for.
var errUnwanted = errors.New("the runs are no longer wanted")

// work makes the runs of a share while it renews their leases. It returns no
// answers if the job ceases to want them.
func (h Helper) work(ctx context.Context, share job.Share) ([]job.SharedAnswer, error) {
	holding := job.Trade{Build: Build(), Lease: h.Lease}
	for _, run := range share.Runs {
		holding.Holding = append(holding.Holding, run.ID)
	}
	running, stop := context.WithCancelCause(ctx)
	var renewals sync.WaitGroup
	renewals.Go(func() {
		for clock.Pause(running, min(renewInterval, h.Lease/4)) {
			if now, err := h.Trade(running, holding); err == nil && now.Held == 0 {
				stop(errUnwanted)
			}
		}
	})
	defer stop(nil)
	answers, err := answer(func(batch *sim.Batch) (*sim.Answers, error) { return h.Model.Run(running, batch) }, share)
	stop(nil)
	renewals.Wait()
	if err == nil || errors.Is(context.Cause(running), errUnwanted) {
		return answers, nil
	}
	shutdown, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTime)
	defer cancel()
	holding.Lease = 0
	_, _ = h.Trade(shutdown, holding) // or else the leases run out
	return nil, err
}
