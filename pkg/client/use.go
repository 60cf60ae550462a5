package client

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"

	"github.com/gamut-sim/gamut/pkg/job"
)

// Format is the media type in which to get a table.
type Format string

// The formats.
const (
	CSV  Format = "text/csv"
	JSON Format = "application/json"
)

// Sample draws parameters from a finished exploration's proposal. The hit rate
// is nil unless the request has a condition and the job's runs can tell it.
func (c *Client) Sample(ctx context.Context, id string, sample job.SampleRequest, format Format) (points []byte, rate *job.HitRate, err error) {
	body, err := json.Marshal(sample)
	if err != nil {
		return nil, nil, err
	}
	r := forTable(jobPath(id, "/sample"), body, format)
	r.answered = http.Header{}
	points, err = c.read(ctx, r)
	if text := r.answered.Get(job.HitRateHeader); err == nil && text != "" {
		err = json.Unmarshal([]byte(text), &rate)
	}
	return points, rate, err
}

// Probability returns the chance under the prior that a run meets a condition,
// from a finished exploration's runs.
func (c *Client) Probability(ctx context.Context, id, where string) (job.Probability, error) {
	body, err := json.Marshal(job.ProbabilityRequest{Where: where})
	if err != nil {
		return job.Probability{}, err
	}
	return c.decode[job.Probability](ctx, request{method: http.MethodPost, path: jobPath(id, "/probability"), body: body})
}

// Density adds the log density of a finished exploration's proposal to a table
// of points.
func (c *Client) Density(ctx context.Context, id string, points []byte, format Format) ([]byte, error) {
	return c.read(ctx, forTable(jobPath(id, "/density"), points, format))
}

// Predict applies a finished job's emulator to a table of points.
func (c *Client) Predict(ctx context.Context, id string, points []byte, gradient bool, format Format) ([]byte, error) {
	r := forTable(jobPath(id, "/predict"), points, format)
	r.query = url.Values{"gradient": {strconv.FormatBool(gradient)}}
	return c.read(ctx, r)
}

func forTable(path string, body []byte, format Format) request {
	return request{method: http.MethodPost, path: path, body: body, header: http.Header{"Accept": {string(format)}}}
}
