package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/sim/external"
)

const (
	defaultLease  = time.Hour
	longestClient = 200
	// askInterval is how soon a held ask sees a run whose lease has run out.
	askInterval = time.Second
)

var askFormats = []string{"json", "csv", "packed"}

func externalRoutes() []route {
	var (
		lease   = inQuery("lease", "How long the runs are offered to nobody else, such as 10m or 48h.", huma.Schema{Type: "string", Default: "1h"})
		client  = inQuery("client", "A name of your choice, the same in every request about the runs.", huma.Schema{Type: "string"})
		runs    = content{jsonType: job.RunList{}}
		holding = content{jsonType: job.Holding{}}
	)
	return []route{{
		method: http.MethodPost, path: "/v1/jobs/{id}/ask", handle: (*server).ask,
		name: "askRuns", summary: "Lease runs of an external model",
		description: "Each run handed out counts against budget.runs. One that is not told within its lease is offered again, if the budget allows. " +
			"The header Gamut-State has the job's state too.",
		parameters: []*huma.Param{
			inQuery("count", "The most runs to lease.", huma.Schema{Type: "integer", Default: 1, Minimum: new(1.0), Maximum: new(float64(job.MaxAsk))}),
			lease, client,
			inQuery("wait", "Holds the answer until there are runs or the job ends, but no longer than this, such as 30s.", huma.Schema{Type: "string"}),
			inQuery("format", "The form of the answer, in place of an Accept header. "+
				`packed is one JSON object with a list for each field, in which a list of numbers is {"float64": BASE64}.`, *oneOf(askFormats)),
		},
		gives: content{jsonType: job.Offer{}, csvType: ""},
	}, {
		method: http.MethodPost, path: "/v1/jobs/{id}/tell", handle: (*server).tell,
		name: "tellRuns", summary: "Return the answers to runs",
		description: "The body is one answer, a list or lines of them, one with a list in place of each value, or a table with id and the outputs, whatever the Content-Type. " +
			"All are on disk before the receipt comes, or none is. A run's first answer stands.",
		takes: content{jsonType: []any{external.Reply{}, []external.Reply{}}, csvType: ""}, gives: content{jsonType: job.Receipt{}},
	}, {
		method: http.MethodPost, path: "/v1/jobs/{id}/renew", handle: (*server).renew,
		name: "renewRuns", summary: "Set when the leases on your runs end",
		parameters: []*huma.Param{lease, client}, takes: runs, gives: holding,
	}, {
		method: http.MethodPost, path: "/v1/jobs/{id}/retry", handle: (*server).retry,
		name: "retryRuns", summary: "Count another call for runs that you hold",
		description: "The answer lists the runs that the budget allows you to make again.",
		parameters:  []*huma.Param{client}, takes: runs, gives: holding,
	}, {
		method: http.MethodPost, path: "/v1/jobs/{id}/release", handle: (*server).release,
		name: "releaseRuns", summary: "Hand back runs that you have not made",
		description: "All the client's untold runs, except any that the body lists, are offered again, and their calls no longer count.",
		parameters:  []*huma.Param{client}, takes: runs, bodyOptional: true, gives: holding,
	}}
}

func (q *query) lease() time.Duration {
	if !q.Has("lease") {
		return defaultLease
	}
	d, err := time.ParseDuration(q.Get("lease"))
	if err != nil || d < 0 {
		q.faults.Add("lease", "must be a duration such as 10m or 48h")
	}
	return d
}

func (q *query) client() string {
	if len(q.Get("client")) > longestClient {
		q.faults.Add("client", "must be at most %d bytes long", longestClient)
	}
	return q.Get("client")
}

func (s *server) protocol(c *call) (*external.Protocol, error) {
	protocol, err := s.Store.Protocol(c.Context(), c.owner, c.id())
	if errors.Is(err, external.ErrNotExternal) {
		err = problem(http.StatusConflict, "%v", err)
	}
	return protocol, err
}

// errOffered ends the wait for runs.
var errOffered = errors.New("runs were offered")

func (s *server) ask(c *call) error {
	q := c.query()
	ask, wait := job.Ask{Count: q.integer("count", 1, 1, job.MaxAsk), Lease: q.lease(), Client: q.client()}, q.wait()
	format := "json"
	if strings.HasPrefix(c.Header.Get("Accept"), csvType) {
		format = "csv"
	}
	if q.Has("format") && fault.OneOf(&q.faults, "format", q.Get("format"), askFormats...) {
		format = q.Get("format")
	}
	body, err := c.body(s.Limits.Body)
	if err != nil {
		return err
	}
	if len(bytes.Trim(body, "{} \r\n")) > 0 {
		q.faults.Add("", "ask takes no body: write its options in the URL, as in ask?count=4&lease=10m")
	}
	if err := q.faults.Err(); err != nil {
		return err
	}
	protocol, err := s.protocol(c)
	if err != nil {
		return err
	}
	state, runs, err := s.Store.Ask(c.Context(), c.owner, c.id(), ask)
	if err == nil && len(runs) == 0 && wait > 0 {
		err = s.follow(c, c.id(), askInterval, time.After(wait), func(status job.Status) (err error) {
			if state = status.State; state == job.Waiting {
				state, runs, err = s.Store.Ask(c.Context(), c.owner, c.id(), ask)
			}
			if err == nil && len(runs) > 0 {
				return errOffered
			}
			return err
		})
	}
	if err != nil && !errors.Is(err, errOffered) {
		return err
	}
	c.w.Header().Set(job.StateHeader, string(state))
	switch format {
	case "csv":
		return c.send(http.StatusOK, csvType+utf8, protocol.Sheet(runs).CSV())
	case "packed":
		return c.send(http.StatusOK, jsonType, protocol.AppendBatch(nil, runs))
	}
	// A job.Offer would not keep the parameters in their order.
	lines := make([]json.RawMessage, len(runs))
	for i, run := range runs {
		lines[i] = protocol.AppendRun(nil, run)
	}
	return c.json(http.StatusOK, map[string]any{"state": state, "runs": lines})
}

func (s *server) tell(c *call) error {
	protocol, err := s.protocol(c)
	if err != nil {
		return err
	}
	body, _, err := s.table(c)
	if err != nil {
		return err
	}
	if external.IsJSON(body) && Size(len(body)) > s.Limits.Body {
		return problem(http.StatusRequestEntityTooLarge, "the body is over the limit max-body of %v: tell fewer runs at a time", s.Limits.Body)
	}
	var answers []external.Answer
	err = s.compute(c, len(body), func() (err error) {
		answers, err = protocol.ReadAnswers(body)
		return err
	})
	if err != nil {
		return err
	}
	receipt, err := s.Store.Tell(c.Context(), c.owner, c.id(), answers)
	if err != nil {
		return err
	}
	return c.json(http.StatusOK, receipt)
}

// hold serves a request that changes the leases on a list of runs.
func (s *server) hold(c *call, change func(q *query, runs []int) (job.Holding, error)) error {
	q := c.query()
	q.lease()
	q.client()
	body, err := c.body(s.Limits.Body)
	if err != nil {
		return err
	}
	var list job.RunList
	if len(body) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(body))
		decoder.DisallowUnknownFields()
		if decoder.Decode(&list) != nil {
			q.faults.Add("", `the body must list ids, as in {"runs": [7, 8]}`)
		}
	}
	if err := q.faults.Err(); err != nil {
		return err
	}
	holding, err := change(q, list.Runs)
	if err != nil {
		return err
	}
	return c.json(http.StatusOK, holding)
}

func (s *server) renew(c *call) error {
	return s.hold(c, func(q *query, runs []int) (job.Holding, error) {
		return s.Store.RenewRuns(c.Context(), c.owner, c.id(), q.client(), runs, q.lease())
	})
}

func (s *server) retry(c *call) error {
	return s.hold(c, func(q *query, runs []int) (job.Holding, error) {
		return s.Store.RetryRuns(c.Context(), c.owner, c.id(), q.client(), runs)
	})
}

func (s *server) release(c *call) error {
	return s.hold(c, func(q *query, keep []int) (job.Holding, error) {
		return s.Store.ReleaseRuns(c.Context(), c.owner, c.id(), q.client(), keep)
	})
}
