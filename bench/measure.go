//go:build linux

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/gamut-sim/gamut/bench/internal/shell"
	"github.com/gamut-sim/gamut/bench/service"
)

type bench struct {
	options
	scratch, binary, database string
}

// result is all that was measured of a row.
type result struct {
	oneCore, allCores, rest shell.Usage
	// peerProcess is the baseline's whole process, and peerWork the part that it times itself.
	peerProcess, peerWork time.Duration
	// design is what Gamut found, if it was asked for a design.
	design design
	notes  []string
}

// design is how good a design is, in Gamut's result.json or a baseline's output.
type design struct {
	LogDet *float64
	Proved bool
}

func (r *result) note(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

func (b *bench) measure(ctx context.Context, r row) (result, error) {
	var found result
	if b.lacksData(r) {
		found.note("skipped: -data has no %s", r.published)
		return found, nil
	}
	sh, err := b.prepare(ctx, r)
	defer os.RemoveAll(sh.Dir)
	switch {
	case err != nil, r.matched != "":
	case r.kernel != nil:
		found.oneCore, err = b.kernel(ctx, sh, *r.kernel)
	case r.local != "-":
		err = b.local(ctx, sh, r, &found)
	}
	if err == nil && r.peer != nil {
		err = b.baseline(ctx, sh, r, &found)
	}
	if err == nil && r.kernel == nil && r.matched == "" && !b.quick {
		found.rest, err = b.remote(ctx, sh, r)
	}
	return found, err
}

func (b *bench) lacksData(r row) bool {
	return r.published != "" && !exists(filepath.Join(b.data, r.published))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// prepare makes a folder with a row's inputs.
func (b *bench) prepare(ctx context.Context, r row) (shell.Shell, error) {
	self, err := os.Executable()
	sh := shell.New(filepath.Join(b.scratch, "row")).With("BENCH="+self, "PYTHONDONTWRITEBYTECODE=1")
	link := func(target, name string) {
		target, absErr := filepath.Abs(target)
		err = errors.Join(err, absErr, os.Symlink(target, filepath.Join(sh.Dir, name)))
	}
	err = errors.Join(err, os.Mkdir(sh.Dir, 0o700))
	link(b.binary, "gamut")
	link("bench/peers", "peers")
	if r.published != "" {
		link(filepath.Join(b.data, r.published), r.published)
	}
	if strings.HasSuffix(r.published, ".tar.gz") {
		_, _, tarErr := sh.Run(ctx, "tar xzf "+r.published)
		err = errors.Join(err, tarErr)
	}
	for _, t := range r.tables {
		err = errors.Join(err, t.write(sh.Dir))
	}
	if err == nil && r.specFrom != nil {
		r.spec, err = r.specFrom(sh.Dir)
	}
	return sh, errors.Join(err, os.WriteFile(filepath.Join(sh.Dir, "spec.yaml"), []byte(r.spec), 0o600))
}

// local times a row without the service, on one core and on all.
func (b *bench) local(ctx context.Context, sh shell.Shell, r row, found *result) (err error) {
	if r.finished {
		if _, _, err := sh.Run(ctx, "gamut run spec.yaml --out finished"); err != nil {
			return err
		}
		sh = sh.With("JOB=finished")
	}
	command := cmp.Or(r.local, "gamut run spec.yaml --out out")
	if found.oneCore, err = best(ctx, sh.OneCore(), command); err != nil {
		return err
	}
	if text, err := os.ReadFile(filepath.Join(sh.Dir, "out", "result.json")); err == nil {
		if err := json.Unmarshal(text, &found.design); err != nil {
			return err
		}
	}
	if !b.quick && !r.timed {
		found.allCores, err = best(ctx, sh, command)
	}
	return err
}

// best runs a command afresh, up to three times while it is quick, and keeps the fastest.
func best(ctx context.Context, sh shell.Shell, command string) (shell.Usage, error) {
	var fastest shell.Usage
	for try := 0; try < 3 && fastest.CPU < 200*time.Millisecond; try++ {
		if err := os.RemoveAll(filepath.Join(sh.Dir, "out")); err != nil {
			return shell.Usage{}, err
		}
		_, took, err := sh.Run(ctx, command)
		if err != nil {
			return shell.Usage{}, err
		}
		if try == 0 || took.Wall < fastest.Wall {
			fastest = took
		}
	}
	return fastest, nil
}

// remote times a row through a service of its own, so that the peak memory is
// this row's. The CPU time is that of the client, the service and PostgreSQL.
func (b *bench) remote(ctx context.Context, sh shell.Shell, r row) (shell.Usage, error) {
	server, err := service.Serve(ctx, b.binary, b.database)
	if err != nil {
		return shell.Usage{}, err
	}
	defer server.Stop()
	sh = sh.With("GAMUT_URL=" + server.URL)
	// A first job opens the service's connections.
	first := "gamut example design-grid | gamut submit - --wait >&2"
	if r.finished {
		first = "job=$(gamut submit spec.yaml) && gamut get $job --wait >&2 && echo $job"
	}
	id, _, err := sh.Run(ctx, "rm -rf out && "+first)
	if err != nil {
		return shell.Usage{}, err
	}
	_, took, err := sh.With("JOB="+strings.TrimSpace(string(id))).RunWith(ctx, server.PID, cmp.Or(r.remote, "gamut submit spec.yaml --out out"))
	return took, err
}

var benchmarkLine = regexp.MustCompile(`(?m)^Benchmark\S+\s+\d+\s+([\d.]+) ns/op(?:\s+([\d.]+) runs/s)?`)

// kernel returns the CPU time of one pass of a Go benchmark, or of one run if it
// counts runs. Its setting up is included.
func (b *bench) kernel(ctx context.Context, sh shell.Shell, k kernel) (shell.Usage, error) {
	if output, err := exec.CommandContext(ctx, "go", "test", "-c", "-o", filepath.Join(sh.Dir, "kernel.test"), "./"+k.pkg).CombinedOutput(); err != nil {
		return shell.Usage{}, fmt.Errorf("%w\n%s", err, output)
	}
	pattern := "^Benchmark" + strings.ReplaceAll(k.benchmark, "/", "$/^") + "$"
	output, took, err := sh.OneCore().Run(ctx, fmt.Sprintf("./kernel.test -test.run '^$' -test.bench '%s' -test.benchtime %dx", pattern, k.times))
	if err != nil {
		return shell.Usage{}, err
	}
	lines := benchmarkLine.FindAllStringSubmatch(string(output), -1)
	if len(lines) != 1 {
		return shell.Usage{}, fmt.Errorf("%d benchmarks of %s match %s", len(lines), k.pkg, pattern)
	}
	count := float64(k.times)
	if rate, err := strconv.ParseFloat(lines[0][2], 64); err == nil {
		nanoseconds, _ := strconv.ParseFloat(lines[0][1], 64) // the pattern admits only numbers
		count *= rate * nanoseconds / 1e9
	}
	return shell.Usage{CPU: time.Duration(float64(took.CPU) / count), Peak: took.Peak}, nil
}
