package client

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
)

// Format is the media type in which to get a table.
type Format string

// The formats.
const (
	CSV Format = "text/csv"
	// JSON is an array with an object for each row.
	JSON Format = "application/json"
)

// Predict applies a finished job's emulator to a table of points.
func (c *Client) Predict(ctx context.Context, id string, points []byte, gradient bool, format Format) ([]byte, error) {
	return c.use(ctx, jobPath(id, "/predict"), url.Values{"gradient": {strconv.FormatBool(gradient)}}, points, format)
}

func (c *Client) use(ctx context.Context, path string, query url.Values, body []byte, format Format) ([]byte, error) {
	return c.read(ctx, request{method: http.MethodPost, path: path, query: query, body: body, header: http.Header{"Accept": {string(format)}}})
}
