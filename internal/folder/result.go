package folder

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
)

// Finish stores the claimed job's result in place of any earlier one. If a file
// that Gamut did not write is in the way, the result waits for the next [Open].
// While the disk takes the files, it draws ahead for [Folder.Illustrate].
func (f *Folder) Finish(files map[string][]byte) error {
	ahead := drawingOf((&engine.Output{Files: files}).File).start()
	if err := f.store(files); err != nil {
		return err
	}
	f.drawing = ahead
	return nil
}

func (f *Folder) store(files map[string][]byte) error {
	next := record{Version: f.record.Version, Finished: f.claimed, Files: slices.Sorted(maps.Keys(files))}
	if err := errors.Join(checkNames(next.Files...), os.RemoveAll(f.private(readyDir))); err != nil {
		return err
	}
	if err := f.stage(files, next); err != nil {
		return err
	}
	if err := os.Rename(f.private(stagingDir), f.private(readyDir)); err != nil {
		return err
	}
	return f.publish()
}

// stage writes files and their record to the staging folder. They wait for the
// disk together, and not in turn.
func (f *Folder) stage(files map[string][]byte, r record) error {
	if err := os.RemoveAll(f.private(stagingDir)); err != nil {
		return err
	}
	if err := os.MkdirAll(f.private(stagingDir, "files"), 0o777); err != nil {
		return err
	}
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	var writes errgroup.Group
	writes.SetLimit(32) // each holds a thread and an open file
	writes.Go(func() error { return writeSynced(f.private(stagingDir, recordFile), data) })
	for name, data := range files {
		writes.Go(func() error { return writeSynced(f.private(stagingDir, "files", name), data) })
	}
	return writes.Wait()
}

// publish moves a ready result into the folder. It may be cut short and done
// again. result.json leaves first and arrives last, so that a folder with one
// never holds a mixture of two results.
func (f *Folder) publish() error {
	var next record
	if err := readRecord(f.private(readyDir, recordFile), &next); err != nil {
		return err
	}
	ready := func(name string) string { return f.private(readyDir, "files", name) }
	waiting := slices.DeleteFunc(slices.Clone(next.Files), func(name string) bool { return !exists(ready(name)) })
	if taken := f.foreignFiles(waiting); len(taken) > 0 {
		return fault.New("", "a finished job's result would overwrite %s, which Gamut did not write; "+
			"the result is kept, so move that away and run the same command again", strings.Join(taken, ", "))
	}
	if len(waiting) == len(next.Files) {
		if err := f.removeResult(); err != nil {
			return err
		}
	}
	for _, name := range resultLast(waiting) {
		if err := os.Rename(ready(name), filepath.Join(f.dir, name)); err != nil {
			return err
		}
	}
	if err := os.Rename(f.private(readyDir, recordFile), f.private(recordFile)); err != nil {
		return err
	}
	f.record = next
	return errors.Join(os.RemoveAll(f.WorkDir()), os.RemoveAll(f.private(readyDir)))
}

func (f *Folder) removeResult() error {
	if err := checkNames(f.record.Files...); err != nil {
		return err
	}
	for _, name := range slices.Backward(resultLast(f.record.Files)) {
		if err := os.Remove(filepath.Join(f.dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func resultLast(names []string) []string {
	if i := slices.Index(names, job.ResultFile); i >= 0 {
		return slices.Concat(names[:i], names[i+1:], names[i:i+1])
	}
	return names
}

// Files reads the result in the folder.
func (f *Folder) Files() job.Files { return Files(f.dir) }

// Files reads a job's files from dir, which need not be a [Folder].
func Files(dir string) job.Files {
	return func(name string) ([]byte, error) { return os.ReadFile(filepath.Join(dir, name)) }
}

// Result is [Files] for a folder that must hold a finished job.
func Result(dir string) (job.Files, error) {
	switch {
	case exists(filepath.Join(dir, job.ResultFile)):
		return Files(dir), nil
	case exists(filepath.Join(dir, privateDir, workDir)):
		return nil, fault.New("", "the job in %s has not finished", dir)
	case exists(dir):
		return nil, fault.New("", "%s is not the folder of a finished job: it has no %s", dir, job.ResultFile)
	}
	return nil, fault.New("", "there is no folder %s", dir)
}

// foreignFiles returns the paths of the named files that exist and are not Gamut's.
func (f *Folder) foreignFiles(names []string) (paths []string) {
	for _, name := range names {
		if path := filepath.Join(f.dir, name); exists(path) && !slices.Contains(f.record.Files, name) {
			paths = append(paths, path)
		}
	}
	return paths
}

func (f *Folder) checkOwn(names []string) error {
	if taken := f.foreignFiles(names); len(taken) > 0 {
		return fault.New("", "the job would overwrite %s; move that away, or choose another --out", strings.Join(taken, ", "))
	}
	return nil
}

// checkNames keeps a name, which may come from a service, inside the folder.
func checkNames(names ...string) error {
	for _, name := range names {
		if !filepath.IsLocal(name) || name != filepath.Base(name) || name[0] == '.' {
			return fault.New("", "%q cannot be the name of a job's file", name)
		}
	}
	return nil
}

// replace writes a file wholly or not at all. The lock makes one scratch name
// enough, and a killed process then leaves no litter that builds up.
func (f *Folder) replace(path string, data []byte) error {
	scratch := f.private("partial")
	if err := writeSynced(scratch, data); err != nil {
		return err
	}
	return os.Rename(scratch, path)
}

func writeSynced(path string, data []byte) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Sync(), file.Close())
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
