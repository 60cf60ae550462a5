package api

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/go-chi/chi/v5"

	"github.com/gamut-sim/gamut/internal/report"
	"github.com/gamut-sim/gamut/internal/store"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/job"
)

// fileTypes does not depend on the machine's own table, as mime's would.
var fileTypes = map[string]string{
	".json": jsonType, ".csv": csvType + utf8, ".html": "text/html" + utf8, ".svg": "image/svg+xml", ".png": "image/png",
}

// files returns all that a job offers for download: what is stored, and then
// what can be drawn from that.
func (s *server) files(c *call) ([]job.File, error) {
	list, err := s.Store.FileList(c.Context(), c.owner, c.id())
	if err != nil {
		return nil, err
	}
	stored, err := s.Store.Files(c.Context(), c.owner, c.id(), nil)
	if err != nil {
		return nil, err
	}
	found, err := engine.Report(stored)
	if err != nil {
		return nil, err
	}
	for _, name := range found.Names() {
		list = append(list, job.File{Name: name})
	}
	return list, nil
}

func (s *server) listFiles(c *call) error {
	files, err := s.files(c)
	if err != nil {
		return err
	}
	return c.json(http.StatusOK, job.FileList{Files: files})
}

func (s *server) getResult(c *call) error { return s.sendFile(c, job.ResultFile) }

func (s *server) getFile(c *call) error { return s.sendFile(c, chi.URLParam(c.Request, "name")) }

func (s *server) sendFile(c *call, name string) error {
	file, err := s.Store.OpenFile(c.Context(), c.owner, c.id(), name)
	if errors.Is(err, fs.ErrNotExist) {
		return s.notStored(c, name)
	} else if err != nil {
		return err
	}
	return s.sendStored(c, file, fileType(name))
}

func (s *server) sendStored(c *call, file *store.File, contentType string) error {
	if err := c.intake.enterIfLarge(c, s.gates.streams, file.Size); err != nil {
		return err
	}
	c.begin(http.StatusOK, contentType, file.Size)
	return file.Copy(c.Context(), c)
}

// notStored answers for a name that is none of a finished job's stored files.
func (s *server) notStored(c *call, name string) error {
	files, err := s.files(c)
	if err != nil {
		return err
	}
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = file.Name
	}
	if slices.Contains(names, name) {
		return s.sendDrawn(c, name)
	}
	return problem(http.StatusNotFound, "the job has no file %.64q; it has %s", name, strings.Join(names, ", "))
}

func (s *server) sendDrawn(c *call, name string) error {
	stored, err := s.Store.Files(c.Context(), c.owner, c.id(), nil)
	if err != nil {
		return err
	}
	var drawn []byte
	err = s.compute(c, largeInput, func() error {
		found, err := engine.Report(stored)
		if err != nil {
			return err
		}
		found.Stream = func(name string, begin func(size int64) io.Writer) error {
			file, err := s.Store.OpenFile(c.Context(), c.owner, c.id(), name)
			if err != nil {
				return err
			}
			return file.Copy(c.Context(), begin(file.Size))
		}
		drawn, err = found.Draw(name)
		return err
	})
	if err != nil {
		return err
	}
	c.w.Header().Set("Content-Security-Policy", report.ContentSecurityPolicy)
	return c.send(http.StatusOK, fileType(name), drawn)
}

func fileType(name string) string { return cmp.Or(fileTypes[path.Ext(name)], bytesType) }
