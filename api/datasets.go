package api

import (
	"net/http"
	"strings"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/table"
)

// upload stores the bytes as they are. How to read them depends on their use
// (a matrix has no header), so faults in a table are found when a spec names it.
func (s *server) upload(c *call) error {
	data, size, err := s.table(c)
	if err != nil {
		return err
	}
	dataset, err := s.Store.AddDataset(c.Context(), c.owner, data, size)
	if err != nil {
		return err
	}
	c.w.Header().Set("Location", "/v1/datasets/"+dataset.ID)
	return c.json(http.StatusCreated, dataset)
}

// table reads a body that is a table, and returns its size once unzipped.
func (s *server) table(c *call) (data []byte, size int64, err error) {
	if strings.HasPrefix(c.Header.Get("Content-Type"), "multipart/") {
		return nil, 0, problem(http.StatusUnsupportedMediaType, "send the table itself as the body, as curl --data-binary @FILE does, and not a form")
	}
	limit := int64(s.Limits.Table)
	if c.ContentLength < 0 || c.ContentLength >= largeInput && c.ContentLength <= limit {
		if err := c.intake.enter(c.Context(), s.gates.tables); err != nil {
			return nil, 0, err
		}
	}
	if data, err = c.body(s.Limits.Table, "max-table"); err != nil {
		return nil, 0, err
	}
	switch size = table.UnzippedSize(data, limit); {
	case size == 0:
		err = fault.New("", "the body is empty; send a table, as curl --data-binary @FILE does")
	case size > limit:
		err = problem(http.StatusRequestEntityTooLarge, "unzipped, the table is over the limit max-table of %v", s.Limits.Table)
	}
	return data, size, err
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
	data, err := s.Store.ReadDataset(c.Context(), c.owner, c.id(), func(size int64) error {
		if size < largeInput {
			return nil
		}
		return c.intake.enter(c.Context(), s.gates.tables)
	})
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
