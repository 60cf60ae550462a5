package folder

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
)

func mustRefuse(t *testing.T, err error, reason string) {
	t.Helper()
	if _, ok := errors.AsType[fault.List](err); !ok || !strings.Contains(err.Error(), reason) {
		t.Fatalf("got %v; want a refusal that says %q", err, reason)
	}
}

func withRuns(runs int) *Job { return &Job{Kind: "explore", Budget: driver.Budget{Runs: runs}} }

// claim opens dir for j, which must find it as want.
func claim(t *testing.T, dir string, j *Job, want Standing) *Folder {
	t.Helper()
	f, err := Open(dir)
	testkit.Check(t, err)
	t.Cleanup(func() { f.Close() })
	got, err := f.Claim(j)
	testkit.Check(t, err)
	if got != want {
		t.Fatalf("the standing is %d, want %d", got, want)
	}
	return f
}

// result has files of the given names and a result.json, which all hold text.
func result(text string, names ...string) map[string][]byte {
	files := map[string][]byte{job.ResultFile: []byte(text)}
	for _, name := range names {
		files[name] = []byte(text)
	}
	return files
}

func finish(t *testing.T, f *Folder, files map[string][]byte) {
	t.Helper()
	testkit.Check(t, errors.Join(f.Finish(files), f.Close()))
}

// holds checks every file that the user sees, given as "name=text ...".
func holds(t *testing.T, dir, want string) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "[a-z]*"))
	testkit.Check(t, err)
	var got []string
	for _, path := range paths {
		text, err := os.ReadFile(path)
		testkit.Check(t, err)
		got = append(got, filepath.Base(path)+"="+string(text))
	}
	if strings.Join(got, " ") != want {
		t.Fatalf("the folder holds %v, want %s", got, want)
	}
}

func TestWhatCountsAsTheSameJob(t *testing.T) {
	budget := func(kind job.Kind, runs int, seconds float64) Job {
		return Job{Kind: kind, Budget: driver.Budget{Runs: runs, Seconds: seconds}}
	}
	samples := func(n string, derived ...string) Job {
		return Job{Spec: map[string]json.RawMessage{"samples": []byte(n)}, Derived: derived}
	}
	for name, c := range map[string]struct {
		held, next Job
		why        string
	}{
		"more runs":          {budget("explore", 10, 5), budget("explore", 11, 5), ""},
		"a cap taken away":   {budget("explore", 10, 5), budget("explore", 10, 0), ""},
		"a cap added":        {budget("explore", 10, 0), budget("explore", 20, 5), "no budget.seconds"},
		"one cap lowered":    {budget("explore", 10, 5), budget("explore", 9, 50), "budget.runs was 10"},
		"a design's seconds": {budget("design", 0, 5), budget("design", 0, 0), "budget.seconds was 5"},
		"a derived default":  {samples("20", "samples"), samples("40", "samples"), ""},
		"a chosen value":     {samples("20", "samples"), samples("40"), "differs in samples"},
		"a field taken away": {samples("20"), Job{}, "differs in samples"},
		"split arguments":    {Job{Command: []string{"a b"}}, Job{Command: []string{"a", "b"}}, "another command"},
	} {
		if got := c.next.differs(&c.held); (got == "") != (c.why == "") || !strings.Contains(got, c.why) {
			t.Errorf("%s: got %q, want %q", name, got, c.why)
		}
	}
}

func TestALargerBudgetReplacesTheResultOnlyWhenDone(t *testing.T) {
	dir := t.TempDir()
	f := claim(t, dir, withRuns(10), Fresh)
	testkit.Check(t, f.Save(t.Context(), []byte("of the first")))
	testkit.Check(t, f.Finish(result("old", "a")))
	testkit.Check(t, errors.Join(f.add(map[string][]byte{"picture": []byte("old")}), f.Close()))

	f = claim(t, dir, withRuns(20), Extended)
	if f.HasWork() {
		t.Fatal("the finished job's checkpoint is still there")
	}
	testkit.Check(t, errors.Join(f.Save(t.Context(), []byte("of the second")), f.Release(), f.Close()))
	holds(t, dir, "a=old picture=old result.json=old")
	testkit.Check(t, claim(t, dir, withRuns(10), Finished).Close())

	f = claim(t, dir, withRuns(20), Extended)
	if checkpoint, err := f.Load(t.Context()); string(checkpoint) != "of the second" {
		t.Fatalf("the checkpoint is %q (%v)", checkpoint, err)
	}
	finish(t, f, result("new", "b"))
	holds(t, dir, "b=new result.json=new")
}

// blocked leaves a folder whose second result is ready, but not yet in place.
func blocked(t *testing.T) (dir string) {
	dir = t.TempDir()
	finish(t, claim(t, dir, withRuns(10), Fresh), result("old", "a", "z"))
	f := claim(t, dir, withRuns(20), Extended)
	testkit.Check(t, os.WriteFile(filepath.Join(dir, "b"), []byte("mine"), 0o666))
	mustRefuse(t, f.Finish(result("new", "a", "b")), "the result is kept")
	testkit.Check(t, f.Close())
	_, err := Open(dir)
	mustRefuse(t, err, "would overwrite")
	holds(t, dir, "a=old b=mine result.json=old z=old")
	testkit.Check(t, os.Remove(filepath.Join(dir, "b")))
	return dir
}

func TestPublishingGoesOnFromAKillAtAnyStep(t *testing.T) {
	steps := []string{"-result.json", "-z", "-a", "+a", "+b", "+result.json"}
	for done := range len(steps) + 1 {
		dir := blocked(t)
		for _, step := range steps[:done] {
			if name := step[1:]; step[0] == '-' {
				testkit.Check(t, os.Remove(filepath.Join(dir, name)))
			} else {
				testkit.Check(t, os.Rename(filepath.Join(dir, privateDir, readyDir, "files", name), filepath.Join(dir, name)))
			}
		}
		claim(t, dir, withRuns(20), Finished)
		holds(t, dir, "a=new b=new result.json=new")
	}
}

func TestAClearedFolderTakesAnyJob(t *testing.T) {
	dir := t.TempDir()
	finish(t, claim(t, dir, withRuns(10), Fresh), result("old", job.RunsFile))
	mustRefuse(t, Vacant(dir), "holds a finished job")
	testkit.Check(t, os.Remove(filepath.Join(dir, job.ResultFile)))
	f, err := Open(dir)
	testkit.Check(t, err)
	mustRefuse(t, f.Admits(withRuns(5)), "would overwrite")
	testkit.Check(t, errors.Join(f.Close(), os.Remove(filepath.Join(dir, job.RunsFile))))
	claim(t, dir, withRuns(5), Fresh)
}

func TestNamesStayInsideTheFolder(t *testing.T) {
	f := claim(t, t.TempDir(), withRuns(1), Fresh)
	for _, name := range []string{"../a", "a/b", "", ".gamut", filepath.Join(t.TempDir(), "a")} {
		mustRefuse(t, f.Finish(result("", name)), "cannot be the name")
	}
}

func TestALaterFormatIsLeftAlone(t *testing.T) {
	dir := t.TempDir()
	testkit.Check(t, claim(t, dir, withRuns(1), Fresh).Close())
	testkit.Check(t, os.WriteFile(filepath.Join(dir, privateDir, recordFile), []byte(`{"version": 3}`), 0o666))
	if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), "format 2") {
		t.Fatalf("got %v", err)
	}
}
