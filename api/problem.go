package api

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-chi/chi/v5"

	"github.com/gamut-sim/gamut/internal/store"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
)

// statusClientGone is nginx's code for a client that hung up. It shows only in
// the metrics, where it must not count as a fault of ours.
const statusClientGone = 499

var (
	errNoDatabase = problem(http.StatusServiceUnavailable, "the database is not available; try again shortly")
	errDiskFull   = problem(http.StatusServiceUnavailable, "the database's disk is full; jobs wait, and nothing is lost, until its operator makes room")
)

func problem(status int, format string, args ...any) *job.Problem {
	return &job.Problem{Title: http.StatusText(status), Status: status, Detail: fmt.Sprintf(format, args...)}
}

// refuse answers with the problem that err stands for.
func (s *server) refuse(c *call, err error) {
	p := s.explain(c, err)
	switch p.Status {
	case http.StatusUnauthorized:
		c.w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusServiceUnavailable, http.StatusTooManyRequests:
		c.w.Header().Set("Retry-After", "1")
	}
	_ = c.jsonAs(p.Status, problemType, p) // a client that has gone cannot be told
}

func (s *server) explain(c *call, err error) *job.Problem {
	if p, ok := errors.AsType[*job.Problem](err); ok {
		return p
	}
	if faults, ok := errors.AsType[fault.List](err); ok {
		p := problem(http.StatusUnprocessableEntity, "%v", faults[0])
		if p.Errors = faults; len(faults) > 1 {
			p.Detail += fmt.Sprintf(" (and %d more)", len(faults)-1)
		}
		return p
	}
	_, needed := errors.AsType[*store.NeededError](err)
	_, noResult := errors.AsType[*store.NoResultError](err)
	switch {
	case needed, noResult:
		return problem(http.StatusConflict, "%v", err)
	case errors.Is(err, store.ErrNotFound) && strings.HasPrefix(c.URL.Path, "/v1/datasets"):
		return problem(http.StatusNotFound, "you have no dataset %.64q", c.id())
	case errors.Is(err, store.ErrNotFound):
		return problem(http.StatusNotFound, "you have no job %.64q", c.id())
	case c.Context().Err() != nil:
		return problem(statusClientGone, "the client has gone")
	case store.Unavailable(err) && s.Store.DiskFull():
		return errDiskFull
	case store.Unavailable(err):
		return errNoDatabase
	}
	fields := []any{"route", chi.RouteContext(c.Context()).RoutePattern(), "id", c.id(), "error", err}
	if crash, ok := errors.AsType[*engine.Panic](err); ok {
		fields = append(fields, "stack", string(crash.Stack))
	}
	s.Log.Error("request failed", fields...)
	return problem(http.StatusInternalServerError, "something went wrong in the service; its log says what")
}

func (s *server) notFound(c *call) error {
	return problem(http.StatusNotFound, "there is nothing at %.200q; /openapi.yaml lists the endpoints", c.URL.Path)
}

func (s *server) wrongMethod(c *call) error {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodDelete} {
		if chi.RouteContext(c.Context()).Routes.Match(chi.NewRouteContext(), method, c.URL.Path) {
			allowed = append(allowed, method)
		}
	}
	if allowed == nil {
		return s.notFound(c)
	}
	c.w.Header().Set("Allow", strings.Join(allowed, ", "))
	return problem(http.StatusMethodNotAllowed, "this endpoint takes %s", strings.Join(allowed, " or "))
}
