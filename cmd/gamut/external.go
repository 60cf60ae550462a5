package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/gamut-sim/gamut/internal/folder"
	"github.com/gamut-sim/gamut/internal/terminal"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/sim/external"
	"github.com/gamut-sim/gamut/pkg/sim/external/runfiles"
	"github.com/gamut-sim/gamut/pkg/space"
)

const externalHelp = "An external model is answered by COMMAND, which runs with no shell. If an argument holds\n" +
	"{NAME} of a parameter or {seed}, it is started for each run and prints the outputs. Otherwise it\n" +
	"stays running, and answers each line of JSON with one:\n\n" +
	`  {"id": 7, "seed": 123, "parameters": {"a": 0.25}}` + "\n" +
	`  {"id": 7, "outputs": {"y": 1.5}}` + "\n\n" +
	"For a program that reads an input file and writes an output file, give --files."

// simulator is the user's own model, as gamut run and gamut drive are told of it.
type simulator struct {
	command    []string
	bridge     external.UMBridge
	config     string
	options    external.Options
	showOutput bool
	ignored    []string
	// stdio names a model in the process that started this one.
	stdio  string
	packed bool
	// layout is the path of the file that describes a run's files.
	layout  string
	folders external.Folders
	turns   external.Turns

	// protocol and pool are set once it is connected.
	protocol *external.Protocol
	pool     *external.Pool
	// watch is set for a command.
	watch *external.Watch
	// say prints a message.
	say func(format string, args ...any)
}

// register adds the flags, and takes what follows -- as the command.
func (s *simulator) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntVarP(&s.options.Parallel, "parallel", "j", 1, "how many `runs` of an external model to make at once")
	flags.DurationVar(&s.options.Timeout, "timeout", time.Hour, "the longest that one of its runs may take; 0 for no limit")
	flags.IntVar(&s.options.GiveUpAfter, "give-up-after", 10, "stop if this many of its first `runs` all fail; 0 never stops")
	flags.BoolVar(&s.showOutput, "show-output", false, "show what COMMAND prints as it runs")
	flags.StringArrayVar(&s.ignored, "ignore-changes", nil, "go on although this `file`, which COMMAND names, has changed")
	flags.StringArrayVar(&s.turns.Harmless, "share", nil, "let runs side by side use this `file`, or those like a pattern; '*' for any")
	flags.StringVar(&s.layout, "files", "", "run COMMAND in a folder for each run, with the templates and outputs in this YAML `file`")
	flags.BoolVar(&s.folders.KeepAll, "keep-folders", false, "with --files, keep every run's folder, and not only those of failed runs")
	flags.IntVar(&s.options.Batch, "batch", 0, "send up to this many `runs` on a line, with a list in place of each value")
	flags.StringVar(&s.stdio, "stdio", "", "ask for runs on standard output, and read the answers on standard input; the `name` tells models apart")
	flags.BoolVar(&s.packed, "packed", false, "with --stdio and --batch, send lists of numbers in binary")
	flags.StringVar(&s.bridge.URL, "umbridge", "", "the `URL` of a UM-Bridge server, in place of COMMAND")
	flags.StringVar(&s.bridge.Model, "umbridge-model", "", "the model's `name`, if that server has several")
	flags.StringVar(&s.config, "umbridge-config", "", "the model's config, as a `JSON` object")
	cmd.Long += "\n\n" + externalHelp
	own := cmd.Args
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if dash := cmd.ArgsLenAtDash(); dash >= 0 {
			args, s.command = args[:dash], args[dash:]
		}
		if err := own(cmd, args); err != nil {
			return err
		}
		return s.check()
	}
}

func (s *simulator) check() error {
	switch o := s.options; {
	case o.Parallel < 1 || o.Parallel > job.MaxAsk/10:
		return fault.New("", "--parallel must be from 1 to %d", job.MaxAsk/10)
	case o.Timeout < 0 || o.GiveUpAfter < 0:
		return fault.New("", "--timeout and --give-up-after must not be negative")
	case o.Batch < 0 || o.Batch > job.MaxAsk:
		return fault.New("", "--batch must be from 1 to %d", job.MaxAsk)
	case len(s.command) > 0 && s.bridge.URL != "":
		return fault.New("", "give a COMMAND or --umbridge, not both")
	case s.stdio != "" && (len(s.command) > 0 || s.bridge.URL != ""):
		return fault.New("", "--stdio goes with neither a COMMAND nor --umbridge")
	case o.Batch > 0 && (s.bridge.URL != "" || s.layout != ""):
		return fault.New("", "--batch goes with neither --umbridge nor --files")
	case s.packed && (s.stdio == "" || o.Batch == 0):
		return fault.New("", "--packed needs --stdio and --batch")
	case s.layout != "" && len(s.command) == 0:
		return fault.New("", "--files needs a COMMAND")
	case s.folders.KeepAll && s.layout == "":
		return fault.New("", "--keep-folders needs --files")
	case s.bridge.URL == "" && s.bridge.Model+s.config != "":
		return fault.New("", "--umbridge-model and --umbridge-config need --umbridge")
	case s.config != "" && json.Unmarshal([]byte(s.config), new(map[string]any)) != nil:
		return fault.New("", `--umbridge-config must be a JSON object, such as '{"level": 2}'`)
	}
	return nil
}

// identity returns what tells this simulator from another. A password does not.
func (s *simulator) identity() []string {
	if s.stdio != "" {
		return []string{"--stdio", s.stdio}
	}
	address, err := url.Parse(s.bridge.URL)
	if s.bridge.URL == "" || err != nil {
		return s.command
	}
	return []string{"--umbridge", address.Redacted(), s.bridge.Model, s.config}
}

// connect checks that the simulator fits a spec, and makes its pool. dir is the job's
// folder. For a model that is not external, and has been given none, it does nothing.
func (s *simulator) connect(cmd *cobra.Command, out *output, spec *kind.Common, dir string) (err error) {
	given := len(s.command) > 0 || s.bridge.URL != "" || s.stdio != ""
	s.protocol, err = external.NewProtocol(spec.Parameters, spec.Model)
	switch {
	case err != nil && !given:
		return nil
	case err != nil:
		return exitf(exitRefused, "%w; a model of your own is written as model: {external: true, outputs: [{name: y}]}", err)
	case !given:
		return misuse(cmd, "the model is external: end the line with -- and the command that answers its runs, or give --umbridge")
	}
	s.say = func(format string, args ...any) { out.say(cmd, format, args...) }
	var newProgram func() external.Program
	switch {
	case s.stdio != "":
		caller := external.NewCaller(s.protocol, s.form(), os.Stdout, cmd.InOrStdin())
		newProgram, s.options.Refund = func() external.Program { return caller }, true
	case s.bridge.URL != "":
		if s.config != "" {
			s.bridge.Config = json.RawMessage(s.config)
		}
		newProgram, err = s.bridge.Connect(cmd.Context(), s.protocol)
	default:
		newProgram, err = s.prepareCommand(spec, dir)
	}
	if err != nil {
		return exitError{exitRefused, err}
	}
	s.pool = external.NewPool(newProgram, s.options)
	return nil
}

func (s *simulator) form() external.Form {
	switch {
	case s.packed:
		return external.Packed
	case s.options.Batch > 0:
		return external.Batch
	}
	return external.Plain
}

// prepareCommand returns the maker of the command's programs, with their files watched.
func (s *simulator) prepareCommand(spec *kind.Common, dir string) (func() external.Program, error) {
	command, log := external.Command, io.Discard
	if s.showOutput {
		log = os.Stderr
	}
	var inputs []string
	if s.options.Batch > 0 {
		command = external.BatchCommand
	} else if s.layout != "" {
		if err := s.loadLayout(spec); err != nil {
			return nil, err
		}
		s.folders.Dir = filepath.Join(dir, "runs")
		command, inputs = s.folders.Command, s.folders.Layout.Inputs()
	}
	newProgram, err := command(s.protocol, s.command, log)
	if err != nil {
		return nil, err
	}
	s.options.Slow = func() {
		s.say("The first run has no answer yet. If that is unexpected, see that the program flushes each answer, or try --show-output.")
	}
	s.turns.Parallel, s.turns.Skip = s.options.Parallel, []string{dir, filepath.Join(dir, "runs")}
	s.turns.Shared = func(path string) {
		if s.options.Parallel > 1 {
			s.say("The runs all use the file %s, so they are made one at a time. To make them side by side, give each a folder with --files\n"+
				"or, if that file has no bearing on the answers, add --share %[1]q.", path)
		}
	}
	s.watch = external.NewWatch(s.protocol, s.command, s.ignored, inputs...)
	return s.turns.Guard(s.watch, newProgram)
}

func (s *simulator) loadLayout(spec *kind.Common) error {
	parameters, err := space.New(spec.Parameters, nil)
	if err == nil {
		s.folders.Layout, err = runfiles.Load(s.layout, parameters, spec.Model.Outputs, s.command)
	}
	return specFile{path: s.layout}.blame(err)
}

func (s *simulator) close() {
	if s.pool == nil {
		return
	}
	s.pool.Close()
	s.turns.Close()
	s.pool = nil
	if n := s.folders.Failed(); n > 0 {
		s.say("Kept %s of failed runs in %s; see %s in each.", terminal.Count(n, "folder"), s.folders.Dir, external.FailureFile)
	}
}

// during calls work, unless the folder holds runs that the command made with
// other files. It then closes the simulator.
func (s *simulator) during(f *folder.Folder, j *folder.Job, work func() error) error {
	if s.watch == nil {
		defer s.close()
		return work()
	}
	if err := f.Watch(j, s.watch); err != nil {
		return adviseOnModel(err)
	}
	err := work()
	s.close()
	return errors.Join(err, s.watch.End())
}

// run is [engine.Plan.Run], with the simulator answering the plan's runs if it has any.
func (s *simulator) run(ctx context.Context, plan *engine.Plan, env engine.Env, f *folder.Folder) (*engine.Output, error) {
	if s.pool == nil {
		return plan.Run(ctx, env)
	}
	path, err := f.Journal()
	if err != nil {
		return nil, err
	}
	local, err := external.OpenLocal(path, s.protocol, s.pool)
	if err != nil {
		return nil, err
	}
	env.External = local
	env.Report, local.Progress = runByRun(env.Report, plan.Runs)
	out, err := plan.Run(ctx, env)
	if err != nil && ctx.Err() == nil && !local.Begun() {
		// With nothing to lose, the fix may change the command or the spec.
		err = errors.Join(err, f.Abandon())
	}
	return out, errors.Join(adviseOnModel(err), local.Close())
}

// runByRun moves progress on within a batch, of which the driver reports only the ends.
func runByRun(report func(driver.Progress), planned int) (batch func(driver.Progress), within func(answered int)) {
	var before driver.Progress
	var began time.Time
	batch = func(p driver.Progress) {
		before, began = p, time.Now()
		report(p)
	}
	return batch, func(answered int) {
		p := before
		p.Runs, p.Seconds = p.Runs+answered, p.Seconds+time.Since(began).Seconds()
		p.Fraction = max(p.Fraction, min(float64(p.Runs)/float64(planned), 1))
		report(p)
	}
}

func adviseOnModel(err error) error {
	if changed, ok := errors.AsType[*external.ChangedError](err); ok {
		return exitf(exitRefused, "%w, and a job cannot mix the runs of two models. Its runs are kept.\n"+
			"For the changed model, start a new job, with another --out. To go on with this one, undo the change or,\n"+
			"if it does not affect the outputs, add --ignore-changes %q", err, changed.Paths[0])
	}
	if shared, ok := errors.AsType[*external.SharedError](err); ok {
		return exitf(exitRefused, "%w.\nStart a new job, with another --out, and with --files or without --parallel.\n"+
			"If that file has no bearing on the answers, add --share %q to go on with this one", err, shared.Path)
	}
	if _, broken := errors.AsType[*external.BrokenError](err); !broken {
		return err
	}
	return fmt.Errorf("%w\nThese runs were not kept or counted: fix the model and run this again.\n"+
		"If they ought to fail, --give-up-after 0 goes on past them", err)
}
