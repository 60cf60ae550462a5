package api

import (
	"encoding/json"
	"net/http"

	"github.com/munnerz/goautoneg"

	"github.com/gamut-sim/gamut/internal/strict"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kinds"
	"github.com/gamut-sim/gamut/pkg/kinds/emulate"
	"github.com/gamut-sim/gamut/pkg/kinds/explore"
	"github.com/gamut-sim/gamut/pkg/table"
)

// decode reads a request's body.
func (s *server) decode(c *call, into any) error {
	body, err := c.body(s.Limits.Body, "max-body")
	if err != nil {
		return err
	}
	return s.compute(c, len(body), func() error { return strict.Decode(body, into) })
}

func (s *server) probability(c *call) error {
	var request job.ProbabilityRequest
	if err := s.decode(c, &request); err != nil {
		return err
	}
	files, err := s.Store.Files(c.Context(), c.owner, c.id(), s.weigh(c))
	if err != nil {
		return err
	}
	var p job.Probability
	err = s.compute(c, 0, func() error {
		p, err = explore.Probability(c.Context(), files, request)
		return err
	})
	if err != nil {
		return err
	}
	return c.json(http.StatusOK, p)
}

func (s *server) sample(c *call) error {
	var request job.SampleRequest
	if err := s.decode(c, &request); err != nil {
		return err
	}
	if request.N > s.Limits.Samples {
		return fault.New("n", "is over the limit max-samples of %d", s.Limits.Samples)
	}
	const bytesPerDraw = 25
	return s.use(c, request.N*bytesPerDraw, func(files job.Files) (table.Sheet, any, error) {
		sample, err := kinds.All.Sample(c.Context(), files, request)
		if err != nil {
			return nil, nil, err
		}
		if sample.HitRate != nil {
			var rate []byte
			rate, err = json.Marshal(sample.HitRate)
			c.w.Header().Set(job.HitRateHeader, string(rate))
		}
		return sample.Points, sample, err
	})
}

func (s *server) density(c *call) error {
	return s.atPoints(c, func(files job.Files, points []byte) (table.Sheet, error) {
		return explore.Density(c.Context(), files, points)
	})
}

func (s *server) predict(c *call) error {
	q := c.query()
	gradient := q.flag("gradient")
	if err := q.faults.Err(); err != nil {
		return err
	}
	return s.atPoints(c, func(files job.Files, points []byte) (table.Sheet, error) {
		return emulate.Predict(c.Context(), files, points, gradient)
	})
}

// atPoints answers a request whose body is a table of points.
func (s *server) atPoints(c *call, evaluate func(job.Files, []byte) (table.Sheet, error)) error {
	points, size, err := s.table(c)
	if err != nil {
		return err
	}
	return s.use(c, int(size), func(files job.Files) (table.Sheet, any, error) {
		sheet, err := evaluate(files, points)
		return sheet, sheet, err
	})
}

// use answers with what derive makes of a finished job's files: its table as
// CSV, or its value if the client prefers JSON.
func (s *server) use(c *call, size int, derive func(job.Files) (table.Sheet, any, error)) error {
	files, err := s.Store.Files(c.Context(), c.owner, c.id(), s.weigh(c))
	if err != nil {
		return err
	}
	contentType := goautoneg.Negotiate(c.Header.Get("Accept"), []string{csvType, jsonType})
	var body []byte
	err = s.compute(c, size, func() error {
		sheet, value, err := derive(files)
		switch {
		case err != nil:
		case contentType == jsonType:
			body, err = json.Marshal(value)
		default:
			contentType, body = csvType+utf8, sheet.CSV()
		}
		return err
	})
	if err != nil {
		return err
	}
	return c.send(http.StatusOK, contentType, body)
}
