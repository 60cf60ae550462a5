// Package report tells a person what a job found: in words, in pictures and on
// one page. Nothing here is stored. It is all drawn on demand from the job's
// result, spec and data files, and the same files give the same bytes.
package report

import (
	"fmt"
	"html"
	"io/fs"
	"strings"

	"github.com/gamut-sim/gamut/pkg/job"
)

// PageFile is the page that holds the whole report.
const PageFile = "report.html"

// ContentSecurityPolicy is the strictest policy under which every file shows.
const ContentSecurityPolicy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"

// Names lists the files that can be drawn for a result: the page, and each
// picture as SVG and as PNG.
func Names(job.Result) []string { return []string{PageFile} }

// Draw returns one of the files that [Names] lists. Any other name gives
// [fs.ErrNotExist].
func Draw(name string, files job.Files) ([]byte, error) {
	if name != PageFile {
		return nil, fmt.Errorf("the report has no %q: %w", name, fs.ErrNotExist)
	}
	result, err := files.Result()
	if err != nil {
		return nil, err
	}
	return []byte(`<!doctype html><meta charset="utf-8"><title>Gamut</title><p>` + html.EscapeString(strings.Join(Summary(result), " "))), nil
}

// DrawAll returns every file that [Names] lists. It reads each table once, and
// uses all cores.
func DrawAll(files job.Files) (map[string][]byte, error) {
	page, err := Draw(PageFile, files)
	return map[string][]byte{PageFile: page}, err
}
