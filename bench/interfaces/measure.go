//go:build linux

package main

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gamut-sim/gamut/bench/internal/shell"
	"github.com/gamut-sim/gamut/bench/service"
)

//go:embed inputs/*.yaml inputs/*.py
var inputs embed.FS

// times is what each interface took.
type times struct{ command, request, python, pythonServed shell.Usage }

// sitting is a row's folder and service. Its first error ends its work.
type sitting struct {
	shell.Shell
	server service.Server
	err    error
}

// measure gives a row a service of its own, so that the peak memory is this row's.
func (s *study) measure(ctx context.Context, w work, size int) (t times, err error) {
	var row sitting
	row.Shell, err = s.prepare(size)
	defer os.RemoveAll(row.Dir)
	if err == nil {
		row.server, err = service.Serve(ctx, s.binary, s.database)
	}
	if err != nil {
		return t, err
	}
	defer row.server.Stop()
	row.Shell = row.With("GAMUT_URL=" + row.server.URL)

	before := ""
	if w.data != "" {
		row.do(ctx, fmt.Sprintf("gamut run %[1]s.yaml --out data && cut -d, -f%[2]s data/runs.csv > %[1]s.csv", w.data, cmp.Or(w.columns, "1-")))
		before = fmt.Sprintf(`table = pd.read_csv("%s.csv")`, w.data)
	}
	first := "gamut example design-grid | gamut submit - --wait" // opens the service's connections
	if w.finished {
		row.do(ctx, "gamut run "+w.spec+" --out finished")
		first = "job=$(gamut submit " + w.spec + ") && gamut get $job --wait >&2 && echo $job"
	}
	stored := row.With("JOB=" + row.do(ctx, first))
	local := row.With("JOB=finished")

	python := cmp.Or(w.python, fmt.Sprintf("gamut.run(%q)", w.spec))
	t.command = row.time(ctx, local, false, cmp.Or(w.command, "gamut run "+w.spec+" --out out"))
	t.request = row.time(ctx, stored, true, cmp.Or(w.request, "gamut submit "+w.spec+" --out out"))
	t.python = row.timePython(ctx, local, false, before, python)
	t.pythonServed = row.timePython(ctx, stored, true, before, cmp.Or(w.pythonServed, "-"))
	return t, row.err
}

// prepare makes a folder with the program and the inputs of a size.
func (s *study) prepare(size int) (shell.Shell, error) {
	python, err1 := filepath.Abs(s.python)
	binary, err2 := filepath.Abs(s.binary)
	source, err3 := filepath.Abs("clients/python/src")
	dir, n := filepath.Join(s.scratch, "row"), strconv.Itoa(size)
	files, err4 := inputs.ReadDir("inputs")
	err := errors.Join(err1, err2, err3, err4, os.Mkdir(dir, 0o700), os.Symlink(binary, filepath.Join(dir, "gamut")))
	write := func(name, text string) {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	for _, file := range files {
		text, _ := inputs.ReadFile("inputs/" + file.Name()) // it was just listed
		write(file.Name(), strings.ReplaceAll(string(text), "$N", n))
	}
	write("cascade.xml", cascade(min(size, 2000)))
	return shell.New(dir).With("N="+n, "PYTHON="+python, "PYTHONPATH="+source, "PYTHONDONTWRITEBYTECODE=1"), err
}

// do runs a command that is not timed, and returns what it prints.
func (s *sitting) do(ctx context.Context, command string) string {
	output, _ := s.run(ctx, s.Shell, false, command)
	return output
}

func (s *sitting) run(ctx context.Context, sh shell.Shell, served bool, command string) (string, shell.Usage) {
	if s.err != nil {
		return "", shell.Usage{}
	}
	run := sh.Run
	if served {
		run = func(ctx context.Context, command string) ([]byte, shell.Usage, error) {
			return sh.RunWith(ctx, s.server.PID, command)
		}
	}
	output, took, err := run(ctx, command)
	s.err = errors.Join(err, os.RemoveAll(filepath.Join(s.Dir, "out")))
	return strings.TrimSpace(string(output)), took
}

// quick is the CPU time below which the best of three tries is kept.
const quick = 300 * time.Millisecond

func best(try func() shell.Usage) shell.Usage {
	least := try()
	for i := 1; i < 3 && least.CPU < quick; i++ {
		if took := try(); took.CPU < least.CPU {
			least = took
		}
	}
	return least
}

func (s *sitting) time(ctx context.Context, sh shell.Shell, served bool, command string) shell.Usage {
	if command == "-" {
		return shell.Usage{}
	}
	return best(func() shell.Usage {
		_, took := s.run(ctx, sh, served, "{ "+command+"; } > /dev/null")
		return took
	})
}

// timePython leaves out starting Python, its imports and the statement before.
func (s *sitting) timePython(ctx context.Context, sh shell.Shell, served bool, before, statement string) shell.Usage {
	if statement == "-" {
		return shell.Usage{}
	}
	output, took := s.run(ctx, sh.With("BEFORE="+before, "STATEMENT="+statement), served, `"$PYTHON" timed.py "$BEFORE" "$STATEMENT"`)
	untimed, err := time.ParseDuration(output + "s")
	s.err = cmp.Or(s.err, err)
	took.CPU -= untimed
	return took
}
