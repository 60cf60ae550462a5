// Package drive answers the runs of a job in a service: with the user's own
// program, or with the model in the job's spec.
package drive

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gamut-sim/gamut/pkg/client"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/sim/external"
)

const (
	// heartbeatInterval is the longest between renewals, and so about how long runs go
	// on after their job is cancelled. Idle programs look for runs as often.
	heartbeatInterval = time.Second
	// shutdownTime is how long a driver that is stopping tries to return what it has.
	shutdownTime = 5 * time.Second
	// idleWait is how long an ask is held when the driver has nothing to do.
	idleWait = 25 * time.Second
)

// errEnded stops the calls in progress when their job has ended.
var errEnded = errors.New("the job has ended")

// Job answers a job's runs with pool until the job ends, and returns its last
// status. Any number of drivers may share a job. The runs of one that is killed
// are offered again after lease; one that stops in good order hands them back.
func Job(ctx context.Context, c *client.Client, id string, protocol *external.Protocol, pool *external.Pool, lease time.Duration) (job.Status, error) {
	once := *c
	once.Patience = 0
	d := &driver{client: c, once: &once, job: id, name: rand.Text(), lease: lease, protocol: protocol, pool: pool, backlog: newBacklog(pool.Parallel(), pool.Batch())}
	var err error
	for err == nil {
		if err = d.persist(ctx, func() error { return d.trade(ctx, idleWait) }); err == nil {
			err = d.drain(ctx)
		}
	}
	if errors.Is(err, errEnded) {
		return c.Job(ctx, id)
	}
	if client.Status(err) != 0 {
		return job.Status{}, err // the service would refuse the rest too
	}
	shutdown, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTime)
	defer cancel()
	refund := pool.Refunds(ctx)
	if left := d.persist(shutdown, func() error { return d.leave(shutdown, refund) }); left != nil && !errors.Is(left, errEnded) {
		err = errors.Join(err, errors.New("the runs in hand could not be returned; they are offered again when their lease ends"))
	}
	return job.Status{}, err
}

// driver is the [external.Queue] of a job in the service. One goroutine at a
// time trades with the service, so that a renewal always precedes an ask.
type driver struct {
	// once makes each request once: what to do after a failure depends on which.
	client, once *client.Client
	job, name    string
	lease        time.Duration
	protocol     *external.Protocol
	pool         *external.Pool
	*backlog

	renewed time.Time
	// unsure is set when an ask may have leased runs that never arrived.
	unsure bool
	// exhausted is when an ask last found no runs.
	exhausted time.Time
}

// drain keeps the pool busy until the job has no more runs to offer for now.
func (d *driver) drain(ctx context.Context) error {
	d.reopen()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return d.pool.Work(ctx, d) })
	group.Go(func() error {
		heartbeat := time.NewTicker(d.heartbeat())
		defer heartbeat.Stop()
		for !d.closeIfIdle(!d.exhausted.IsZero()) {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-d.changed:
			case <-heartbeat.C:
			}
			if err := d.persist(ctx, func() error { return d.trade(ctx, 0) }); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}

func (d *driver) heartbeat() time.Duration { return min(heartbeatInterval, d.lease/4) }

// persist repeats do while the service is out of reach, within the client's patience.
func (d *driver) persist(ctx context.Context, do func() error) error {
	var last error
	err := d.client.Persist(ctx, func() error {
		if last = do(); errors.Is(last, errEnded) {
			return nil
		}
		return last
	})
	return cmp.Or(err, last)
}

// trade tells the answers that are ready, renews leases that are due, and asks
// for as many runs as the pool needs.
func (d *driver) trade(ctx context.Context, wait time.Duration) error {
	if err := d.tell(ctx); err != nil {
		return err
	}
	held := d.held()
	if len(held) > 0 && time.Since(d.renewed) >= d.heartbeat() {
		now := time.Now()
		if holding, err := d.once.Renew(ctx, d.job, d.name, held, d.lease); err != nil || holding.State.Ended() {
			return ended(err)
		}
		d.renewed = now
	}
	if d.unsure {
		if _, err := d.once.Release(ctx, d.job, d.name, held); err != nil {
			return err
		}
		d.unsure = false
	}
	if wait > 0 {
		return d.ask(ctx, max(d.room(), d.parallel*d.batch), wait)
	}
	if room := d.room(); room > 0 && time.Since(d.exhausted) >= d.heartbeat() {
		return d.ask(ctx, room, 0)
	}
	return nil
}

// ended stands for a request that failed, or else found the job over.
func ended(err error) error {
	if err == nil {
		return errEnded
	}
	return err
}

func (d *driver) tell(ctx context.Context) error {
	for answers := d.ready(); len(answers) > 0; {
		part := answers[:min(len(answers), max(1, numbersPerTell/(1+len(answers[0].Outputs)+len(answers[0].Jacobian))))]
		if receipt, err := d.once.TellText(ctx, d.job, d.protocol.AppendAnswers(nil, part)); err != nil || receipt.State.Ended() {
			return ended(err)
		}
		d.told(len(part))
		answers = answers[len(part):]
	}
	return nil
}

// numbersPerTell keeps a tell far below the service's limit on a body.
const numbersPerTell = 50_000

func (d *driver) ask(ctx context.Context, count int, wait time.Duration) error {
	state, batch, err := d.once.AskPacked(ctx, d.job, job.Ask{Count: min(count, job.MaxAsk), Lease: d.lease, Client: d.name}, wait)
	if err != nil || state.Ended() {
		d.unsure = true
		return ended(err)
	}
	runs, err := d.protocol.ReadBatch(batch)
	if err != nil {
		return &job.Problem{Status: http.StatusBadRequest, Detail: err.Error()} // asking again would not help
	}
	if d.exhausted = (time.Time{}); len(runs) == 0 {
		d.exhausted = time.Now()
	}
	d.add(runs)
	return nil
}

// leave tells what is finished and hands back the rest. A call that was cut
// short still counts, unless it is refunded.
func (d *driver) leave(ctx context.Context, refund bool) error {
	if err := d.tell(ctx); err != nil {
		return err
	}
	var cutShort []int
	if !refund {
		cutShort = d.begun()
	}
	_, err := d.once.Release(ctx, d.job, d.name, cutShort)
	if err == nil && len(cutShort) > 0 {
		_, err = d.once.Renew(ctx, d.job, d.name, cutShort, 0)
	}
	return err
}

// Retry implements [external.Queue].
func (d *driver) Retry(ctx context.Context, run external.Run) (bool, error) {
	holding, err := d.client.Retry(ctx, d.job, d.name, []int{run.ID})
	return len(holding.Runs) > 0, err
}

// Begun implements [external.Queue].
func (d *driver) Begun(ctx context.Context) (bool, error) {
	status, err := d.client.Job(ctx, d.job)
	return status.Progress.Runs > 0, err
}
