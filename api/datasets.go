package api

import (
	"net/http"
	"strings"

	"github.com/gamut-sim/gamut/pkg/fault"
)

// upload stores the bytes as they are. How to read them depends on their use
// (a matrix has no header), so faults in a table are found when a spec names it.
func (s *server) upload(c *call) error {
	data, err := c.table(s.Limits)
	if err != nil {
		return err
	}
	dataset, err := s.Store.AddDataset(c.Context(), c.owner, data)
	if err != nil {
		return err
	}
	c.w.Header().Set("Location", "/v1/datasets/"+dataset.ID)
	return c.json(http.StatusCreated, dataset)
}

// table reads a body that is a table.
func (c *call) table(limits Limits) ([]byte, error) {
	if strings.HasPrefix(c.Header.Get("Content-Type"), "multipart/") {
		return nil, problem(http.StatusUnsupportedMediaType, "send the table itself as the body, as curl --data-binary @FILE does, and not a form")
	}
	data, err := c.body(limits.Table, "max-table")
	if err == nil && len(data) == 0 {
		err = fault.New("", "the body is empty; send a table, as curl --data-binary @FILE does")
	}
	return data, err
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
	data, err := s.Store.ReadDataset(c.Context(), c.owner, c.id())
	if err != nil {
		return err
	}
	return c.send(http.StatusOK, bytesType, data)
}

func (s *server) deleteDataset(c *call) error {
	if err := s.Store.DeleteDataset(c.Context(), c.owner, c.id()); err != nil {
		return err
	}
	c.w.WriteHeader(http.StatusNoContent)
	return nil
}
