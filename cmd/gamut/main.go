// Command gamut explores simulators and designs experiments on them, in one
// process or as a service.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/gamut-sim/gamut/internal/terminal"
)

func main() {
	paceCollector()
	ctx := untilSignal()
	root := rootCommand()
	root.SetErr(terminal.Guard(os.Stderr))
	if terminal.Is(os.Stdout) {
		root.SetOut(terminal.Guard(os.Stdout))
	}
	if err := root.ExecuteContext(ctx); err != nil {
		os.Exit(complain(ctx, root.ErrOrStderr(), err))
	}
}

// untilSignal ends at the first signal, so that work can be saved. Another
// signal kills the process, unless it comes so soon that it is an echo of the
// first, passed on by a parent such as make.
func untilSignal() context.Context {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })
	return ctx
}

func rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:           "gamut",
		Short:         "Find what a simulator can do, and where to run it next",
		Long:          "Gamut finds what a simulator can do, and where to run it next.",
		Example:       "  gamut example sir > sir.yaml\n  gamut run sir.yaml --out out/sir",
		Version:       thisBuild().String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
		}
		root.AddCommand(commands...)
	}
	group("Jobs on this machine:",
		runCommand(),
		checkCommand(),
		demoCommand(),
	)
	group("Jobs in a service:",
		submitCommand(),
		driveCommand(),
		jobsCommand(),
		getCommand(),
		cancelCommand(),
		deleteCommand(),
	)
	group("Using a result:",
		probabilityCommand(),
		sampleCommand(),
		densityCommand(),
		predictCommand(),
	)
	group("Writing a spec:",
		exampleCommand(),
		importCommand(),
		modelsCommand(),
		schemaCommand(),
	)
	group("Running a service:",
		serveCommand(),
		workerCommand(),
		tokenCommand(),
	)
	root.AddCommand(versionCommand(), &cobra.Command{Use: "exit-codes", Short: "What the exit codes mean", Long: exitHelp})
	root.InitDefaultCompletionCmd()
	refuseUnknownTopics(root)
	guide(root)
	return root
}
