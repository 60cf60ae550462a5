package external

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/gamut-sim/gamut/pkg/sim/external/runfiles"
)

// FailureFile is left in the folder of a failed run, with the reason and what the program printed.
const FailureFile = "gamut-failure.txt"

// Folders gives each run of a command a new folder to work in.
type Folders struct {
	// Dir holds the folders, which are named like run-7-1234.
	Dir    string
	Layout *runfiles.Layout
	// KeepAll keeps every folder, and not only those of runs that fail.
	KeepAll bool

	failed atomic.Int64
}

// Failed returns how many folders have been kept because their runs failed.
func (f *Folders) Failed() int { return int(f.failed.Load()) }

// Command is [Command] for a program that is started in each run's folder. The
// program and any source code among args are found from the current one.
func (f *Folders) Command(p *Protocol, args []string, log io.Writer) (func() Program, error) {
	_, err := p.checkCommand(args)
	if err != nil {
		return nil, err
	}
	args = slices.Clone(args)
	args[0], _ = exec.LookPath(args[0]) // it has just been found
	for i, arg := range args {
		if i == 0 || sourceFile.MatchString(arg) && statFile(arg) != nil && !f.Layout.Provides(arg) {
			if args[i], err = filepath.Abs(arg); err != nil {
				return nil, err
			}
		}
	}
	return func() Program { return &inFolder{oneShot: oneShot{p, args, log}, folders: f} }, nil
}

// inFolder is a command that is started in a folder of its own for each run.
type inFolder struct {
	oneShot
	folders *Folders
	// kept is the folder of the last call, if that failed, and keptRun its run.
	kept    string
	keptRun int
}

func (c *inFolder) Call(ctx context.Context, runs ...Run) ([]Answer, error) {
	run, layout := runs[0], c.folders.Layout
	if c.kept != "" && c.keptRun == run.ID && os.RemoveAll(c.kept) == nil {
		c.folders.failed.Add(-1) // this second try takes its place
	}
	c.kept = ""
	if err := os.MkdirAll(c.folders.Dir, 0o777); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(c.folders.Dir, fmt.Sprintf("run-%d-", run.ID))
	if err != nil {
		return nil, err
	}
	input, err := layout.Write(dir, run.Point, run.Seed)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("the files of run %d cannot be written: %w", run.ID, err), os.RemoveAll(dir))
	}
	p, printed, err := c.execute(ctx, run, dir, input)
	if err != nil || ctx.Err() != nil && !errors.Is(context.Cause(ctx), errTimedOut) && p.exit != nil {
		return nil, errors.Join(err, ctx.Err(), os.RemoveAll(dir))
	}
	reply, err := c.reply(dir, printed)
	answers, err := c.answer(p, run.ID, reply, err)
	failure, isFailure := errors.AsType[*Failure](err)
	switch {
	case isFailure && ctx.Err() != nil:
		failure.Reason = errTimedOut.Error()
	case isFailure:
	case !answers[0].succeeded():
		failure = p.failure(answers[0].Error)
	case c.folders.KeepAll:
		return answers, nil
	default:
		_ = os.RemoveAll(dir) // a folder that stays is no reason to lose the run
		return answers, nil
	}
	c.kept, c.keptRun = dir, run.ID
	c.folders.failed.Add(1)
	note := fmt.Appendf(nil, "%s\n\nThe run:\n%s\n\nStandard output:\n%s\nThe end of standard error:\n%s",
		failure.Reason, c.protocol.AppendRun(nil, run), printed, failure.Log)
	if unwritten := os.WriteFile(filepath.Join(dir, FailureFile), note, 0o666); unwritten != nil {
		return nil, unwritten
	}
	return answers, err
}

func (c *inFolder) reply(dir string, printed []byte) (object, error) {
	if !c.folders.Layout.HasOutputs() {
		return c.protocol.readPrinted(printed)
	}
	outputs, err := c.folders.Layout.Read(dir, printed)
	return object{"outputs": outputs}, err
}
