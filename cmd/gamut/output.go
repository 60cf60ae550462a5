package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/gamut-sim/gamut/internal/terminal"
	"github.com/gamut-sim/gamut/pkg/driver"
)

// output holds the flags that choose what a command prints. Data goes to
// standard output, and messages to standard error.
type output struct {
	json, quiet bool
	// interval, if not zero, is the time between lines of progress.
	interval time.Duration
}

func (o *output) register(cmd *cobra.Command, jsonUsage string) {
	cmd.Flags().BoolVar(&o.json, "json", false, jsonUsage)
	cmd.Flags().BoolVarP(&o.quiet, "quiet", "q", false, "show no progress, and no messages but errors")
	cmd.Flags().DurationVar(&o.interval, "progress", 0, "print a line of progress this often, in place of the bar")
}

// say prints a message.
func (o *output) say(cmd *cobra.Command, format string, args ...any) {
	if !o.quiet {
		fmt.Fprintf(cmd.ErrOrStderr(), format+"\n", args...)
	}
}

// sayDone closes the progress of a job that has succeeded.
func (o *output) sayDone(cmd *cobra.Command, p driver.Progress) {
	p.Phase = "done in " + terminal.Duration(time.Duration(p.Seconds*float64(time.Second)))
	o.say(cmd, "100%%  %s\n", strings.Join(terminal.Details(p), "  "))
}

// meter shows the progress that it is told of, until it is stopped.
func (o *output) meter() (report func(driver.Progress), stop func()) {
	if o.quiet {
		return func(driver.Progress) {}, func() {}
	}
	m := terminal.NewMeter(os.Stderr, o.interval)
	return m.Report, m.Stop
}

func outFlag(cmd *cobra.Command, dir *string, usage string) {
	cmd.Flags().StringVarP(dir, "out", "o", *dir, usage)
	cobra.CheckErr(cmd.MarkFlagDirname("out"))
}

func printJSON(cmd *cobra.Command, value any) error {
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// printLines prints text for people, which may reach a terminal by way of a
// pipe or a log, and so is plain wherever it goes.
func printLines(cmd *cobra.Command, lines ...string) error {
	_, err := fmt.Fprintln(terminal.Guard(cmd.OutOrStdout()), strings.Join(lines, "\n"))
	return err
}

// printTable is printLines with the cells of the lines aligned.
func printTable(cmd *cobra.Command, lines [][]string) error {
	aligned := tabwriter.NewWriter(terminal.Guard(cmd.OutOrStdout()), 0, 0, 2, ' ', 0)
	for _, cells := range lines {
		fmt.Fprintln(aligned, strings.Join(cells, "\t"))
	}
	return aligned.Flush()
}
