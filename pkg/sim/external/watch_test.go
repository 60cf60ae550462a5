//go:build unix

package external

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o777); err != nil {
		t.Fatal(err)
	}
}

func TestEveryFileThatACommandNamesIsWatched(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("PATH", testkit.Must(filepath.Abs("bin")))
	t.Setenv("MODELS", "sub")
	for _, path := range []string{"model.py", "x.json", "my model.py", "sub/inner.R", "mesh-fine.txt", "unnamed.txt", "bin/solver"} {
		write(t, path, "")
	}
	p := protocolOf(t, []space.Parameter{{Name: "grid", Choices: []string{"fine", "coarse"}}}, sim.Output{Name: "y"})
	solver := testkit.Must(filepath.Abs("bin/solver"))
	for _, c := range [][2][]string{
		{{"./model.py", "{grid}"}, {"model.py"}},
		{{"solver", "--config=x.json", "mesh-{grid}.txt"}, {solver, "mesh-fine.txt", "x.json"}},
		{{"run", "--script=my model.py", "-cx.json"}, {"model.py", "my model.py", "x.json"}},
		{{"run", "@x.json", "model.py:main"}, {"model.py", "x.json"}},
		{{"sh", "-c", "python 'my model.py' <x.json|solver"}, {solver, "model.py", "my model.py", "x.json"}},
		{{"sh", "-c", "cd sub && Rscript inner.R"}, {"sub/inner.R"}},
		{{"sh", "-c", `Rscript -e 'source("$MODELS/inner.R")'`}, {"sub/inner.R"}},
	} {
		if got := slices.Sorted(maps.Keys(NewWatch(p, c[0], nil).files)); !slices.Equal(got, c[1]) {
			t.Errorf("%q names %q, want %q", c[0], got, c[1])
		}
	}
}

func TestAWatchTellsEditsFromWhatTheCommandWrites(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "model.sh", "echo $1 >> $2; echo $1 > $3; [ -s $4 ] || echo made > $4; cat $5")
	for _, path := range []string{"old.log", "once.txt"} {
		write(t, path, "")
	}
	write(t, "y.txt", "1")
	p := protocolOf(t, []space.Parameter{within("x")}, sim.Output{Name: "y"})
	args := []string{"sh", "model.sh", "{x}", "old.log", "new.log", "once.txt", "y.txt"}
	w, saved := NewWatch(p, args, nil), Files{}
	if err := w.Begin(func(files Files) error { saved = files; return nil }); err != nil {
		t.Fatal(err)
	}
	program := w.Guard(testkit.Must(Command(p, args, io.Discard)))()
	expect := func(what string, err error, want string) {
		t.Helper()
		if fmt.Sprint(err) != want {
			t.Errorf("%s: got %v, want %s", what, err, want)
		}
	}
	call := func() error {
		time.Sleep(checkInterval)
		_, err := program.Call(t.Context(), Run{Point: []float64{0.5}})
		return err
	}
	for range 3 {
		write(t, "model.sh", string(testkit.Must(os.ReadFile("model.sh"))))
		expect("a file saved unchanged", call(), "<nil>")
	}
	write(t, "y.txt", "22")
	const changed = "y.txt changed after the job's first run"
	expect("an edit between runs", call(), changed)
	expect("the end", w.End(), "<nil>")

	write(t, "old.log", "another job's")
	expect("a resume", NewWatch(p, args, nil).Resume(saved, time.Time{}), changed)
	expect("a change that is let pass", NewWatch(p, args, []string{"./y.txt"}).Resume(saved, time.Time{}), "<nil>")
	write(t, "y.txt", "1")
	expect("an edit undone", NewWatch(p, args, nil).Resume(saved, time.Time{}), "<nil>")

	later := time.Now().Add(time.Hour)
	expect("no record", NewWatch(p, args, nil).Resume(nil, later), "<nil>")
	_ = os.Chtimes("old.log", later, later.Add(time.Second)) // by the call that was interrupted
	_ = os.Chtimes("y.txt", later, later.Add(time.Hour))
	expect("no record, and a newer file", NewWatch(p, args, nil).Resume(nil, later), changed)
}
