package api

import (
	"errors"
	"net/http"

	"github.com/gamut-sim/gamut/examples"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
)

// editingRoutes help to write a spec.
func editingRoutes() []route {
	return []route{{
		method: http.MethodPost, path: "/v1/check", handle: (*server).check,
		name: "checkSpec", summary: "Check a spec without submitting it",
		description: "The answer is 200 for a faulty spec too, and gives the line of each fault.",
		takes:       takesSpec, gives: content{jsonType: job.Check{}},
	}, {
		method: http.MethodGet, path: "/v1/examples", handle: (*server).listExamples, access: anyone,
		name: "listExamples", summary: "List the example specs, with their text",
		gives: content{jsonType: exampleList{}},
	}}
}

func (s *server) check(c *call) error {
	spec, err := c.body(s.Limits.Body)
	if err != nil {
		return err
	}
	var check job.Check
	err = s.compute(c, len(spec), func() error {
		plan, err := s.Store.Plan(c.Context(), c.owner, spec, s.weigh(c))
		if err == nil {
			err = s.Limits.admit(plan)
			check = job.Check{Valid: err == nil, Runs: plan.Runs, Bytes: plan.Bytes, Network: plan.Traits.Network}
		}
		if faults, ok := errors.AsType[fault.List](err); ok {
			check.Errors, err = engine.Locate(spec, faults), nil
		}
		return err
	})
	if err != nil {
		return err
	}
	return c.json(http.StatusOK, check)
}

type exampleList struct {
	Examples []examples.Example `json:"examples"`
}

func (s *server) listExamples(c *call) error {
	return c.json(http.StatusOK, exampleList{examples.List()})
}
