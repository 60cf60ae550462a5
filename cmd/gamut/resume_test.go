//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// localRun is gamut run of one exploration, in a folder of its own.
type localRun struct {
	*testing.T
	dir string
}

func newLocalRun(t *testing.T, runs string) localRun {
	r := localRun{t, t.TempDir()}
	r.setBudget(runs)
	return r
}

func (r localRun) setBudget(runs string) {
	spec := "{kind: explore, model: {builtin: sir}, samples: 1000, budget: {runs: " + runs + "}}"
	if err := os.WriteFile(filepath.Join(r.dir, "spec.yaml"), []byte(spec), 0o666); err != nil {
		r.Fatal(err)
	}
}

func (r localRun) command() *exec.Cmd {
	cmd := exec.CommandContext(r.Context(), "gamut", "run", "spec.yaml", "--out", "out")
	cmd.Dir, cmd.Stderr = r.dir, new(bytes.Buffer)
	cmd.Env = append(os.Environ(), "GOMAXPROCS=1") // so that a small job lasts until its first checkpoint
	return cmd
}

// expect checks how a command ended, and that it said something on the way.
func (r localRun) expect(cmd *exec.Cmd, err error, code int, message string) {
	r.Helper()
	said := cmd.Stderr.(*bytes.Buffer).String()
	if cmd.ProcessState.ExitCode() != code || !strings.Contains(said, message) {
		r.Fatalf("got %v and %q; want exit code %d and %q", err, said, code, message)
	}
}

func (r localRun) run(code int, message string) {
	r.Helper()
	cmd := r.command()
	r.expect(cmd, cmd.Run(), code, message)
}

// startUntilSaved returns a process that is frozen, with a checkpoint saved.
// Checkpoints go by the clock, so holding it still for most of the time brings
// one on early in a short job, however fast the machine.
func (r localRun) startUntilSaved() *exec.Cmd {
	cmd := r.command()
	if err := cmd.Start(); err != nil {
		r.Fatal(err)
	}
	for range 200 {
		time.Sleep(10 * time.Millisecond)
		r.signal(cmd, syscall.SIGSTOP)
		if r.read(".gamut/work/checkpoint") != nil {
			return cmd
		}
		time.Sleep(300 * time.Millisecond)
		r.signal(cmd, syscall.SIGCONT)
	}
	r.Fatal("no checkpoint was saved")
	return nil
}

func (r localRun) signal(cmd *exec.Cmd, signal syscall.Signal) {
	if err := cmd.Process.Signal(signal); err != nil {
		r.Fatal(err)
	}
}

func (r localRun) read(name string) []byte {
	data, err := os.ReadFile(filepath.Join(r.dir, "out", name))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		r.Fatal(err)
	}
	return data
}

func TestResumeAfterKillGivesTheSameFiles(t *testing.T) {
	t.Parallel()
	unbroken, killed := newLocalRun(t, "6000"), newLocalRun(t, "6000")
	unbroken.run(0, "")

	cmd := killed.startUntilSaved()
	killed.run(exitRefused, "another gamut is at work")
	killed.signal(cmd, syscall.SIGKILL)
	killed.expect(cmd, cmd.Wait(), -1, "")
	killed.setBudget("5000")
	killed.run(exitRefused, "holds an unfinished job whose budget.runs was 6000")
	killed.setBudget("6000")
	killed.run(0, "Resuming")

	for _, name := range []string{"result.json", "spec.json", "runs.csv", "samples.csv", "uniform.csv", "proposal.json", "report.html"} {
		if want := unbroken.read(name); want == nil || !bytes.Equal(killed.read(name), want) {
			t.Errorf("%s differs from that of an unbroken job", name)
		}
	}
}

func TestInterruptedExtensionKeepsTheOldResult(t *testing.T) {
	t.Parallel()
	r := newLocalRun(t, "500")
	r.run(0, "")
	old := r.read("result.json")

	r.setBudget("6000")
	cmd := r.startUntilSaved()
	r.signal(cmd, syscall.SIGINT)
	r.signal(cmd, syscall.SIGCONT)
	r.expect(cmd, cmd.Wait(), exitInterrupted, "the same command goes on")
	if !bytes.Equal(r.read("result.json"), old) {
		t.Error("the old result is gone before there is a new one")
	}

	r.setBudget("7000")
	r.run(0, "Continuing")
	var result struct{ Runs int }
	if err := json.Unmarshal(r.read("result.json"), &result); err != nil || result.Runs != 7000 {
		t.Errorf("got %d runs (%v); want the whole budget of 7000", result.Runs, err)
	}
}
