//go:build linux

package main

import (
	"fmt"
	"strings"
)

// work is one feature, and how each interface is asked for it. Its commands run
// in a folder with all of inputs/, where $N stands for the size.
type work struct {
	name, unit   string
	small, large int
	// spec is the job to time or, if finished is set, to run first as $JOB.
	spec     string
	finished bool
	// data is a simulation to run first. Its runs are the table NAME.csv, and
	// in Python the data frame called table. columns picks some, as cut does.
	data, columns string
	// sbml makes the model in cascade.xml.
	sbml func(size int) string
	// command and request are shell commands, without and with the service, and
	// python is a statement. By default each runs the job. A dash leaves one out.
	command, request, python string
	// pythonServed is a statement that uses the service.
	pythonServed string
}

const post = `curl -fsS -o /dev/null $GAMUT_URL/v1/`

var works = []work{
	{name: "sensitivity of an ODE", unit: "runs", small: 500, large: 5000, spec: "sensitivity.yaml"},
	{name: "probability", unit: "runs", small: 3000, large: 300_000, spec: "column.yaml"},
	{
		name: "calibrate an ODE", unit: "observations", small: 20, large: 2000, spec: "calibrate.yaml", data: "growth", columns: "1,3",
		python: `gamut.run("calibrate.yaml", observed=table).posterior`,
	},
	{name: "calibrate reactions", unit: "runs", small: 1000, large: 100_000, spec: "queue.yaml"},
	{name: "reactions, with quantiles", unit: "replicates", small: 50, large: 60_000, spec: "gene.yaml"},
	{name: "simulate under priors", unit: "points", small: 100, large: 500_000, spec: "river.yaml", python: `gamut.run("river.yaml").runs`},
	{name: "simulate SBML", unit: "species", small: 5, large: 200, spec: "cascade.yaml", sbml: cascade},
	{name: "import SBML", unit: "species", small: 5, large: 200, sbml: cascade, command: "gamut import cascade.xml", request: "-", python: "-"},
	{name: "design with a goal", unit: "runs", small: 15, large: 120, spec: "goal.yaml"},
	{
		name: "emulate a table", unit: "rows", small: 100, large: 200_000, spec: "emulate.yaml", data: "river",
		python: `gamut.run("emulate.yaml", data=table)`,
	},
	{
		name: "emulate a field", unit: "values", small: 20, large: 10_000, spec: "field.yaml", data: "plume",
		python: `gamut.run("field.yaml", data=table)`,
	},
	{
		name: "check a table", unit: "rows", small: 100, large: 750_000, data: "river", command: "gamut check emulate.yaml", python: "-",
		request: `id=$(curl -fsS $GAMUT_URL/v1/datasets --data-binary @river.csv | cut -d'"' -f4) &&
			sed "s/file: river.csv/dataset: '$id'/" emulate.yaml | ` + post + `check --data-binary @-`,
	},
	{
		name: "predict", unit: "points", small: 1, large: 200_000, spec: "fit.yaml", finished: true, data: "river",
		command: "gamut predict $JOB river.csv", request: post + "jobs/$JOB/predict --data-binary @river.csv",
		python: `gamut.Result("$JOB").predict(table)`,
	},
	{
		name: "sample with a condition", unit: "points", small: 10, large: 300_000, spec: "explore.yaml", finished: true,
		command: "gamut sample $JOB -n $N --where 'top > 50'", request: post + `jobs/$JOB/sample -d "{n: $N, where: top > 50}"`,
		python: `gamut.Result("$JOB").sample($N, where="top > 50")`,
	},
	external("vectorised function", "function.yaml", 1000, 500_000, "--batch 10000", "vectorised=True"),
	external("plain function", "function.yaml", 100, 20_000, "", ""),
	external("explore a vectorised function", "explore-function.yaml", 500, 15_000, "--batch 10000", "vectorised=True"),
}

// external is a job on the function in model.py.
func external(name, spec string, small, large int, flags, options string) work {
	program := " --out out " + flags + ` -- "$PYTHON" model.py`
	return work{
		name: name, unit: "runs", small: small, large: large,
		command: "gamut run " + spec + program, request: "gamut drive $(gamut submit " + spec + ")" + program,
		python:       fmt.Sprintf(`gamut.run(%q, cheap, %s)`, spec, options),
		pythonServed: fmt.Sprintf(`gamut.run(%q, cheap, service="$GAMUT_URL", %s)`, spec, options),
	}
}

// cascade is an SBML model of a chain of enzymes, in which S0 becomes S1 and so on.
func cascade(steps int) string {
	var species, parameters, reactions strings.Builder
	for i := range steps + 1 {
		fmt.Fprintf(&species, `<species id="S%d" compartment="cell" initialConcentration="%g"/>`, i, 10/float64(1+i))
	}
	for i := range steps {
		fmt.Fprintf(&parameters, `<parameter id="k%d" value="%d"/>`, i, 1+i%7)
		fmt.Fprintf(&reactions, `<reaction id="R%[1]d" reversible="false">
<listOfReactants><speciesReference species="S%[1]d"/></listOfReactants><listOfProducts><speciesReference species="S%[2]d"/></listOfProducts>
<kineticLaw><math xmlns="http://www.w3.org/1998/Math/MathML"><apply><divide/><apply><times/><ci>k%[1]d</ci><ci>S%[1]d</ci></apply>
<apply><plus/><cn>1</cn><ci>S%[1]d</ci></apply></apply></math></kineticLaw></reaction>`, i, i+1)
	}
	return fmt.Sprintf(`<sbml xmlns="http://www.sbml.org/sbml/level2/version4" level="2" version="4"><model>
<listOfCompartments><compartment id="cell" size="1"/></listOfCompartments><listOfSpecies>%s</listOfSpecies>
<listOfParameters>%s</listOfParameters><listOfReactions>%s</listOfReactions></model></sbml>`, &species, &parameters, &reactions)
}
