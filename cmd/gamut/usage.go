package main

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gamut-sim/gamut/pkg/fault"
)

// misuse is the error of a command line that is wrong.
func misuse(cmd *cobra.Command, format string, args ...any) error {
	return exitf(exitRefused, format+"\nUsage: %s\nSee %s --help.", append(args, cmd.UseLine(), cmd.CommandPath())...)
}

// arguments requires the named arguments. One in brackets may be left out, and
// one that ends in dots may be repeated.
func arguments(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		switch n := len(args); {
		case n < len(names) && names[n][0] != '[':
			return fault.New("", "%s is missing", strings.TrimRight(names[n], "."))
		case n > len(names) && !strings.HasSuffix(strings.Join(names, " "), "..."):
			return fault.New("", "%q is one argument too many", args[len(names)])
		}
		return nil
	}
}

// guide makes cmd and all below it answer a wrong command line in one way.
func guide(cmd *cobra.Command) {
	cmd.DisableFlagsInUseLine = true
	cmd.SetFlagErrorFunc(explainFlag)
	if cmd.HasSubCommands() && !cmd.Runnable() {
		cmd.Args, cmd.RunE = cobra.ArbitraryArgs, chooseCommand
		cmd.FParseErrWhitelist.UnknownFlags = true // they belong to the misspelt command
	}
	if check := cmd.Args; check != nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if err := check(cmd, args); err != nil {
				return misuse(cmd, "%w", err)
			}
			return nil
		}
	}
	for _, child := range cmd.Commands() {
		guide(child)
	}
}

// chooseCommand runs when the arguments name none of cmd's subcommands.
func chooseCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return cmd.Help()
	}
	var names []string
	for _, child := range cmd.Commands() {
		names = append(names, child.Name())
		if slices.Contains(child.SuggestFor, args[0]) {
			return exitf(exitRefused, "%q is not a command; did you mean %q?", args[0], child.Name())
		}
	}
	return exitf(exitRefused, "%q is not a command%s\nSee %s --help.", args[0], fault.Suggest(args[0], names), cmd.CommandPath())
}

// refuseUnknownTopics makes gamut help treat a misspelt command as gamut does.
func refuseUnknownTopics(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.RunE = func(_ *cobra.Command, args []string) error {
		topic, rest, _ := root.Find(args)
		if !topic.HasSubCommands() {
			rest = nil
		}
		topic.InitDefaultHelpFlag()
		return chooseCommand(topic, rest)
	}
}

// offer completes a flag with the values that it takes.
func offer[S ~string](cmd *cobra.Command, flag string, values []S) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(convert[string](values), cobra.ShellCompDirectiveNoFileComp)))
}

func convert[To, From ~string](words []From) []To {
	converted := make([]To, len(words))
	for i, word := range words {
		converted[i] = To(word)
	}
	return converted
}

func explainFlag(cmd *cobra.Command, err error) error {
	var guess string
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
		guess = fault.Suggest("--"+cmp.Or(unknown.GetSpecifiedShortnames(), unknown.GetSpecifiedName()), names)
	}
	return misuse(cmd, "%w%s", err, guess)
}
