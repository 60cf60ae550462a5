package api

import (
	"context"
	"net/http"
	"time"

	"github.com/gamut-sim/gamut/internal/store"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/sim/models"
)

func (s *server) healthy(c *call) error { return c.send(http.StatusOK, textType, []byte("ok\n")) }

func (s *server) ready(c *call) error {
	ctx, cancel := context.WithTimeout(c.Context(), 2*time.Second)
	defer cancel()
	if err := s.Store.Ready(ctx); err != nil {
		return err
	}
	return s.healthy(c)
}

// metrics tell of every owner's jobs, so a service with owners shows them only
// on the metrics port.
func (s *server) metrics(c *call) error {
	open, err := s.isOpen(c.Context())
	if err != nil && !s.owners.wasOpen() {
		return err
	}
	if err == nil && !open {
		return problem(http.StatusNotFound, "a service with tokens has its metrics on the address of --metrics-listen")
	}
	s.Metrics.Handler().ServeHTTP(c.w, c.Request)
	return nil
}

func (s *server) getOpenAPI(c *call) error {
	text, err := OpenAPI()
	if err != nil {
		return err
	}
	return c.send(http.StatusOK, yamlType, text)
}

func (s *server) getSchema(c *call) error {
	text, err := SpecSchema()
	if err != nil {
		return err
	}
	return c.send(http.StatusOK, "application/schema+json", text)
}

func (s *server) getCaller(c *call) error {
	caller := job.Caller{Owner: c.owner}
	if c.owner != store.LocalOwner {
		page, err := s.Store.Jobs(c.Context(), store.LocalOwner, job.Filter{Limit: 1})
		if err != nil {
			return err
		}
		caller.LocalJobs = len(page.Jobs) > 0
	}
	return c.json(http.StatusOK, caller)
}

func (s *server) listModels(c *call) error {
	return c.json(http.StatusOK, job.ModelList{Models: models.List()})
}
