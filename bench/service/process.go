package service

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Build compiles gamut into dir, which must exist, and returns the program's path.
// The working folder must lie within the module.
func Build(ctx context.Context, dir string) (string, error) {
	output, err := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-o", dir, "github.com/gamut-sim/gamut/cmd/gamut").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("building gamut: %w\n%s", err, output)
	}
	return filepath.Join(dir, "gamut"), nil
}

// process is a running gamut serve or gamut worker.
type process struct {
	*os.Process
	// url is that of the API, if it serves one.
	url    string
	exited chan struct{}
}

// entry is a line of a process's log.
type entry struct {
	Level, Msg, URL, Job, Error string
	line                        string
}

// start runs gamut on the given database, or on its private one if that is
// empty, and returns once it has logged the message ready. Every line of its
// log goes to see.
func start(ctx context.Context, binary, database, ready string, see func(entry), args ...string) (*process, error) {
	return startWith(ctx, nil, binary, database, ready, see, args...)
}

// startWith is start with more variables.
func startWith(ctx context.Context, variables []string, binary, database, ready string, see func(entry), args ...string) (*process, error) {
	cmd := exec.CommandContext(ctx, binary, args...)
	ours := func(variable string) bool { return strings.HasPrefix(variable, "GAMUT_") }
	cmd.Env = slices.Concat(slices.DeleteFunc(os.Environ(), ours), variables, []string{"DATABASE_URL=" + database})
	log, err := cmd.StderrPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{Process: cmd.Process, exited: make(chan struct{})}
	started := make(chan string, 1)
	var last entry
	go func() {
		defer close(p.exited)
		readLog(log, func(e entry) {
			if last = e; e.Msg == ready && len(started) == 0 {
				started <- e.URL
			}
			see(e)
		})
		_ = cmd.Wait() // it may well have been killed
	}()
	select {
	case p.url = <-started:
		return p, nil
	case <-p.exited:
		return nil, errors.Join(fmt.Errorf("gamut %s ended: %s %s", args[0], last.Msg, last.Error), ctx.Err())
	}
}

func readLog(log io.Reader, see func(entry)) {
	lines := bufio.NewScanner(log)
	lines.Buffer(nil, 1<<20)
	for lines.Scan() {
		var e entry
		if json.Unmarshal(lines.Bytes(), &e) != nil {
			e = entry{Level: "ERROR", Msg: lines.Text()}
		}
		e.line = lines.Text()
		see(e)
	}
}

// stop asks the process to end, and kills it if it does not.
func (p *process) stop() {
	if p.Signal(syscall.SIGTERM) == nil {
		select {
		case <-p.exited:
		case <-time.After(30 * time.Second):
		}
	}
	p.kill()
}

func (p *process) kill() {
	_ = p.Kill() // it may have ended already
	<-p.exited
}
