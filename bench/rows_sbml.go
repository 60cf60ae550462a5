//go:build linux

package main

import (
	"fmt"
	"strings"
)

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

// publishedODEs lists runs of published models, beside compiled CVODES at equal error.
func publishedODEs() (all []row) {
	for _, m := range []struct {
		file, settings string
		duration, runs int
		// exact is a tolerance at which the errors are far below those of CVODES.
		exact float64
	}{
		{"Borghans_BiophysChem1997", "", 9, 256, 1e-11},
		{"Giordano_Nature2020", "", 45, 256, 1e-11},
		{"Boehm_JProteomeRes2014", "", 240, 256, 1e-11},
		{"Raia_CancerResearch2011", "il13_level=20", 120, 256, 1e-10},
		{"Bachmann_MSB2011", "ActD=1 CISoe=0 SOCS3oe=0", 360, 256, 1e-10},
		{"Elowitz_Nature2000", "", 600, 256, 1e-10},
		{"Fujita_SciSignal2010", "EGF_0=1 EGF_end=3600", 3600, 256, 1e-10},
		{"Chen_MSB2009", "c1=5e-9", 9000, 32, 1e-6},
	} {
		args := fmt.Sprintf("peer_sbml.py ode %s.xml --duration %d --runs %d --save saved", m.file, m.duration, m.runs)
		if m.settings != "" {
			args += " --set " + m.settings
		}
		name, _, _ := strings.Cut(m.file, "_")
		for _, variant := range [][2]string{{"", ""}, {", derivatives", " --derivatives"}} {
			all = append(all, row{
				work: "reference SBML" + variant[0], size: name, input: fmt.Sprint("one of ", m.runs, " runs"), published: publishedModels,
				matched: fmt.Sprintf("-model %s.xml -duration %d -set '%s' -exact %g -saved saved", m.file, m.duration, m.settings, m.exact),
				peer:    &peer{name: "CVODES", env: sbmlEnv, args: args + variant[1], seconds: "cpu_seconds_per_run", long: name == "Chen"},
			})
		}
	}
	return all
}
