// Package folder keeps one job in a folder: its checkpoint while it runs, and
// its files once it has finished. A process may be killed at any point.
//
// All but the job's files lives in the subfolder .gamut:
//
//	lock           held by the process that uses the folder
//	job.json       whose folder it is, and which of the files in it Gamut wrote
//	journal.jsonl  an external model's calls and answers
//	command.json   the files that its command names
//	work/          the unfinished job's checkpoint, and whatever else it keeps
//	staging/       files that are being written
//	ready/         a whole result, on its way into the folder
//
// Renaming staging to ready is the moment at which a job finishes.
package folder

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
)

// Version is the format of job.json.
const Version = 2

const (
	privateDir     = ".gamut"
	recordFile     = "job.json"
	workDir        = "work"
	stagingDir     = "staging"
	readyDir       = "ready"
	checkpointFile = "checkpoint"
)

// record is the content of job.json.
type record struct {
	Version int `json:"version"`
	// Finished made the folder's result, and Unfinished is at work. Both are
	// set while a finished job runs again with a larger budget.
	Finished   *Job `json:"finished,omitempty"`
	Unfinished *Job `json:"unfinished,omitempty"`
	// Files are the only ones that may be replaced.
	Files []string `json:"files,omitempty"`
}

// Folder is a job's folder, locked against other processes. A refusal by any
// of its methods is a [fault.List], and changes nothing.
type Folder struct {
	dir     string
	lock    *flock.Flock
	record  record
	claimed *Job
	drawing drawing // of the folder's result
}

// Open makes dir if need be and locks it. If a process was killed while it put
// a result in place, Open completes that.
func Open(dir string) (*Folder, error) {
	f := &Folder{dir: dir, record: record{Version: Version}, drawing: drawingOf(Files(dir))}
	if err := os.MkdirAll(f.private(), 0o777); err != nil {
		return nil, fault.New("", "%s cannot hold a result: %v", dir, err)
	}
	f.lock = flock.New(f.private("lock"), flock.SetPermissions(0o666))
	if locked, err := f.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("locking %s: %w", dir, err)
	} else if !locked {
		return nil, fault.New("", "another gamut is at work in %s; wait for it, or choose another --out", dir)
	}
	err := f.read()
	if err == nil && f.publishing() {
		err = f.publish()
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// Close unlocks the folder.
func (f *Folder) Close() error { return f.lock.Close() }

// Dir returns the folder's path, as it was given.
func (f *Folder) Dir() string { return f.dir }

func (f *Folder) private(names ...string) string {
	return filepath.Join(f.dir, privateDir, filepath.Join(names...))
}

// publishing reports whether a result is on its way into the folder.
func (f *Folder) publishing() bool { return exists(f.private(readyDir, recordFile)) }

func (f *Folder) read() error {
	if err := readRecord(f.private(recordFile), &f.record); err != nil {
		return err
	}
	if f.record.Finished != nil && !f.publishing() && !exists(filepath.Join(f.dir, job.ResultFile)) {
		// The user has cleared the result away. What they left is theirs, and
		// work that built on that result cannot go on.
		f.record = record{Version: Version}
	}
	return nil
}

// readRecord leaves into as it is if there is no such file.
func readRecord(path string, into *record) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
	}
	if into.Version < 1 || into.Version > Version {
		return fmt.Errorf("%s has format %d, and this release reads format %d", path, into.Version, Version)
	}
	return nil
}

func (f *Folder) writeRecord(path string, r record) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return f.replace(path, data)
}

// WorkDir is where the claimed job may keep files of its own until it
// finishes.
func (f *Folder) WorkDir() string { return f.private(workDir) }

// HasWork reports whether the unfinished job has saved anything.
func (f *Folder) HasWork() bool {
	entries, err := os.ReadDir(f.WorkDir())
	return len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist)
}

// Abandon forgets the unfinished job and all its work, so that a mended one can
// take its place. A result stays.
func (f *Folder) Abandon() error {
	f.record.Unfinished = nil
	if err := f.writeRecord(f.private(recordFile), f.record); err != nil {
		return err
	}
	return os.RemoveAll(f.WorkDir())
}

// Release is [Folder.Abandon] for a job that failed, if there is nothing to lose.
func (f *Folder) Release() error {
	if f.HasWork() {
		return nil
	}
	return f.Abandon()
}

// Load returns the claimed job's checkpoint, or nil if it has none.
func (f *Folder) Load(context.Context) ([]byte, error) {
	data, err := os.ReadFile(f.private(workDir, checkpointFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// Save replaces the checkpoint, wholly or not at all.
func (f *Folder) Save(_ context.Context, checkpoint []byte) error {
	return f.replace(f.private(workDir, checkpointFile), checkpoint)
}
