package api

import (
	"cmp"
	"errors"
	"io/fs"
	"net/http"
	"path"
	"strings"

	"github.com/go-chi/chi/v5"

	"github.com/gamut-sim/gamut/pkg/job"
)

// fileTypes does not depend on the machine's own table, as mime's would.
var fileTypes = map[string]string{".json": jsonType, ".csv": csvType + utf8}

// files returns all that a job offers for download.
func (s *server) files(c *call) ([]job.File, error) {
	return s.Store.FileList(c.Context(), c.owner, c.id())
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
	c.begin(http.StatusOK, fileType(name), file.Size)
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
	return problem(http.StatusNotFound, "the job has no file %.64q; it has %s", name, strings.Join(names, ", "))
}

func fileType(name string) string { return cmp.Or(fileTypes[path.Ext(name)], bytesType) }
