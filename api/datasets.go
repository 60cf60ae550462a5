package api

import (
	"bytes"
	"io"
	"net/http"
	"strings"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/table"
)

// upload stores the bytes as they are. How to read them depends on their use
// (a matrix has no header), so faults in a table are found when a spec names it.
func (s *server) upload(c *call) error {
	upload := s.Store.NewUpload(c.Context(), c.owner)
	defer upload.Close()
	size, err := s.copyTable(c, upload, s.gates.streams)
	if err != nil {
		return err
	}
	dataset, err := upload.Finish(size)
	if err != nil {
		return err
	}
	c.w.Header().Set("Location", "/v1/datasets/"+dataset.ID)
	return c.json(http.StatusCreated, dataset)
}

// table reads the whole of a body that is a table, and returns its size once unzipped.
func (s *server) table(c *call) (data []byte, size int64, err error) {
	var whole bytes.Buffer
	size, err = s.copyTable(c, &whole, s.gates.tables)
	return whole.Bytes(), size, err
}

// copyTable writes a body that is a table to w, within g if it is large, and returns
// its size once unzipped.
func (s *server) copyTable(c *call, w io.Writer, g *gate) (size int64, err error) {
	if strings.HasPrefix(c.Header.Get("Content-Type"), "multipart/") {
		return 0, problem(http.StatusUnsupportedMediaType, "send the table itself as the body, as curl --data-binary @FILE does, and not a form")
	}
	limit := int64(s.Limits.Table)
	body := c.bodyWithin(s.Limits.Table, "max-table")
	if body.err != nil {
		return 0, body.err
	}
	if err := c.intake.enterIfLarge(c, g, c.ContentLength); err != nil {
		return 0, err
	}
	if size = table.UnzippedSize(io.TeeReader(body, w), limit); size > limit {
		return 0, problem(http.StatusRequestEntityTooLarge, "unzipped, the table is over the limit max-table of %v", s.Limits.Table)
	}
	if _, err = io.Copy(w, body); err == nil && body.size == 0 {
		err = fault.New("", "the body is empty; send a table, as curl --data-binary @FILE does")
	}
	return max(size, body.size), err
}

func (s *server) listDatasets(c *call) error {
	q := c.query()
	limit := q.pageSize()
	if err := q.faults.Err(); err != nil {
		return err
	}
	page, err := s.Store.Datasets(c.Context(), c.owner, q.Get("cursor"), limit)
	if err != nil {
		return err
	}
	return c.json(http.StatusOK, page)
}

func (s *server) getDataset(c *call) error {
	file, _, err := s.Store.OpenDataset(c.Context(), c.owner, c.id())
	if err != nil {
		return err
	}
	return s.sendStored(c, file, bytesType)
}

func (s *server) deleteDataset(c *call) error {
	if err := s.Store.DeleteDataset(c.Context(), c.owner, c.id()); err != nil {
		return err
	}
	c.w.WriteHeader(http.StatusNoContent)
	return nil
}
