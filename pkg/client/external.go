package client

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/gamut-sim/gamut/pkg/job"
)

// Ask leases runs of an external model, and waits up to wait for there to be
// some. If its answer is lost on the way, the runs stay leased and counted until
// [Client.Release] or the end of their lease.
func (c *Client) Ask(ctx context.Context, id string, ask job.Ask, wait time.Duration) (job.Offer, error) {
	return c.decode[job.Offer](ctx, askRequest(id, ask, wait))
}

// AskPacked is [Client.Ask] for many quick runs. It returns them as one batch, in the packed form.
func (c *Client) AskPacked(ctx context.Context, id string, ask job.Ask, wait time.Duration) (job.State, []byte, error) {
	r := askRequest(id, ask, wait)
	r.query.Set("format", "packed")
	r.answered = http.Header{}
	batch, err := c.read(ctx, r)
	return job.State(r.answered.Get(job.StateHeader)), batch, err
}

func askRequest(id string, ask job.Ask, wait time.Duration) request {
	query := url.Values{"count": {strconv.Itoa(max(ask.Count, 1))}, "client": {ask.Client}, "wait": {wait.String()}}
	if ask.Lease != 0 {
		query.Set("lease", ask.Lease.String())
	}
	return request{method: http.MethodPost, path: jobPath(id, "/ask"), query: query}
}

// Tell returns answers, which are on the service's disk when it does.
func (c *Client) Tell(ctx context.Context, id string, replies []job.Reply) (job.Receipt, error) {
	return c.post[job.Receipt](ctx, jobPath(id, "/tell"), nil, replies)
}

// TellText is [Client.Tell] for answers that are written already, as JSON or as a table.
func (c *Client) TellText(ctx context.Context, id string, answers []byte) (job.Receipt, error) {
	return c.decode[job.Receipt](ctx, request{method: http.MethodPost, path: jobPath(id, "/tell"), body: answers})
}

// Renew sets the leases on a client's runs to end a duration from now.
func (c *Client) Renew(ctx context.Context, id, client string, runs []int, lease time.Duration) (job.Holding, error) {
	return c.post[job.Holding](ctx, jobPath(id, "/renew"), url.Values{"client": {client}, "lease": {lease.String()}}, job.RunList{Runs: runs})
}

// Retry counts another call for each of a client's runs that the budget allows.
func (c *Client) Retry(ctx context.Context, id, client string, runs []int) (job.Holding, error) {
	return c.post[job.Holding](ctx, jobPath(id, "/retry"), url.Values{"client": {client}}, job.RunList{Runs: runs})
}

// Release hands back all of a client's untold runs but those to keep, as never made.
func (c *Client) Release(ctx context.Context, id, client string, keep []int) (job.Holding, error) {
	return c.post[job.Holding](ctx, jobPath(id, "/release"), url.Values{"client": {client}}, job.RunList{Runs: keep})
}

// Trade brings answers to runs of the model in a job's spec, and leases more.
func (c *Client) Trade(ctx context.Context, id string, trade job.Trade) (job.Share, error) {
	return c.post[job.Share](ctx, jobPath(id, "/trade"), nil, trade)
}

func (c *Client) post[T any](ctx context.Context, path string, query url.Values, value any) (T, error) {
	body, err := json.Marshal(value)
	if err != nil {
		return *new(T), err
	}
	return c.decode[T](ctx, request{method: http.MethodPost, path: path, query: query, body: body})
}
