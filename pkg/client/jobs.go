package client

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/gamut-sim/gamut/pkg/job"
)

// longPoll is shorter than the time after which proxies commonly give up.
const longPoll = "25s"

// SubmitOptions may all be left empty.
type SubmitOptions struct {
	Priority job.Priority
	// Key makes a repeated Submit return the first one's job. Without one, the
	// call makes its own, so that its retries never submit twice.
	Key string
	// Wait holds the answer until the job ends, but no longer than this.
	Wait time.Duration
}

// Submit sends a spec in YAML or JSON.
func (c *Client) Submit(ctx context.Context, spec []byte, o SubmitOptions) (job.Status, error) {
	r := request{method: http.MethodPost, path: "/v1/jobs", body: spec, query: url.Values{}}
	if o.Key != "" || c.Patience > 0 {
		r.header = http.Header{"Idempotency-Key": {cmp.Or(o.Key, rand.Text())}}
	}
	if o.Priority != "" {
		r.query.Set("priority", string(o.Priority))
	}
	if o.Wait > 0 {
		r.query.Set("wait", o.Wait.String())
	}
	return c.decode[job.Status](ctx, r)
}

// Job returns a job's status.
func (c *Client) Job(ctx context.Context, id string) (job.Status, error) {
	return c.decode[job.Status](ctx, request{method: http.MethodGet, path: jobPath(id, "")})
}

// Spec returns a job's spec, with its defaults filled in.
func (c *Client) Spec(ctx context.Context, id string) (json.RawMessage, error) {
	return c.read(ctx, request{method: http.MethodGet, path: jobPath(id, "/spec")})
}

// Submitted returns a job's spec as it was sent.
func (c *Client) Submitted(ctx context.Context, id string) ([]byte, error) {
	return c.read(ctx, request{method: http.MethodGet, path: jobPath(id, "/submitted")})
}

// Wait returns a job's status once it has ended, in whatever state.
func (c *Client) Wait(ctx context.Context, id string) (job.Status, error) {
	for {
		status, err := c.decode[job.Status](ctx, request{method: http.MethodGet, path: jobPath(id, ""), query: url.Values{"wait": {longPoll}}})
		if err != nil || status.State.Ended() {
			return status, err
		}
	}
}

// Follow is [Client.Wait] that shows see each new status on the way.
func (c *Client) Follow(ctx context.Context, id string, see func(job.Status)) (last job.Status, err error) {
	for retry := (retrier{patience: c.Patience}); ; {
		err = c.stream(ctx, id, func(status job.Status) {
			last, retry.failing = status, time.Time{}
			see(status)
		})
		if last.State.Ended() {
			return last, nil
		}
		if !retry.again(ctx, err) {
			return last, err
		}
	}
}

// stream reads events until their stream ends, which is always an error.
func (c *Client) stream(ctx context.Context, id string, see func(job.Status)) error {
	resp, err := c.open(ctx, request{method: http.MethodGet, path: jobPath(id, "/events")})
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	lines := bufio.NewScanner(resp.Body)
	for lines.Scan() {
		if data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data: ")); ok {
			var status job.Status
			if err := json.Unmarshal(data, &status); err != nil {
				return err
			}
			see(status)
		}
	}
	return cmp.Or(lines.Err(), io.ErrUnexpectedEOF)
}

// Jobs returns one page of the caller's jobs.
func (c *Client) Jobs(ctx context.Context, f job.Filter) (job.Page, error) {
	query := pageQuery(f.Cursor, f.Limit)
	for _, state := range f.States {
		query.Add("state", string(state))
	}
	for _, kind := range f.Kinds {
		query.Add("kind", string(kind))
	}
	for name, t := range map[string]time.Time{"since": f.Since, "before": f.Before} {
		if !t.IsZero() {
			query.Set(name, t.Format(time.RFC3339Nano))
		}
	}
	return c.decode[job.Page](ctx, request{method: http.MethodGet, path: "/v1/jobs", query: query})
}

func pageQuery(cursor string, limit int) url.Values {
	query := url.Values{}
	if cursor != "" {
		query.Set("cursor", cursor)
	}
	if limit != 0 {
		query.Set("limit", strconv.Itoa(limit))
	}
	return query
}

// Cancel stops a job. [Client.Wait] then tells when its best result is stored.
func (c *Client) Cancel(ctx context.Context, id string) (job.Status, error) {
	return c.decode[job.Status](ctx, request{method: http.MethodPost, path: jobPath(id, "/cancel")})
}

// Delete removes a job and its files.
func (c *Client) Delete(ctx context.Context, id string) error {
	_, err := c.read(ctx, request{method: http.MethodDelete, path: jobPath(id, "")})
	return err
}
