package main

import (
	"github.com/spf13/cobra"

	"github.com/gamut-sim/gamut/examples"
	"github.com/gamut-sim/gamut/pkg/sim/models"
)

func modelsCommand() *cobra.Command {
	return catalogue(&cobra.Command{
		Use:     "models [NAME]",
		Aliases: []string{"model"},
		Short:   "List the bundled models, or print one to copy from",
		Long:    "List the models that a spec can name as {builtin: NAME}, or print one to copy from.",
		Example: "  gamut models\n  gamut models seir",
	}, "bundled model", func() (list []examples.Example) {
		for _, model := range models.List() {
			list = append(list, examples.Example(model))
		}
		return list
	})
}
