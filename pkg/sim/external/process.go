package external

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

const (
	// longestAnswer bounds what is kept of a program's output, and errorsKept
	// of its error output. Anything before that is a log.
	longestAnswer = 16 << 20
	errorsKept    = 4 << 10
	// drainTime is how long to read on after a program has ended, in case
	// something that left its group holds the pipes open.
	drainTime = 2 * time.Second
)

// process is a running program, together with all that it starts.
type process struct {
	input  *os.File
	output *os.File
	errors tail
	kill   func()
	// ended is closed once the whole group has ended, and exit is set.
	ended chan struct{}
	exit  error
}

// start runs a program with no shell, in dir unless that is empty. Its error
// output is also copied to log.
func start(args []string, dir string, log io.Writer) (_ *process, err error) {
	var ours, theirs [3]*os.File
	defer func() {
		for i := range theirs {
			theirs[i].Close()
			if err != nil {
				ours[i].Close()
			}
		}
	}()
	var errs [3]error
	theirs[0], ours[0], errs[0] = os.Pipe()
	ours[1], theirs[1], errs[1] = os.Pipe()
	ours[2], theirs[2], errs[2] = os.Pipe()
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, theirs[0], theirs[1], theirs[2]
	// Python would otherwise keep its answers in a buffer, and on Windows misread names.
	cmd.Env = append([]string{"PYTHONUNBUFFERED=1", "PYTHONIOENCODING=utf-8"}, cmd.Environ()...)
	kill, err := startGroup(cmd)
	if err != nil {
		return nil, fmt.Errorf("the command cannot be started: %w", err)
	}
	p := &process{input: ours[0], output: ours[1], errors: tail{limit: errorsKept}, kill: sync.OnceFunc(kill), ended: make(chan struct{})}
	go p.watch(cmd, ours[2], log)
	return p, nil
}

// watch ends the group when its leader ends.
func (p *process) watch(cmd *exec.Cmd, errorOutput *os.File, log io.Writer) {
	defer close(p.ended)
	defer errorOutput.Close()
	var copying sync.WaitGroup
	copying.Go(func() { _, _ = io.Copy(io.MultiWriter(&p.errors, log), errorOutput) })
	p.exit = cmd.Wait()
	p.kill()
	// Windows has no deadlines on pipes, but there nothing can leave the group.
	deadline := time.Now().Add(drainTime)
	_, _, _ = p.input.SetWriteDeadline(deadline), p.output.SetReadDeadline(deadline), errorOutput.SetReadDeadline(deadline)
	copying.Wait()
}

// stop ends the group, after giving the program some time to end by itself.
func (p *process) stop(grace time.Duration) {
	p.input.Close()
	defer time.AfterFunc(grace, p.kill).Stop()
	<-p.ended
	p.output.Close()
}

// failure describes a call that went wrong, once the process has been stopped.
func (p *process) failure(reason string) *Failure {
	return &Failure{Reason: reason, Log: string(p.errors.take())}
}

// crash describes a program that ended, in the words that it ended with.
func (p *process) crash() *Failure {
	f := p.failure("the program ended without answering")
	if p.exit != nil {
		f.Reason = p.exit.Error()
	}
	if last := lastLine([]byte(f.Log)); len(last) > 0 {
		f.Reason += ": " + string(last)
	}
	f.Crash = true
	return f
}

// tail is a writer that keeps only the end of what it is given.
type tail struct {
	limit int
	mu    sync.Mutex
	data  []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.data = append(t.data, p...); len(t.data) > 2*t.limit {
		t.data = append(t.data[:0], t.data[len(t.data)-t.limit:]...)
	}
	return len(p), nil
}

// take returns what was kept, and forgets it.
func (t *tail) take() []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	kept := t.data[max(len(t.data)-t.limit, 0):]
	t.data = nil
	return kept
}
