package client

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/table"
)

// UploadTables uploads each table that a spec gives as {file: PATH}, read by
// open, and returns the spec with datasets in their place. A spec with no such
// table comes back as it is, for the service to judge.
func (c *Client) UploadTables(ctx context.Context, text []byte, open table.Opener) ([]byte, error) {
	spec, err := job.Parse(text)
	files := slices.DeleteFunc(spec.Tables(), func(s *table.Source) bool { return s.File == "" })
	if len(files) == 0 {
		return text, nil
	}
	var faults fault.List
	faults.Nest("", err)
	contents := make([][]byte, len(files))
	for i, source := range files {
		if contents[i], err = source.Bytes(ctx, open); err == nil && len(contents[i]) == 0 {
			err = errors.New(source.File + " is empty")
		}
		faults.Nest("", err)
	}
	if len(faults) > 0 {
		return nil, faults
	}
	for i, source := range files {
		dataset, err := c.Upload(ctx, contents[i])
		if err != nil {
			return nil, err
		}
		*source = table.Source{Dataset: dataset.ID}
	}
	return json.Marshal(spec)
}

// Dataset downloads a table as it was uploaded.
func (c *Client) Dataset(ctx context.Context, id string) ([]byte, error) {
	return c.read(ctx, request{method: http.MethodGet, path: "/v1/datasets/" + url.PathEscape(id)})
}
