//go:build linux

package main

import "fmt"

// The archives of SBML models in the data folder.
const sbmlCases, publishedModels = "sbml_cases.tar.gz", "published_models.tar.gz"

// jumps lists exact stochastic runs, beside the direct method in generated C.
func jumps() (all []row) {
	const runs = 10_000
	for _, m := range []struct {
		name, archive, file, output string
		duration, molecules         int
	}{
		{"birth-death", sbmlCases, "stochastic/00001/00001-sbml-l3v2.xml", "X", 50, 100},
		{"dimerisation", sbmlCases, "stochastic/00034/00034-sbml-l3v2.xml", "P2", 50, 1000},
		{"Zheng", publishedModels, "Zheng_PNAS2012.xml", "K27me0K36me2", 25, 1000},
	} {
		all = append(all, row{
			work: "reference reactions", size: m.name, input: "10,000 exact runs", published: m.archive,
			spec: fmt.Sprintf("kind: simulate\nreplicates: %d\nmodel: {sbml: {file: %s, molecules: %d}, stochastic: true, duration: %d, outputs: [{name: y, value: %s}]}",
				runs, m.file, m.molecules, m.duration, m.output),
			peer: &peer{
				name: "C", env: sbmlEnv, seconds: "runs_per_cpu_second", runs: runs,
				args: fmt.Sprintf("peer_sbml.py ssa %s --duration %d --size %d --runs %d", m.file, m.duration, m.molecules, runs),
			},
		})
	}
	return all
}
