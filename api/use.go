package api

import (
	"net/http"

	"github.com/munnerz/goautoneg"

	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/table"
)

func (s *server) predict(c *call) error {
	q := c.query()
	gradient := q.flag("gradient")
	if err := q.faults.Err(); err != nil {
		return err
	}
	points, err := c.table(s.Limits)
	if err != nil {
		return err
	}
	return s.use(c, func(files job.Files) (table.Sheet, error) {
		return engine.Predict(c.Context(), files, points, gradient)
	})
}

// use answers with a table made from a finished job's files: as JSON if the
// client prefers that, and else as CSV.
func (s *server) use(c *call, makeTable func(job.Files) (table.Sheet, error)) error {
	files, err := s.Store.Files(c.Context(), c.owner, c.id())
	if err != nil {
		return err
	}
	contentType := goautoneg.Negotiate(c.Header.Get("Accept"), []string{csvType, jsonType})
	var body []byte
	err = s.compute(c, func() error {
		sheet, err := makeTable(files)
		if err != nil {
			return err
		}
		if contentType == jsonType {
			body, err = sheet.MarshalJSON()
		} else {
			contentType, body = csvType+utf8, sheet.CSV()
		}
		return err
	})
	if err != nil {
		return err
	}
	return c.send(http.StatusOK, contentType, body)
}
