package client

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"

	"github.com/gamut-sim/gamut/pkg/job"
)

// FileList names the files of a job that has a result.
func (c *Client) FileList(ctx context.Context, id string) ([]job.File, error) {
	list, err := c.decode[job.FileList](ctx, request{method: http.MethodGet, path: jobPath(id, "/files")})
	return list.Files, err
}

// File downloads one of a job's files.
func (c *Client) File(ctx context.Context, id, name string) ([]byte, error) {
	return c.read(ctx, request{method: http.MethodGet, path: jobPath(id, "/files/"+url.PathEscape(name))})
}

// Files reads a job's files on demand.
func (c *Client) Files(ctx context.Context, id string) job.Files {
	return func(name string) ([]byte, error) {
		data, err := c.File(ctx, id, name)
		if Status(err) == http.StatusNotFound {
			err = fmt.Errorf("%w (%w)", err, fs.ErrNotExist)
		}
		return data, err
	}
}

// Upload stores a table, for specs to name as {dataset: ID}.
func (c *Client) Upload(ctx context.Context, table []byte) (job.Dataset, error) {
	return c.decode[job.Dataset](ctx, request{method: http.MethodPost, path: "/v1/datasets", body: table})
}

// Datasets returns one page of the caller's datasets. Both arguments may be zero.
func (c *Client) Datasets(ctx context.Context, cursor string, limit int) (job.DatasetPage, error) {
	return c.decode[job.DatasetPage](ctx, request{method: http.MethodGet, path: "/v1/datasets", query: pageQuery(cursor, limit)})
}

// DeleteDataset removes a dataset.
func (c *Client) DeleteDataset(ctx context.Context, id string) error {
	_, err := c.read(ctx, request{method: http.MethodDelete, path: "/v1/datasets/" + url.PathEscape(id)})
	return err
}

// Models lists the bundled models.
func (c *Client) Models(ctx context.Context) ([]job.BundledModel, error) {
	list, err := c.decode[job.ModelList](ctx, request{method: http.MethodGet, path: "/v1/models"})
	return list.Models, err
}

// Dataset downloads a table as it was uploaded.
func (c *Client) Dataset(ctx context.Context, id string) ([]byte, error) {
	return c.read(ctx, request{method: http.MethodGet, path: "/v1/datasets/" + url.PathEscape(id)})
}
