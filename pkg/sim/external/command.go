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

	"github.com/gamut-sim/gamut/pkg/fault"
)

// Program makes calls to the user's model, one at a time.
type Program interface {
	// Call makes a run. A [*Failure] fails that run alone. Any other error,
	// while ctx lasts, means that the model was not reached, and stops the job.
	Call(ctx context.Context, run Run) (Answer, error)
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
	if _, err := exec.LookPath(args[0]); err != nil {
		cause, _ := errors.AsType[*exec.Error](err)
		return nil, fmt.Errorf("the command %q cannot be run: %w", args[0], cause.Err)
	}
	known := append(slices.Clone(p.parameters), "seed")
	perRun := false
	for _, arg := range args[1:] {
		for _, placeholder := range braced.FindAllString(arg, -1) {
			name := placeholder[1 : len(placeholder)-1]
			if slices.Contains(known, name) {
				perRun = true
			} else if identifier.MatchString(name) {
				return nil, fmt.Errorf("the command has the placeholder %s, which is neither a parameter nor {seed}%s", placeholder, fault.Suggest(name, known))
			}
		}
	}
	if perRun {
		return func() Program { return &oneShot{p, args, log} }, nil
	}
	return func() Program { return &resident{protocol: p, args: args, log: log} }, nil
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

func (o *oneShot) Call(ctx context.Context, run Run) (Answer, error) {
	p, err := start(o.fill(run), o.log)
	if err != nil {
		return Answer{}, err
	}
	defer context.AfterFunc(ctx, p.kill)()
	p.input.Close()
	printed := tail{limit: longestAnswer}
	_, _ = io.Copy(io.MultiWriter(&printed, o.log), p.output) // it ends with the program
	<-p.ended
	p.stop(0)

	reply, err := o.protocol.readPrinted(printed.take())
	if p.exit != nil {
		crash := p.crash()
		if reason := o.protocol.errorOf(reply); reason != "" {
			return failed(run.ID, reason), nil
		}
		return Answer{}, crash
	}
	var answer Answer
	if err == nil {
		answer, err = o.protocol.read(run.ID, reply)
	}
	if err != nil {
		return Answer{}, p.failure(err.Error())
	}
	return answer, nil
}

func (*oneShot) Close() {}
