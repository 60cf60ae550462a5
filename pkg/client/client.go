// Package client calls Gamut's REST API. A refusal by the service is a
// [*job.Problem], which wraps a fault.List if the input was at fault.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/gamut-sim/gamut/pkg/job"
)

// DefaultURL is where gamut serve listens unless told otherwise.
const DefaultURL = "http://127.0.0.1:8080"

// Client talks to one service. It is safe for concurrent use.
type Client struct {
	// Patience is how long a call keeps trying while the service is out of reach
	// or answers 503. Every call is safe to repeat. Zero tries once.
	Patience time.Duration

	base, token string
	http        *http.Client
}

// New returns a client of the service at baseURL. token may be empty.
func New(baseURL, token string) *Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	return &Client{base: strings.TrimRight(baseURL, "/"), token: token, http: &http.Client{Transport: transport}}
}

// Ready checks that the service and its database answer.
func (c *Client) Ready(ctx context.Context) error {
	_, err := c.read(ctx, request{method: http.MethodGet, path: "/readyz"})
	return err
}

// Status returns the HTTP status of a refusal, or 0 for any other error.
func Status(err error) int {
	if p, ok := errors.AsType[*job.Problem](err); ok {
		return p.Status
	}
	return 0
}

type request struct {
	method, path string
	query        url.Values
	header       http.Header
	body         []byte
	// answered, if not nil, receives the headers of the answer.
	answered http.Header
}

func jobPath(id, rest string) string { return "/v1/jobs/" + url.PathEscape(id) + rest }

// open makes one request, and returns an answer that is no refusal.
func (c *Client) open(ctx context.Context, r request) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, r.method, c.base+r.path, bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	req.URL.RawQuery = r.query.Encode()
	maps.Copy(req.Header, r.header)
	if c.token != "" {
		req.Header.Set("Authorization", "Bearer "+c.token)
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode < http.StatusMultipleChoices {
		return resp, nil
	}
	defer resp.Body.Close()
	var p job.Problem
	if json.NewDecoder(resp.Body).Decode(&p) != nil || p.Detail == "" {
		p = job.Problem{Title: http.StatusText(resp.StatusCode), Detail: fmt.Sprintf("%s answered %s", req.URL.Redacted(), resp.Status)}
	}
	p.Status = resp.StatusCode
	return nil, &p
}

// read returns the whole of an answer, with patience.
func (c *Client) read(ctx context.Context, r request) (data []byte, err error) {
	err = c.Persist(ctx, func() error {
		resp, err := c.open(ctx, r)
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		if r.answered != nil {
			maps.Copy(r.answered, resp.Header)
		}
		data, err = readBody(resp)
		return err
	})
	return data, err
}

// Persist repeats do while the service is out of reach, within the client's Patience.
func (c *Client) Persist(ctx context.Context, do func() error) error {
	for retry := (retrier{patience: c.Patience}); ; {
		if err := do(); !retry.again(ctx, err) {
			return err
		}
	}
}

// readBody makes room for the stated length first, so that a large file is not
// held twice.
func readBody(resp *http.Response) ([]byte, error) {
	const mostTrusted = 1 << 30
	body := bytes.NewBuffer(make([]byte, 0, min(max(resp.ContentLength, 0), mostTrusted)+bytes.MinRead))
	_, err := body.ReadFrom(resp.Body)
	return body.Bytes(), err
}

// decode is read for an answer in JSON.
func (c *Client) decode[T any](ctx context.Context, r request) (value T, err error) {
	data, err := c.read(ctx, r)
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	return value, err
}

// retrier paces the attempts of one call.
type retrier struct {
	patience time.Duration
	// failing is when the present run of failures began.
	failing time.Time
}

// again reports whether err is worth another attempt, and pauses if so.
func (r *retrier) again(ctx context.Context, err error) bool {
	status := Status(err)
	passing := status == 0 || status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout
	if err == nil || !passing {
		return false
	}
	if r.failing.IsZero() {
		r.failing = time.Now()
	}
	spent := time.Since(r.failing)
	if spent >= r.patience {
		return false
	}
	select {
	case <-ctx.Done():
		return false
	case <-time.After(min(20*time.Millisecond+spent/4, 2*time.Second)):
		return true
	}
}
