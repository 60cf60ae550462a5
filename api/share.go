package api

import (
	"encoding/json"
	"errors"
	"net/http"

	"github.com/gamut-sim/gamut/internal/store"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
)

func sharingRoutes() []route {
	return []route{{
		method: http.MethodPost, path: "/v1/jobs/{id}/trade", handle: (*server).trade,
		name: "tradeRuns", summary: "Help with the runs of the model in a job's spec",
		description: "This is how gamut drive works without a command. The answer is 409 for a build of Gamut other than that of the job's worker.",
		takes:       content{jsonType: job.Trade{}}, gives: content{jsonType: job.Share{}},
	}}
}

func (s *server) trade(c *call) error {
	body, err := c.body(s.Limits.Body)
	if err != nil {
		return err
	}
	var trade job.Trade
	if err := s.compute(c, len(body), func() error { return json.Unmarshal(body, &trade) }); err != nil {
		return fault.Under("", err)
	}
	if min(trade.Least, trade.Most) < 0 || trade.Most > job.MaxAsk {
		return fault.New("most", "must be from 0 to %d, and least not negative", job.MaxAsk)
	}
	share, err := s.Store.Trade(c.Context(), c.owner, c.id(), trade)
	if errors.Is(err, store.ErrOtherBuild) {
		return problem(http.StatusConflict, "%v (%s), whose runs might differ from those of yours (%.200s)", err, share.Terms.Build, trade.Build)
	} else if err != nil {
		return err
	}
	return c.json(http.StatusOK, share)
}
