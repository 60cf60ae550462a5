package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gamut-sim/gamut/internal/folder"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/sim/sbml"
)

func importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import FILE [--duration TIME]",
		Short: "Print a spec that explores a model in an SBML file",
		Long: "Print a spec that explores a model in an SBML file, ready to run and to edit.\n" +
			"The spec names FILE as you give it, so save the spec in this folder.",
		Example: "  gamut import model.xml > model.yaml\n  gamut run model.yaml",
		Args:    arguments("FILE"),
	}
	duration := cmd.Flags().Float64("duration", 0, "how long a run lasts, in the file's unit of `time` (by default trial runs choose)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("duration") && (*duration <= 0 || !numeric.Finite(*duration)) {
			return fault.New("--duration", "must be above 0, not %v", *duration)
		}
		data, err := folder.ReadFile(args[0])
		if err != nil {
			return err
		}
		spec := ""
		document, err := sbml.Read(data)
		if err == nil {
			spec, err = document.Starter(cmd.Context(), args[0], *duration)
		}
		if err != nil {
			return specFile{path: args[0]}.blame(err)
		}
		_, err = fmt.Fprint(cmd.OutOrStdout(), spec)
		return err
	}
	return cmd
}
