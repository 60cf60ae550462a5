package api

import (
	"encoding/json"
	"io"
	"net/http"

	"github.com/munnerz/goautoneg"

	"github.com/gamut-sim/gamut/internal/strict"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/kinds"
	"github.com/gamut-sim/gamut/pkg/kinds/emulate"
	"github.com/gamut-sim/gamut/pkg/kinds/explore"
	"github.com/gamut-sim/gamut/pkg/table"
)

// decode reads a request's body.
func (s *server) decode(c *call, into any) error {
	body, err := c.body(s.Limits.Body)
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
	var p job.Probability
	err := s.use(c, 0, func(files job.Files) (err error) {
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
	// A draw may have a thousand parameters, and is held while a slow client reads it.
	const bytesPerDraw = 256
	if err := c.intake.enterIfLarge(c, s.gates.tables, int64(max(request.N, 0))*bytesPerDraw); err != nil {
		return err
	}
	var sample *kind.Draws
	err := s.use(c, request.N*bytesPerDraw, func(files job.Files) (err error) {
		sample, err = kinds.All.Sample(c.Context(), files, request)
		return err
	})
	if err != nil {
		return err
	}
	after := "}"
	if sample.HitRate != nil {
		rate, err := json.Marshal(sample.HitRate)
		if err != nil {
			return err
		}
		c.w.Header().Set(job.HitRateHeader, string(rate))
		after = `,"hit_rate":` + string(rate) + after
	}
	return c.sheet(sample.Points, `{"points":`, after)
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
		return s.emulators.Predict(c.Context(), c.id(), files, points, gradient)
	})
}

func (s *server) describeEmulator(c *call) error {
	var description emulate.Description
	err := s.use(c, 0, func(files job.Files) (err error) {
		description, err = s.emulators.Describe(c.Context(), c.id(), files)
		return err
	})
	if err != nil {
		return err
	}
	return c.json(http.StatusOK, description)
}

// atPoints answers a request whose body is a table of points.
func (s *server) atPoints(c *call, evaluate func(job.Files, []byte) (table.Sheet, error)) error {
	points, size, err := s.table(c)
	if err != nil {
		return err
	}
	var sheet table.Sheet
	err = s.use(c, int(size), func(files job.Files) (err error) {
		sheet, err = evaluate(files, points)
		return err
	})
	if err != nil {
		return err
	}
	return c.sheet(sheet, "", "")
}

// use computes something from the files of one of the caller's finished jobs.
func (s *server) use(c *call, size int, derive func(job.Files) error) error {
	list, err := s.Store.FileList(c.Context(), c.owner, c.id())
	if err != nil {
		return err
	}
	for _, file := range list {
		if file.Name == emulate.EmulatorFile { // it costs by its size, even if it is not read again
			size = max(size, int(file.Bytes))
		}
	}
	files := s.Store.FileReader(c.Context(), c.owner, c.id(), s.weigh(c))
	return s.compute(c, size, func() error { return derive(files) })
}

// sheet streams a table as CSV or, if the client prefers, as JSON between two texts.
func (c *call) sheet(sheet table.Sheet, before, after string) error {
	if goautoneg.Negotiate(c.Header.Get("Accept"), []string{csvType, jsonType}) != jsonType {
		c.w.Header().Set("Content-Type", csvType+utf8)
		return sheet.WriteCSV(c)
	}
	c.w.Header().Set("Content-Type", jsonType)
	_, err := io.WriteString(c, before)
	if err == nil {
		err = sheet.WriteJSON(c)
	}
	if err == nil {
		_, err = io.WriteString(c, after)
	}
	return err
}
