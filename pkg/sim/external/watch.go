package external

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// Files describes the files that a command names, by path. Each has its SHA-256,
// or [Written].
type Files map[string]string

// Written stands for a file that the command writes itself, such as a log.
const Written = "written"

// ChangedError means that the model is not the one that made the job's runs.
type ChangedError struct{ Paths []string }

func (e *ChangedError) Error() string {
	return strings.Join(e.Paths, ", ") + " changed after the job's first run"
}

// A Watch notices changes in the files that a command names, so that one job
// never holds the runs of two models.
//
// It cannot see who writes a file. It takes one to be the command's own if it
// appears while the command runs, or if it changes during the first call and
// again later, and is neither source code nor the program.
type Watch struct {
	paths, ignored []string
	// inputs are never the command's own: its program, and the files that runs are given.
	inputs []string
	store  func(Files) error

	mu            sync.Mutex
	files, stored Files
	seen          map[string]os.FileInfo // when each was hashed
	// suspects changed during the first call.
	suspects        []string
	checked, listed time.Time
}

// checkInterval spares a program that answers in microseconds a look at its
// files for each run.
const checkInterval = time.Millisecond

// NewWatch reads the files that args name, and any further inputs. Changes in
// the ignored ones are let pass.
func NewWatch(p *Protocol, args, ignored []string, inputs ...string) *Watch {
	w := &Watch{paths: append(p.namedPaths(args), inputs...), ignored: ignored, files: Files{}, seen: map[string]os.FileInfo{}}
	program, _ := exec.LookPath(args[0]) // [Command] reports one that is missing
	w.inputs = append([]string{filepath.Clean(program)}, inputs...)
	for _, path := range w.paths {
		if info := statFile(path); info != nil {
			w.files[path], w.seen[path] = hashFile(path), info
		}
	}
	return w
}

// statFile returns nil unless there is an ordinary file at path.
func statFile(path string) os.FileInfo {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		return info
	}
	return nil
}

// hashFile returns "" for a file that cannot be read.
func hashFile(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// Resume goes on from a job that has runs, or returns a [*ChangedError]. earlier
// is nil if the job kept no record of its files.
func (w *Watch) Resume(earlier Files, lastRun time.Time) error {
	var changed []string
	for path, hash := range w.files {
		if _, known := earlier[path]; earlier == nil && w.editedSince(path, lastRun) || earlier != nil && !known && hash != "" {
			changed = append(changed, path)
		}
	}
	for path, hash := range earlier {
		if hash == Written {
			w.disregard(path)
		} else if hash != w.files[path] {
			changed = append(changed, path)
		}
	}
	return w.blame(changed)
}

// editedSince reports whether a file was modified after a call began, and too
// late for that call to have written it.
func (w *Watch) editedSince(path string, call time.Time) bool {
	if call.IsZero() {
		return false
	}
	if w.mayWrite(path) {
		call = call.Add(time.Minute)
	}
	return w.seen[path].ModTime().After(call)
}

// mayWrite reports whether a file that was there at the start could be the command's output.
func (w *Watch) mayWrite(path string) bool {
	return !slices.Contains(w.inputs, path) && !sourceFile.MatchString(path)
}

func (w *Watch) disregard(path string) {
	w.files[path] = Written
	delete(w.seen, path)
}

func (w *Watch) blame(changed []string) error {
	changed = slices.DeleteFunc(changed, w.ignores)
	if len(changed) == 0 {
		return nil
	}
	slices.Sort(changed)
	return &ChangedError{changed}
}

func (w *Watch) ignores(path string) bool {
	whole, _ := filepath.Abs(path)
	return slices.ContainsFunc(w.ignored, func(ignored string) bool {
		ignored, _ = filepath.Abs(ignored)
		return ignored == whole
	})
}

// Begin passes the files to store before any call, and again whenever they are
// better known.
func (w *Watch) Begin(store func(Files) error) error {
	w.store = store
	return w.save()
}

// End notes the files that the command wrote last, once it has been closed.
func (w *Watch) End() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, path := range w.suspects {
		if w.touched(path) {
			w.disregard(path)
		}
	}
	return w.noteNewFiles()
}

// touched reports whether a file may have changed since it was hashed.
func (w *Watch) touched(path string) bool {
	before, now := w.seen[path], statFile(path)
	return before == nil || now == nil || now.Size() != before.Size() || !now.ModTime().Equal(before.ModTime())
}

func (w *Watch) save() error {
	if w.store == nil || w.stored != nil && maps.Equal(w.files, w.stored) {
		return nil
	}
	w.stored = maps.Clone(w.files)
	return w.store(w.stored)
}

func (w *Watch) noteNewFiles() error {
	for _, path := range w.paths {
		if _, known := w.files[path]; !known && statFile(path) != nil {
			w.disregard(path)
		}
	}
	w.listed = time.Now()
	return w.save()
}

// check looks at the files after a call.
func (w *Watch) check() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if time.Since(w.checked) < checkInterval {
		return nil
	}
	var changed []string
	for path := range w.seen {
		if !w.touched(path) || w.ignores(path) {
			continue
		}
		switch now := statFile(path); {
		case slices.Contains(w.suspects, path):
			w.disregard(path)
			w.listed = time.Time{} // so that it is saved at once
		case w.checked.IsZero() && w.mayWrite(path):
			w.suspects = append(w.suspects, path)
			w.files[path], w.seen[path] = hashFile(path), now
		case hashFile(path) == w.files[path]:
			w.seen[path] = now
		default:
			changed = append(changed, path)
		}
	}
	if err := w.blame(changed); err != nil {
		return err
	}
	if w.checked = time.Now(); time.Since(w.listed) > syncInterval {
		return w.noteNewFiles()
	}
	return nil
}

// Guard returns a maker of programs whose calls give a [*ChangedError], and no
// answer, once a file has changed.
func (w *Watch) Guard(newProgram func() Program) func() Program {
	return func() Program { return guarded{newProgram(), w} }
}

type guarded struct {
	Program
	watch *Watch
}

func (g guarded) Call(ctx context.Context, runs ...Run) ([]Answer, error) {
	answers, err := g.Program.Call(ctx, runs...)
	if changed := g.watch.check(); changed != nil {
		return nil, changed
	}
	return answers, err
}
