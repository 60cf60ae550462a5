package folder

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/job"
)

// A drawing gives the pictures and the report of a result.
type drawing func() (map[string][]byte, error)

func drawingOf(files job.Files) drawing {
	return func() (_ map[string][]byte, err error) {
		defer recoverInto(&err)
		found, err := engine.Report(files)
		if err != nil {
			return nil, err
		}
		return found.DrawAll()
	}
}

// start begins to draw at once, and returns a drawing that waits for that.
func (d drawing) start() drawing {
	once := sync.OnceValues(d)
	go func() { _, _ = once() }()
	return once
}

func recoverInto(err *error) {
	if value := recover(); value != nil {
		*err = fmt.Errorf("internal error: %v", value)
	}
}

// Illustrate draws the result's report and pictures, if any is missing. It
// writes all that it can, and never harms the result.
func (f *Folder) Illustrate() (err error) {
	defer recoverInto(&err)
	found, err := engine.Report(f.Files())
	if err != nil || len(slices.DeleteFunc(found.Names(), f.Has)) == 0 {
		return err
	}
	drawn, err := f.drawing()
	f.drawing = drawingOf(f.Files())
	maps.DeleteFunc(drawn, func(name string, data []byte) bool { return len(data) == 0 || f.Has(name) })
	return errors.Join(err, f.add(drawn))
}

// Has reports whether Gamut wrote a file of this name, and it is still there.
func (f *Folder) Has(name string) bool {
	return slices.Contains(f.record.Files, name) && exists(filepath.Join(f.dir, name))
}

// add stores more files with the result. They are recorded before they arrive,
// so that none is ever taken for the user's.
func (f *Folder) add(files map[string][]byte) (err error) {
	next := f.record
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if refusal := errors.Join(checkNames(name), f.checkOwn([]string{name})); refusal != nil {
			err = errors.Join(err, refusal)
			delete(files, name)
		} else if !slices.Contains(next.Files, name) {
			next.Files = append(next.Files, name)
		}
	}
	failure := f.stage(files, next)
	if failure == nil {
		failure = os.Rename(f.private(stagingDir, recordFile), f.private(recordFile))
	}
	if failure == nil {
		f.record = next
		for name := range files {
			err = errors.Join(err, os.Rename(f.private(stagingDir, "files", name), filepath.Join(f.dir, name)))
		}
	}
	return errors.Join(err, failure, os.RemoveAll(f.private(stagingDir)))
}
