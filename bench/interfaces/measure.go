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

// row is the folder and the service of one work at one size. Its first error ends its work.
type row struct {
	shell.Shell
	server service.Server
	err    error
}

// measure gives a row a service of its own, so that the peak memory is this row's.
func (s *study) measure(ctx context.Context, w work, size int) (t times, err error) {
	var r row
	r.Shell, err = s.prepare(w, size)
	defer os.RemoveAll(r.Dir)
	if err == nil {
		r.server, err = service.Serve(ctx, s.binary, s.database)
	}
	if err != nil {
		return t, err
	}
	defer r.server.Stop()
	r.Shell = r.With("GAMUT_URL=" + r.server.URL)

	before := ""
	if w.data != "" {
		r.do(ctx, fmt.Sprintf("gamut run %[1]s.yaml --out data && cut -d, -f%[2]s data/runs.csv > %[1]s.csv", w.data, cmp.Or(w.columns, "1-")))
		before = fmt.Sprintf(`table = pd.read_csv("%s.csv")`, w.data)
	}
	first := "gamut example design-grid | gamut submit - --wait" // opens the service's connections
	if w.finished {
		r.do(ctx, "gamut run "+w.spec+" --out finished")
		first = "job=$(gamut submit " + w.spec + ") && gamut get $job --wait >&2 && echo $job"
	}
	stored := r.With("JOB=" + r.do(ctx, first))
	local := r.With("JOB=finished")

	python := cmp.Or(w.python, fmt.Sprintf("gamut.run(%q)", w.spec))
	t.command = r.time(ctx, local, false, cmp.Or(w.command, "gamut run "+w.spec+" --out out"))
	t.request = r.time(ctx, stored, true, cmp.Or(w.request, "gamut submit "+w.spec+" --out out"))
	t.python = r.timePython(ctx, local, false, before, python)
	t.pythonServed = r.timePython(ctx, stored, true, before, cmp.Or(w.pythonServed, "-"))
	return t, r.err
}

// prepare makes a folder with the program and the inputs of a size.
func (s *study) prepare(w work, size int) (shell.Shell, error) {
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
	if w.sbml != nil {
		write("cascade.xml", w.sbml(size))
	}
	return shell.New(dir).With("N="+n, "PYTHON="+python, "PYTHONPATH="+source, "PYTHONDONTWRITEBYTECODE=1"), err
}

// do runs a command that is not timed, and returns what it prints.
func (r *row) do(ctx context.Context, command string) string {
	output, _ := r.run(ctx, r.Shell, false, command)
	return output
}

func (r *row) run(ctx context.Context, sh shell.Shell, served bool, command string) (string, shell.Usage) {
	if r.err != nil {
		return "", shell.Usage{}
	}
	run := sh.Run
	if served {
		run = func(ctx context.Context, command string) ([]byte, shell.Usage, error) {
			return sh.RunWith(ctx, r.server.PID, command)
		}
	}
	output, took, err := run(ctx, command)
	r.err = errors.Join(err, os.RemoveAll(filepath.Join(r.Dir, "out")))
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

func (r *row) time(ctx context.Context, sh shell.Shell, served bool, command string) shell.Usage {
	if command == "-" {
		return shell.Usage{}
	}
	return best(func() shell.Usage {
		_, took := r.run(ctx, sh, served, "{ "+command+"; } > /dev/null")
		return took
	})
}

// timePython leaves out starting Python, its imports and the statement before.
func (r *row) timePython(ctx context.Context, sh shell.Shell, served bool, before, statement string) shell.Usage {
	if statement == "-" {
		return shell.Usage{}
	}
	output, took := r.run(ctx, sh.With("BEFORE="+before, "STATEMENT="+statement), served, `"$PYTHON" timed.py "$BEFORE" "$STATEMENT"`)
	untimed, err := time.ParseDuration(output + "s")
	r.err = cmp.Or(r.err, err)
	took.CPU -= untimed
	return took
}
