package external

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/gamut-sim/gamut/pkg/sim/external/scratch"
)

// SharedError means that runs made side by side turned out to use one file.
type SharedError struct{ Path string }

func (e *SharedError) Error() string {
	return "runs made side by side have been using the one file " + e.Path + ", so their answers may be mixed up"
}

// Turns keeps the runs of a command from mixing their files. The first are made
// alone, as a trial. If two of them use the same file, so are all the rest, even
// across processes that run the command in this folder. Otherwise they go side by
// side, and a file that turns out to be shared after all gives a [*SharedError].
type Turns struct {
	// Parallel is how many calls the pool makes at once.
	Parallel int
	// Harmless has patterns for the names of files that runs may share.
	Harmless []string
	// Skip lists folders in which runs cannot meet.
	Skip []string
	// Shared is told of the file that makes runs take turns.
	Shared func(path string)

	here    string
	monitor scratch.Monitor
	// turn holds a token during a call that is made alone, and lock extends that
	// to other processes.
	turn chan struct{}
	lock *flock.Flock

	mu                  sync.Mutex
	free, shared, works bool
	// users has the user of each file in the trial, and tried all who had a turn.
	users map[string]int
	tried map[int]bool
	// calls numbers the calls made side by side, and active holds those under way.
	calls     int
	active    map[int]bool
	sightings map[string]sighting
}

// sighting counts the uses of a file that no one call could have made. The last
// was seen when so many calls had begun.
type sighting struct{ count, calls int }

const (
	// trialUsers is how many have a turn if any uses a file. The first may only
	// make the folder in which the next two meet.
	trialUsers = 3
	// A file is shared once it has had leastSightings, and one for every
	// wavesPerSighting rounds of calls. Less than that could be a person at work.
	leastSightings   = 3
	wavesPerSighting = 20
	lockInterval     = 10 * time.Millisecond
)

// document matches the names of files that people keep saving while a job runs.
var document = regexp.MustCompile(`(?i)(\.(ipynb|md|tex|pdf|png|svg|html|docx|xlsx|ya?ml|sw.)|~)$`)

// Guard is [Watch.Guard] for programs that also take turns if they must. Close
// the turns after the programs.
func (t *Turns) Guard(w *Watch, newProgram func() Program) (func() Program, error) {
	if slices.Contains(t.Harmless, "*") {
		return w.Guard(newProgram), nil
	}
	var err error
	if t.here, err = os.Getwd(); err != nil {
		return nil, err
	}
	area := scratch.Area{Tree: t.here, Folders: []string{os.TempDir()}}
	for _, path := range w.paths {
		// A script may work in its own folder. A device such as /dev/null is anyone's.
		switch info, err := os.Stat(path); {
		case filepath.IsLocal(path):
		case err != nil || info.Mode().IsRegular():
			area.Folders = append(area.Folders, filepath.Dir(t.absolute(path)))
		case info.IsDir():
			area.Folders = append(area.Folders, t.absolute(path))
		}
	}
	for _, path := range t.Skip {
		area.Skip = append(area.Skip, t.absolute(path))
	}
	t.monitor, t.turn = scratch.Follow(area), make(chan struct{}, 1)
	t.users, t.tried, t.active, t.sightings = map[string]int{}, map[int]bool{}, map[int]bool{}, map[string]sighting{}

	code := slices.DeleteFunc(slices.Sorted(maps.Keys(w.files)), w.mayWrite)
	locks := filepath.Join(os.TempDir(), fmt.Sprint(".gamut-", os.Getuid()))
	_ = os.Mkdir(locks, 0o700) // without it, only this process's runs take turns
	t.lock = flock.New(filepath.Join(locks, fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, t.here, code)))))

	made := 0
	return func() Program {
		made++
		program := newProgram()
		_, stays := program.(*resident)
		return &turnTaker{Program: guarded{program, w}, turns: t, number: made, resident: stays && t.Parallel > 1}
	}, nil
}

// Close stops following the files.
func (t *Turns) Close() {
	if t.monitor != nil {
		t.monitor.Close()
		t.monitor = nil
	}
}

func (t *Turns) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(t.here, path)
}

// used returns the files that have been used, from the current folder if they are within it.
func (t *Turns) used() (paths []string) {
	for _, path := range t.monitor.Used() {
		harmless := slices.ContainsFunc(t.Harmless, func(pattern string) bool {
			byName, _ := filepath.Match(pattern, filepath.Base(path))
			byPath, _ := filepath.Match(t.absolute(pattern), path)
			return byName || byPath
		})
		if inner, err := filepath.Rel(t.here, path); err == nil && filepath.IsLocal(inner) {
			path = inner
		}
		if !harmless {
			paths = append(paths, path)
		}
	}
	return paths
}

// await waits for a turn, and returns the function that ends it. That is nil if
// runs may go side by side.
func (t *Turns) await(ctx context.Context) (end func(), err error) {
	if t.isFree() {
		return nil, nil
	}
	select {
	case t.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	end = func() {
		_ = t.lock.Unlock() // it ends with the process at the latest
		<-t.turn
	}
	if began := time.Now(); !t.isFree() {
		_, _ = t.lock.TryLockContext(ctx, lockInterval)
		// The trial of another process, for which this one waited, holds for both.
		if info, err := os.Stat(t.lock.Path()); err == nil && info.Size() > 0 && info.ModTime().After(began) {
			t.mu.Lock()
			t.free = !t.shared
			t.mu.Unlock()
		}
	}
	if t.isFree() || ctx.Err() != nil {
		end()
		return nil, ctx.Err()
	}
	if !t.shared {
		t.used() // not by this call
	}
	return end, nil
}

func (t *Turns) isFree() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.free
}

// judge takes in a call that was made alone.
func (t *Turns) judge(user int, succeeded bool, enough int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.shared {
		return
	}
	for _, path := range t.used() {
		if earlier, known := t.users[path]; known && earlier != user {
			t.shared = true
			t.Shared(path)
			return
		}
		t.users[path] = user
	}
	t.tried[user], t.works = true, t.works || succeeded
	if t.free = t.works && (len(t.users) == 0 || len(t.tried) >= enough); t.free {
		_ = os.WriteFile(t.lock.Path(), []byte("free\n"), 0o600) // or else others make a trial of their own
	}
}

// enter begins a call that is made beside others, and returns its number.
func (t *Turns) enter() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.calls++
	t.active[t.calls] = true
	return t.calls
}

// leave ends such a call.
func (t *Turns) leave(call int) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	defer delete(t.active, call)
	for _, path := range t.used() {
		if !filepath.IsLocal(path) || sourceFile.MatchString(path) || document.MatchString(path) {
			continue
		}
		last := t.sightings[path]
		if slices.Min(slices.Collect(maps.Keys(t.active))) <= last.calls {
			continue // a call that was under way then may be at it still
		}
		t.sightings[path] = sighting{last.count + 1, t.calls}
		if last.count+1 >= max(leastSightings, t.calls/(wavesPerSighting*t.Parallel)) {
			return &SharedError{path}
		}
	}
	return nil
}

// turnTaker is a program that takes turns. Its wait does not count against the time limit.
type turnTaker struct {
	Program
	turns  *Turns
	number int
	// resident is set if the program stays running, and so may keep a file of
	// its own from one run to the next.
	resident bool
}

func (p *turnTaker) Call(ctx context.Context, runs ...Run) ([]Answer, error) {
	return p.callWithin(ctx, runs, math.MaxInt64)
}

func (p *turnTaker) callWithin(ctx context.Context, runs []Run, limit time.Duration) ([]Answer, error) {
	t := p.turns
	end, err := t.await(ctx)
	if err != nil {
		return nil, err
	}
	if end != nil {
		defer end()
		user, enough := runs[0].ID, trialUsers
		if p.resident {
			user, enough = p.number, min(trialUsers, t.Parallel)
		}
		answers, err := callWithin(ctx, p.Program, runs, limit)
		t.judge(user, err == nil && slices.ContainsFunc(answers, Answer.succeeded), enough)
		return answers, err
	}
	if t.Parallel == 1 || !t.monitor.Exact() || p.resident && t.hasOwnFiles() {
		return callWithin(ctx, p.Program, runs, limit)
	}
	call := t.enter()
	answers, err := callWithin(ctx, p.Program, runs, limit)
	if shared := t.leave(call); shared != nil {
		return nil, shared
	}
	return answers, err
}

// hasOwnFiles reports whether the trial, which is over, saw files used in this folder.
func (t *Turns) hasOwnFiles() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(t.users)), filepath.IsLocal)
}
