package api

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/gamut-sim/gamut/internal/store"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds"
)

func (s *server) submit(c *call) error {
	q := c.query()
	wait, priority := q.wait(), cmp.Or(job.Priority(q.Get("priority")), job.Normal)
	fault.OneOf(&q.faults, "priority", priority, job.Priorities...)
	if err := q.faults.Err(); err != nil {
		return err
	}
	spec, err := c.body(s.Limits.Body)
	if err != nil {
		return err
	}
	var status job.Status
	var created bool
	err = s.compute(c, len(spec), func() (err error) {
		status, created, err = s.Store.Submit(c.Context(), store.Submission{
			Owner: c.owner, Spec: spec, Priority: priority, Key: c.Header.Get("Idempotency-Key"),
			MaxQueued: s.Limits.Queued, Admit: s.Limits.admit, Weigh: s.weigh(c),
		})
		return err
	})
	switch {
	case errors.Is(err, store.ErrQueueFull):
		return problem(http.StatusTooManyRequests, "your queued jobs have reached the limit max-queued of %d", s.Limits.Queued)
	case errors.Is(err, store.ErrKeyReused):
		return fault.Under("Idempotency-Key", err)
	case err != nil:
		return err
	case created:
		s.Metrics.Submitted(status.Kind)
		s.Log.Info("job accepted", "job", status.ID, "kind", status.Kind, "owner", c.owner)
	}
	if wait > 0 {
		// The job exists, and the client must learn its id even if the wait fails.
		if later, err := s.await(c, status.ID, wait); err == nil {
			status = later
		}
	}
	c.w.Header().Set("Location", "/v1/jobs/"+status.ID)
	return c.json(http.StatusAccepted, status)
}

func (s *server) listJobs(c *call) error {
	q := c.query()
	filter := job.Filter{
		States: q.choices("state", job.States), Kinds: q.choices("kind", kinds.All.Names()),
		Since: q.time("since"), Before: q.time("before"), Cursor: q.Get("cursor"), Limit: q.pageSize(),
	}
	if err := q.faults.Err(); err != nil {
		return err
	}
	page, err := s.Store.Jobs(c.Context(), c.owner, filter)
	if err != nil {
		return err
	}
	return c.json(http.StatusOK, page)
}

func (s *server) getJob(c *call) error {
	q := c.query()
	wait := q.wait()
	if err := q.faults.Err(); err != nil {
		return err
	}
	status, err := s.await(c, c.id(), wait)
	if err != nil {
		return err
	}
	return c.json(http.StatusOK, status)
}

func (s *server) getSpec(c *call) error {
	spec, err := s.Store.Spec(c.Context(), c.owner, c.id())
	if err != nil {
		return err
	}
	return c.send(http.StatusOK, jsonType, spec)
}

func (s *server) getSubmitted(c *call) error {
	text, err := s.Store.Submitted(c.Context(), c.owner, c.id())
	if err != nil {
		return err
	}
	return c.send(http.StatusOK, textType+utf8, text)
}

func (s *server) cancel(c *call) error {
	q := c.query()
	q.wait()
	if err := q.faults.Err(); err != nil {
		return err
	}
	endedKind, err := s.Store.Cancel(c.Context(), c.owner, c.id())
	if err != nil {
		return err
	}
	if endedKind != "" {
		s.Metrics.Finished(endedKind, job.Cancelled, 0)
	}
	s.Log.Info("job asked to stop", "job", c.id(), "owner", c.owner)
	return s.getJob(c)
}

func (s *server) deleteJob(c *call) error {
	if err := s.Store.Delete(c.Context(), c.owner, c.id()); err != nil {
		return err
	}
	s.Log.Info("job deleted", "job", c.id(), "owner", c.owner)
	c.w.WriteHeader(http.StatusNoContent)
	return nil
}
