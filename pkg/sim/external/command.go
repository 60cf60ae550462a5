package external

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/gamut-sim/gamut/pkg/fault"
)

// Program makes calls to the user's model, one at a time.
type Program interface {
	// Call makes one run, or several if the program is for the batch form. A
	// [*Failure] fails those runs alone. Any other error, while ctx lasts, means
	// that the model was not reached, and stops the job.
	Call(ctx context.Context, runs ...Run) ([]Answer, error)
	// Close ends whatever is still running.
	Close()
}

// Failure is a call that gave no usable answer.
type Failure struct {
	Reason string
	// Log is the end of what the program wrote meanwhile.
	Log string
	// Crash marks a failure that another try might not meet.
	Crash bool
}

func (f *Failure) Error() string { return f.Reason }

var (
	braced     = regexp.MustCompile(`\{[^{}]+\}`)
	identifier = regexp.MustCompile(`^[\pL_][\pL\pM\pN_]*$`)
)

// Command returns a maker of programs that run args with no shell. If an
// argument holds a placeholder, such as {x} or {seed}, the command is started
// for each run. Otherwise it stays running, and answers line by line. What it
// prints besides answers is copied to log.
func Command(p *Protocol, args []string, log io.Writer) (func() Program, error) {
	perRun, err := p.checkCommand(args)
	if err != nil {
		return nil, err
	} else if perRun {
		return func() Program { return &oneShot{p, args, log} }, nil
	}
	return func() Program { return &resident{form: form{p, Plain}, args: args, log: log} }, nil
}

// BatchCommand is [Command] for a program that stays running, and is sent
// several runs on a line.
func BatchCommand(p *Protocol, args []string, log io.Writer) (func() Program, error) {
	perRun, err := p.checkCommand(args)
	if err != nil {
		return nil, err
	} else if perRun {
		return nil, errors.New("a command with placeholders makes one run, and cannot take a batch")
	}
	return func() Program { return &resident{form: form{p, Batch}, args: args, log: log} }, nil
}

// checkCommand reports whether a command has placeholders.
func (p *Protocol) checkCommand(args []string) (perRun bool, err error) {
	if _, err := exec.LookPath(args[0]); err != nil {
		cause, _ := errors.AsType[*exec.Error](err)
		return false, fmt.Errorf("the command %q cannot be run: %w", args[0], cause.Err)
	}
	known := append(slices.Clone(p.parameters), "seed")
	for _, arg := range args[1:] {
		for _, placeholder := range braced.FindAllString(arg, -1) {
			name := placeholder[1 : len(placeholder)-1]
			if slices.Contains(known, name) {
				perRun = true
			} else if identifier.MatchString(name) {
				return false, fmt.Errorf("the command has the placeholder %s, which is neither a parameter nor {seed}%s", placeholder, fault.Suggest(name, known))
			}
		}
	}
	return perRun, nil
}

// oneShot is a command that is started once for each run.
type oneShot struct {
	protocol *Protocol
	args     []string
	log      io.Writer
}

// fill replaces placeholders in one pass, so that braces in a label stay text.
func (o *oneShot) fill(run Run) []string {
	args := slices.Clone(o.args)
	for j := 1; j < len(args); j++ {
		args[j] = braced.ReplaceAllStringFunc(args[j], func(placeholder string) string {
			name := placeholder[1 : len(placeholder)-1]
			if i := slices.Index(o.protocol.parameters, name); i >= 0 {
				return o.protocol.space.Format(i, run.Point[i])
			} else if name == "seed" {
				return strconv.Itoa(int(run.Seed))
			}
			return placeholder
		})
	}
	return args
}

func (o *oneShot) Call(ctx context.Context, runs ...Run) ([]Answer, error) {
	p, printed, err := o.execute(ctx, runs[0], "", nil)
	if err != nil {
		return nil, err
	}
	reply, err := o.protocol.readPrinted(printed)
	return o.answer(p, runs[0].ID, reply, err)
}

// execute runs the command to its end in dir, and returns what it printed.
func (o *oneShot) execute(ctx context.Context, run Run, dir string, input []byte) (*process, []byte, error) {
	p, err := start(o.fill(run), dir, o.log)
	if err != nil {
		return nil, nil, err
	}
	defer context.AfterFunc(ctx, p.kill)()
	var feeding sync.WaitGroup
	defer feeding.Wait()
	feeding.Go(func() {
		_, _ = p.input.Write(input) // a program need not read it all
		p.input.Close()
	})
	printed := tail{limit: longestAnswer}
	_, _ = io.Copy(io.MultiWriter(&printed, o.log), p.output) // it ends with the program
	<-p.ended
	p.stop(0)
	return p, printed.take(), nil
}

// answer judges a process that has ended. unread says why it has no reply.
func (o *oneShot) answer(p *process, id int, reply object, unread error) ([]Answer, error) {
	if p.exit != nil {
		if reason := o.protocol.errorOf(reply); reason != "" {
			return []Answer{failed(id, reason)}, nil
		}
		return nil, p.crash()
	}
	if unread != nil {
		return nil, p.failure(unread.Error())
	}
	answer, err := o.protocol.read(id, reply)
	if err != nil {
		return nil, p.failure(err.Error())
	}
	return []Answer{answer}, nil
}

func (*oneShot) Close() {}
