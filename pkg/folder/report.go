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
	maps.DeleteFunc(drawn, func(name string, data []byte) bool { return len(data) == 0 || f.Has(name) })
	return errors.Join(err, f.add(drawn))
}

// Has reports whether Gamut wrote a file of this name, and it is still there.
func (f *Folder) Has(name string) bool {
	return slices.Contains(f.record.Files, name) && exists(filepath.Join(f.dir, name))
}

// add stores more files with the result. They are recorded first and together,
// as each write waits for the disk.
func (f *Folder) add(files map[string][]byte) (err error) {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if refusal := errors.Join(checkNames(name), f.checkOwn([]string{name})); refusal != nil {
			err = errors.Join(err, refusal)
			continue
		}
		if names = append(names, name); !slices.Contains(f.record.Files, name) {
			f.record.Files = append(f.record.Files, name)
		}
	}
	if failure := f.writeRecord(f.private(recordFile), f.record); failure != nil {
		return errors.Join(err, failure)
	}
	for _, name := range names {
		err = errors.Join(err, f.replace(filepath.Join(f.dir, name), files[name]))
	}
	return err
}
