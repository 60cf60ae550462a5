package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gamut-sim/gamut/examples"
	"github.com/gamut-sim/gamut/pkg/fault"
)

func exampleCommand() *cobra.Command {
	return catalogue(&cobra.Command{
		Use:     "example [NAME]",
		Aliases: []string{"examples"},
		Short:   "List the example specs, or print one to start from",
		Example: "  gamut example\n  gamut example sir > sir.yaml",
	}, "example", examples.List)
}

// catalogue completes a command that lists named texts, or prints one of them.
func catalogue(cmd *cobra.Command, noun string, list func() []examples.Example) *cobra.Command {
	asJSON := cmd.Flags().Bool("json", false, "print names, summaries and texts as JSON")
	cmd.Args = arguments("[NAME]")
	cmd.ValidArgsFunction = func(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
		for _, entry := range list() {
			if len(args) == 0 {
				names = append(names, cobra.CompletionWithDesc(entry.Name, entry.Summary))
			}
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var names []string
		var lines [][]string
		for _, entry := range list() {
			if len(args) == 0 || args[0] != entry.Name {
				names, lines = append(names, entry.Name), append(lines, []string{entry.Name, entry.Summary})
				continue
			}
			if *asJSON {
				return printJSON(cmd, entry)
			}
			_, err := fmt.Fprint(cmd.OutOrStdout(), entry.Text)
			return err
		}
		switch {
		case len(args) > 0:
			return fault.New("", "there is no %s %q%s\n%s lists them.", noun, args[0], fault.Suggest(args[0], names), cmd.CommandPath())
		case *asJSON:
			return printJSON(cmd, list())
		}
		return printTable(cmd, lines)
	}
	return cmd
}
