package shared

import (
	"context"
	"time"

	"github.com/gamut-sim/gamut/internal/clock"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/internal/parallel"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// Exchange is where a job's own process meets its helpers.
type Exchange interface {
	// Offer adds runs, whose ids rise, and withdraws all below the id from.
	Offer(ctx context.Context, terms job.Terms, from int64, runs []job.SharedRun) error
	// Take removes and returns the answers that have come, and the first runs that
	// nobody holds: at most most, and fewer when few are left, down to least.
	Take(ctx context.Context, least, most int) ([]job.SharedAnswer, []job.SharedRun, error)
}

const (
	// slowRun is the time a run from which sharing pays: a run costs the database
	// about a tenth of that.
	slowRun = time.Millisecond
	// leastWork is how long a model must have run before its pace is believed, and
	// the least work that is put on offer.
	leastWork = 100 * time.Millisecond
	// patience is how long a piece may run before the rest is offered anyway.
	patience = 500 * time.Millisecond
	// No more runs, or numbers in them and their answers, are on offer at once.
	mostRuns, mostNumbers = 10_000, 1 << 20
)

// Simulator makes a model's runs together with any helpers. It is for one
// goroutine. If the exchange fails, it makes the runs itself.
type Simulator struct {
	sim.Simulator
	exchange Exchange
	outputs  int

	// spent is the time that made runs took here, with the past fading.
	spent time.Duration
	made  float64
	pace  sim.Pace

	// The runs of the batch that ends before the number end are being answered, and
	// the one numbered next is due. Its id is due, and those below offered have
	// been offered. The answers to later ones wait in early.
	next, end    int
	due, offered int64
	early        map[int64]job.SharedAnswer
	terms        job.Terms
}

// New wraps a model that puts out the given count of numbers. The ids of its
// runs start at firstID.
func New(model sim.Simulator, outputs int, exchange Exchange, firstID int64) *Simulator {
	return &Simulator{Simulator: model, outputs: outputs, exchange: exchange, due: firstID, offered: firstID}
}

// Lanes implements [sim.Vectorised].
func (s *Simulator) Lanes() int { return sim.LeastPiece(s.Simulator) / parallel.Workers() }

// RunFirst implements [sim.Piecewise].
func (s *Simulator) RunFirst(ctx context.Context, batch *sim.Batch, n int) (answers *sim.Answers, err error) {
	total := batch.Points.Rows
	if batch.First != s.next || batch.First+total != s.end {
		s.forget()
	}
	if s.pays(total) {
		s.offer(ctx, batch)
	}
	if answers, err = s.gather(ctx); answers == nil && err == nil {
		answers, err = s.runAlone(ctx, batch, min(n, total))
	}
	if err != nil {
		s.forget()
		return nil, err
	}
	s.due += int64(answers.Outputs.Rows)
	s.next, s.end = batch.First+answers.Outputs.Rows, batch.First+total
	return answers, nil
}

// forget gives up on the runs on offer. No id is used twice.
func (s *Simulator) forget() { s.due, s.early = s.offered, nil }

// pays reports whether so many runs are worth sharing.
func (s *Simulator) pays(runs int) bool {
	each := float64(s.spent) / max(s.made, 1)
	return s.spent >= leastWork && each >= float64(slowRun) && runs > sim.LeastPiece(s) && each*float64(runs) >= float64(leastWork)
}

// offer tops up the runs on offer. batch starts with the one that is due.
func (s *Simulator) offer(ctx context.Context, batch *sim.Batch) {
	width := batch.Points.Cols + s.outputs
	if batch.Derivatives != sim.NoDerivatives {
		width += batch.Points.Cols * s.outputs
	}
	window := min(max(mostNumbers/width, 4*sim.LeastPiece(s)), mostRuns)
	from, to := int(s.offered-s.due), min(window, batch.Points.Rows)
	if from >= to || from > window/2 {
		return
	}
	runs := make([]job.SharedRun, 0, to-from)
	for i := from; i < to; i++ {
		runs = append(runs, job.SharedRun{ID: s.due + int64(i), Seed: batch.Seeds[i], Point: numeric.Pack(batch.Points.Row(i))})
	}
	s.offered += int64(len(runs))
	if s.terms = termsOf(batch); s.exchange.Offer(ctx, s.terms, s.due, runs) != nil {
		s.forget()
	}
}

// runAlone makes the first n runs here. If they are slow, it offers the others
// meanwhile.
func (s *Simulator) runAlone(ctx context.Context, batch *sim.Batch, n int) (*sim.Answers, error) {
	s.offered += int64(n)
	s.due = s.offered
	offered := make(chan struct{})
	late := time.AfterFunc(patience, func() {
		defer close(offered)
		if time.Duration(n)*slowRun <= patience {
			s.offer(ctx, batch.Slice(n, batch.Points.Rows))
		}
	})
	defer func() {
		if !late.Stop() {
			<-offered
		}
		s.due -= int64(n)
	}()
	return s.timed(ctx, batch.Slice(0, n))
}

func (s *Simulator) timed(ctx context.Context, batch *sim.Batch) (*sim.Answers, error) {
	began := time.Now()
	answers, err := s.Run(ctx, batch)
	s.pace.Record(batch.Points.Rows, time.Since(began))
	if s.spent > time.Second {
		s.spent, s.made = s.spent/2, s.made/2
	}
	s.spent, s.made = s.spent+time.Since(began), s.made+float64(batch.Points.Rows)
	return answers, err
}

// gather works on the runs on offer until the one that is due has
// its answer. It returns nothing if none is on offer, or the exchange fails.
func (s *Simulator) gather(ctx context.Context) (*sim.Answers, error) {
	for idle := time.Now(); s.due < s.offered; {
		told, runs, err := s.exchange.Take(ctx, sim.LeastPiece(s), s.pace.Size(s))
		if err != nil {
			s.forget()
			break
		}
		if s.keep(told); len(runs) > 0 {
			own, err := answer(func(b *sim.Batch) (*sim.Answers, error) { return s.timed(ctx, b) }, job.Share{Terms: &s.terms, Runs: runs})
			if err != nil {
				return nil, err
			}
			s.keep(own)
			idle = time.Now()
		}
		if answers := s.inOrder(); answers != nil {
			return answers, nil
		}
		if len(runs) == 0 && !backOff(ctx, idle) {
			break
		}
	}
	return nil, ctx.Err()
}

func (s *Simulator) keep(answers []job.SharedAnswer) {
	if s.early == nil {
		s.early = map[int64]job.SharedAnswer{}
	}
	for _, a := range answers {
		if a.ID >= s.due {
			s.early[a.ID] = a
		}
	}
}

// inOrder hands over the answers from the one that is due up to the first gap.
func (s *Simulator) inOrder() (answers *sim.Answers) {
	for id := s.due; ; id++ {
		a, ok := s.early[id]
		if !ok {
			return answers
		}
		if delete(s.early, id); answers == nil {
			answers = new(sim.Answers)
		}
		answers.Extend(unpacked(a))
	}
}

// backOff pauses one who has had no work since idle, for longer as that goes on. It
// reports false if ctx ends.
func backOff(ctx context.Context, idle time.Time) bool {
	return clock.Pause(ctx, min(2*time.Millisecond+time.Since(idle)/8, 250*time.Millisecond))
}
