package folder

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/gamut-sim/gamut/pkg/report"
)

// Illustrate draws the result's report and pictures, if any is missing. It
// writes all that it can, and never harms the result.
func (f *Folder) Illustrate() (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("internal error: %v", value)
		}
	}()
	result, err := f.Files().Result()
	if err != nil || len(slices.DeleteFunc(report.Names(result), f.Has)) == 0 {
		return err
	}
	drawn, err := report.DrawAll(f.Files())
	for _, name := range slices.Sorted(maps.Keys(drawn)) {
		if len(drawn[name]) > 0 && !f.Has(name) {
			err = errors.Join(err, f.add(name, drawn[name]))
		}
	}
	return err
}

// Has reports whether Gamut wrote a file of this name, and it is still there.
func (f *Folder) Has(name string) bool {
	return slices.Contains(f.record.Files, name) && exists(filepath.Join(f.dir, name))
}

// add stores one more file with the result.
func (f *Folder) add(name string, data []byte) error {
	if err := errors.Join(checkNames(name), f.checkOwn([]string{name})); err != nil {
		return err
	}
	if !slices.Contains(f.record.Files, name) {
		f.record.Files = append(f.record.Files, name)
		if err := f.writeRecord(f.private(recordFile), f.record); err != nil {
			return err
		}
	}
	return f.replace(filepath.Join(f.dir, name), data)
}
