package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gamut-sim/gamut/api"
)

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of specs, for an editor",
		Example: "  gamut schema > gamut.schema.json\n" +
			"  # and in a spec:  # yaml-language-server: $schema=gamut.schema.json",
		Args: arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			schema, err := api.SpecSchema()
			if err == nil {
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n", schema)
			}
			return err
		},
	}
}
