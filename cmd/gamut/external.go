package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/gamut-sim/gamut/internal/folder"
	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/sim/external"
)

const externalHelp = "An external model is answered by COMMAND, which runs with no shell. If an argument holds\n" +
	"{NAME} of a parameter or {seed}, it is started for each run and prints the outputs. Otherwise it\n" +
	"stays running, and answers each line of JSON with one:\n\n" +
	`  {"id": 7, "seed": 123, "parameters": {"a": 0.25}}` + "\n" +
	`  {"id": 7, "outputs": {"y": 1.5}}`

// simulator is the user's own model, as gamut run and gamut drive are told of it.
type simulator struct {
	command    []string
	bridge     external.UMBridge
	config     string
	options    external.Options
	showOutput bool
	ignored    []string

	// protocol and pool are set once it is connected.
	protocol *external.Protocol
	pool     *external.Pool
	// watch is set for a command.
	watch *external.Watch
}

// register adds the flags, and takes what follows -- as the command.
func (s *simulator) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntVarP(&s.options.Parallel, "parallel", "j", 1, "how many `runs` of an external model to make at once")
	flags.DurationVar(&s.options.Timeout, "timeout", time.Hour, "the longest that one of its runs may take; 0 for no limit")
	flags.IntVar(&s.options.GiveUpAfter, "give-up-after", 10, "stop if this many of its first `runs` all fail; 0 never stops")
	flags.BoolVar(&s.showOutput, "show-output", false, "show what COMMAND prints as it runs")
	flags.StringArrayVar(&s.ignored, "ignore-changes", nil, "go on although this `file`, which COMMAND names, has changed")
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
	case len(s.command) > 0 && s.bridge.URL != "":
		return fault.New("", "give a COMMAND or --umbridge, not both")
	case s.bridge.URL == "" && s.bridge.Model+s.config != "":
		return fault.New("", "--umbridge-model and --umbridge-config need --umbridge")
	case s.config != "" && json.Unmarshal([]byte(s.config), new(map[string]any)) != nil:
		return fault.New("", `--umbridge-config must be a JSON object, such as '{"level": 2}'`)
	}
	return nil
}

// identity returns what tells this simulator from another. A password does not.
func (s *simulator) identity() []string {
	address, err := url.Parse(s.bridge.URL)
	if s.bridge.URL == "" || err != nil {
		return s.command
	}
	return []string{"--umbridge", address.Redacted(), s.bridge.Model, s.config}
}

// connect checks that the simulator fits a spec, and makes its pool. For a model
// that is not external, and has been given none, it does nothing.
func (s *simulator) connect(cmd *cobra.Command, out *output, spec *kind.Common) (err error) {
	given := len(s.command) > 0 || s.bridge.URL != ""
	s.protocol, err = external.NewProtocol(spec.Parameters, spec.Model)
	switch {
	case err != nil && !given:
		return nil
	case err != nil:
		return exitf(exitRefused, "%w; a model of your own is written as model: {external: true, outputs: [{name: y}]}", err)
	case !given:
		return misuse(cmd, "the model is external: end the line with -- and the command that answers its runs, or give --umbridge")
	}
	var newProgram func() external.Program
	if s.bridge.URL != "" {
		if s.config != "" {
			s.bridge.Config = json.RawMessage(s.config)
		}
		newProgram, err = s.bridge.Connect(cmd.Context(), s.protocol)
	} else {
		log := io.Discard
		if s.showOutput {
			log = os.Stderr
		}
		s.options.Slow = func() {
			out.say(cmd, "The first run has no answer yet. If that is unexpected, see that the program flushes each answer, or try --show-output.")
		}
		if newProgram, err = external.Command(s.protocol, s.command, log); err == nil {
			s.watch = external.NewWatch(s.protocol, s.command, s.ignored)
			newProgram = s.watch.Guard(newProgram)
		}
	}
	if err != nil {
		return exitError{exitRefused, err}
	}
	s.pool = external.NewPool(newProgram, s.options)
	return nil
}

func (s *simulator) close() {
	if s.pool != nil {
		s.pool.Close()
		s.pool = nil
	}
}

// during calls work, unless the folder holds runs that the command made with
// other files. It then closes the simulator.
func (s *simulator) during(f *folder.Folder, j *folder.Job, work func() error) error {
	if s.watch == nil {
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
	if _, broken := errors.AsType[*external.BrokenError](err); !broken {
		return err
	}
	return fmt.Errorf("%w\nThese runs were not kept or counted: fix the model and run this again.\n"+
		"If they ought to fail, --give-up-after 0 goes on past them", err)
}
