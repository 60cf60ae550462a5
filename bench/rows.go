//go:build linux

package main

import (
	"fmt"
	"slices"
	"strings"
)

// allRows lists the table. The sized rows use models and inputs that no default
// was tuned on; the reference rows are the problems that have a speed target.
func allRows() []row {
	return slices.Concat(exploring(), simulating(), designing(), emulating(), using(), references(),
		jumps(), publishedODEs(), indices(), probabilities(), calibrations(), largeTables(), minima(), kernels())
}

// A model of each form.
const (
	agents = `
model:
  builtin: sir
  steps: 400
  agents: {network: {random: {nodes: 300, neighbours: 6}}}`

	contagion = `
parameters:
  - {name: seeded, min: 0, max: 0.5}
  - {name: catching, min: 1e-3, max: 0.5, scale: log}
  - {name: healing, min: 1e-3, max: 0.5, scale: log}
model:
  steps: 100
  agents:
    network: {lattice: {rows: 12, columns: 12, wrap: true}}
    states: [S, I]
    initial: {I: seeded}
    transitions:
      - {from: S, to: I, probability: "1 - (1 - catching)^neighbours(I)"}
      - {from: I, to: S, probability: healing}
  outputs: [{name: last, value: "share(I)"}, {name: worst, value: "peak(I)"}]`

	crowd = `
parameters: [{name: I0, min: 0, max: 0.01}, {name: beta, min: 0, max: 0.1}, {name: gamma, min: 0, max: 0.2}]
model:
  builtin: sir
  steps: 300
  agents: {network: {small_world: {nodes: 100000, neighbours: 8, rewire: 0.05}}}`

	formulas = `
parameters: [{name: a, min: 0, max: 1}, {name: b, min: 0, max: 1}, {name: c, min: 0, max: 1}, {name: d, min: 0, max: 1}, {name: e, min: 0, max: 1}]
model:
  define: {bump: "exp(-8*((a - 0.3)^2 + (b - 0.6)^2 + c^2))"}
  outputs: [{name: u, value: "bump*cos(6*d)"}, {name: v, value: "bump*sin(6*d) + 0.1*e"}]`

	ode = `
parameters: [{name: mu, min: 0.1, max: 3}, {name: force, min: 0, max: 2}, {name: pace, min: 0.5, max: 2}]
model:
  duration: 20
  states: [{name: x, initial: 1, rate: "v"}, {name: v, initial: 0, rate: "mu*(1 - x^2)*v - x + force*sin(pace*t)"}]
  outputs: [{name: highest, value: "peak(x)"}, {name: spread, value: "sd(v)"}]`

	sde = `
parameters: [{name: a, min: -1, max: 2}, {name: tilt, min: -0.5, max: 0.5}, {name: sigma, min: 0.05, max: 1}]
model:
  duration: 10
  states: [{name: x, initial: 0, rate: "a*x - x^3 + tilt", noise: "sigma"}]
  outputs: [{name: side, value: "mean(x)"}, {name: spread, value: "sd(x)"}]`

	iterated = `
parameters: [{name: a, min: 0.2, max: 1.2}, {name: b, min: 0, max: 0.3}, {name: sigma, min: 0, max: 0.01}]
model:
  steps: 300
  states: [{name: x, initial: 0.1, next: "1 - a*x^2 + y + sigma*normal()"}, {name: y, initial: 0, next: "b*x"}]
  outputs: [{name: level, value: "mean(x)"}, {name: spread, value: "sd(x)"}]`

	// external is answered by this program.
	external = `
parameters: [{name: a, min: 0, max: 1}, {name: b, min: 0, max: 1}]
model: {external: true, outputs: [{name: u}, {name: v}]}`
)

const (
	exploreSpec  = "kind: explore\nbudget: {runs: %[1]d}\nsamples: %[1]d"
	simulateSpec = "kind: simulate\npoints: {sobol: %d}"
)

func exploring() []row {
	const reweight, pathwise = exploreSpec + "\nmethod: reweight", exploreSpec + "\nmethod: pathwise"
	return slices.Concat(
		sized("explore agents", "# runs", 500, 5000, specOf(reweight+agents)),
		sized("explore agents, pathwise", "# runs", 500, 1000, specOf(pathwise+agents)),
		sized("explore formulas", "# runs", 500, 5000, specOf(reweight+formulas)),
		sized("explore formulas, pathwise", "# runs", 1000, 10_000, specOf(pathwise+formulas)),
		sized("explore ODE", "# runs", 500, 2000, specOf(exploreSpec+ode)),
		sized("explore SDE", "# runs", 500, 2000, specOf(exploreSpec+sde)),
		sized("explore map", "# runs", 500, 2000, specOf(exploreSpec+iterated)),
		sized("explore external", "# runs", 200, 1000, driven("kind: explore\nbudget: {runs: %d}"+external)),
	)
}

// driven returns rows whose runs go out to a program: by ask and tell, through REST.
func driven(format string) func(int) row {
	return func(n int) row {
		return row{
			spec:   fmt.Sprintf(format, n),
			local:  `gamut run spec.yaml --out out -- "$BENCH" -answer`,
			remote: `job=$(gamut submit spec.yaml) && gamut drive $job -- "$BENCH" -answer && gamut get $job --out out`,
		}
	}
}

func simulating() []row {
	const derivatives = "\nderivatives: true"
	return slices.Concat(
		sized("simulate agents, SIR", "# runs of 1,000 agents", 300, 3000, func(n int) row {
			return row{
				spec: `{kind: simulate, points: {file: rates.csv},
model: {builtin: sir, steps: 500, agents: {network: {small_world: {nodes: 1000, neighbours: 6, rewire: 0.2}}}}}`,
				tables: []table{epidemicRates("rates.csv", n)},
				peer:   numba("sir-forward --agents 1000 --degree 6 --rewire 0.2 --steps 500", n),
			}
		}),
		sized("simulate agents, SIS", "# runs", 500, 5000, specOf(simulateSpec+contagion)),
		sized("simulate agents, derivatives", "# points, 50 runs each", 10, 100, specOf(simulateSpec+derivatives+"\nreplicates: 50"+agents)),
		sized("simulate 100,000 agents", "# runs", 2, 20, specOf(simulateSpec+crowd)),
		sized("simulate formulas, derivatives", "# runs", 1000, 50_000, specOf(simulateSpec+derivatives+formulas)),
		sized("simulate ODE, derivatives", "# runs of Lotka-Volterra", 1000, 20_000, func(n int) row {
			return row{spec: fmt.Sprintf(simulateSpec+derivatives+"\nmodel: {builtin: lotka-volterra}", n), peer: jaxODE(8, n)}
		}),
		sized("simulate SDE", "# runs", 1000, 10_000, specOf(simulateSpec+sde)),
		sized("simulate map", "# runs", 1000, 20_000, specOf(simulateSpec+iterated)),
		sized("simulate external (ask, tell)", "# runs", 200, 3000, driven(simulateSpec+external)),
	)
}

func numba(args string, runs int) *peer {
	return &peer{name: "Numba", env: exploreEnv, args: "peer_explore.py " + args + " --seconds 1", seconds: "sims_per_cpu_s", runs: runs}
}

func jaxODE(order, runs int) *peer {
	return &peer{name: "JAX", env: exploreEnv, args: fmt.Sprint("peer_ode.py --seconds 1 --order ", order), seconds: "sims_per_cpu_s", runs: runs}
}

func numpy(args string) *peer {
	return &peer{name: "NumPy", env: designEnv, args: args, seconds: "cpu_s", once: true}
}

// unitBox returns the parameters x1, x2, … between 0 and 1.
func unitBox(dim int) string { return parametersOf(dim, "min: 0, max: 1") }

// parametersOf returns the parameters x1, x2, … with the same fields.
func parametersOf(dim int, fields string) string {
	var parameters []string
	for _, name := range inputNames(dim) {
		parameters = append(parameters, "{name: "+name+", "+fields+"}")
	}
	return "\nparameters: [" + strings.Join(parameters, ", ") + "]"
}

// among returns a design that both Gamut and a baseline choose from a table.
func among(candidates table, size int, method, kernel string, theta float64) row {
	r := row{tables: []table{candidates}, spec: fmt.Sprintf(
		"kind: design\nsize: %d\nmethod: %s\nkernel: {type: %s, theta: %v}\ncandidates: {table: {file: %s}}%s",
		size, method, kernel, theta, candidates.name, unitBox(len(candidates.columns)))}
	problem := fmt.Sprintf(" --candidates %s --size %d --kernel %s --theta %v", bare(candidates.name), size, kernel, theta)
	switch method {
	case "greedy":
		r.peer = numpy("peer_design.py greedy" + problem)
	case "exchange":
		r.peer = &peer{name: "NumPy", env: designEnv, args: "peer_design.py exchange --seconds $TWICE" + problem}
	case "exact":
		r.peer = numpy("peer_exact.py --seconds 600" + problem)
	}
	return r
}

func designing() []row {
	return slices.Concat(
		sized("design greedy", "200 of # in 6-D", 2000, 30_000, func(n int) row {
			return among(scattered("sites.csv", n, 6), 200, "greedy", "exponential", 1.5)
		}),
		sized("design exchange", "40 of # in 3-D", 200, 2000, func(n int) row {
			return among(scattered("sites.csv", n, 3), 40, "exchange", "gaussian", 8)
		}),
		// A proof's work grows far faster than its candidates, so these step gently.
		proof("small", 30, 5), proof("usual", 50, 8), proof("large", 60, 9),
		sized("design free points", "# points in 4-D", 8, 20, specOf("kind: design\nsize: %d"+unitBox(4))),
		sized("design with derivatives", "20 of # in 3-D", 100, 1000,
			specOf("kind: design\nsize: 20\nderivatives: true\ncandidates: {sobol: %d}"+unitBox(3))),
		sized("design mutual information", "15 of # in 2-D", 40, 150,
			specOf("kind: design\nsize: 15\ncriterion: mutual_information\ncandidates: {sobol: %d}"+unitBox(2))),
		sized("design sequential", "# runs in 5-D", 12, 20, specOf("kind: design\nsize: %d"+formulas)),
	)
}

func proof(size string, candidates, points int) []row {
	r := among(scattered("sites.csv", candidates, 3), points, "exact", "exponential", 2)
	r.work, r.size, r.input = "design exact", size, fmt.Sprintf("%d of %d in 3-D", points, candidates)
	return []row{r}
}

// fit returns the fit of a Gaussian kernel to f, by Gamut and by a baseline.
func fit(f function, runs int, gradients bool) row {
	method := "kriging"
	if gradients {
		method = "gradient-kriging"
	}
	r := row{
		spec:   "kind: emulate\ndata: {file: runs.csv}\nkernel: {type: gaussian}" + unitBox(f.dim),
		tables: []table{runsOf("runs.csv", f, runs, gradients), runsOf("test.csv", f, 100, false)},
		peer:   numpy(fmt.Sprintf("peer_design.py emulate --method %s --train %s --test %s", method, bare("runs.csv"), bare("test.csv"))),
	}
	r.peer.seconds = "fit_cpu_s"
	return r
}

func chooseKernel(runs int) row {
	return row{spec: "kind: emulate\ndata: {file: runs.csv}" + unitBox(ripple.dim), tables: []table{runsOf("runs.csv", ripple, runs, false)}}
}

func emulating() []row {
	return slices.Concat(
		sized("emulate values", "# runs in 5-D", 30, 100, func(n int) row { return fit(ripple, n, false) }),
		sized("emulate gradients", "# runs in 5-D", 10, 20, func(n int) row { return fit(ripple, n, true) }),
		sized("emulate, any kernel", "# runs in 5-D", 20, 60, chooseKernel),
	)
}

// using lists what users do with a finished job, and the upload of a table.
func using() []row {
	after := func(r row, command string) row {
		r.finished, r.local, r.remote = true, command, command
		return r
	}
	explored := row{spec: fmt.Sprintf(exploreSpec+formulas, 2000)}
	return slices.Concat(
		sized("sample", "# draws", 1000, 100_000, func(n int) row {
			return after(explored, fmt.Sprintf("gamut sample $JOB -n %d > drawn.csv", n))
		}),
		sized("predict", "# points from 150 runs", 100, 20_000, func(n int) row {
			r := after(chooseKernel(150), "gamut predict $JOB points.csv > predicted.csv")
			r.tables = append(r.tables, scattered("points.csv", n, ripple.dim))
			return r
		}),
		sized("upload", "# rows of 10", 1000, 100_000, func(n int) row {
			return row{
				tables: []table{scattered("table.csv", n, 10)}, local: "-",
				remote: `curl -fsS -H 'Content-Type: text/csv' -X POST -T table.csv "$GAMUT_URL/v1/datasets"`,
			}
		}),
		sized("report", "# fresh runs", 1000, 10_000, func(n int) row {
			return row{
				spec: fmt.Sprintf("kind: explore\nbudget: {runs: 1000}\nsamples: %d"+formulas, n), finished: true,
				local:  "rm $JOB/report.html && gamut run spec.yaml --out $JOB && test -s $JOB/report.html",
				remote: "gamut get $JOB --file report.html > report.html",
			}
		}),
	)
}

func references() []row {
	named := func(work, size, input string, r row) row {
		r.work, r.size, r.input = "reference "+work, size, input
		return r
	}
	exchange := among(sobol("sites.csv", 10_000, 5), 100, "exchange", "gaussian", 2)
	exchange.spec, exchange.timed = exchange.spec+"\nbudget: {seconds: 5}", true
	all := []row{
		named("explore", "sir", "every default", row{spec: "{kind: explore, model: {builtin: sir}, budget: {runs: 10000}}"}),
		named("tiny", "run", "6 of 5×5, with its report", row{spec: "kind: design\nsize: 6\nmethod: exact\ncandidates: {grid: 5}\nkernel: {type: exponential, theta: 1}" + unitBox(2)}),
		named("greedy", "500", "of 100,000 in 8-D", among(sobol("sites.csv", 100_000, 8), 500, "greedy", "gaussian", 2)),
		named("greedy", "700", "of 60,000 in 6-D", among(scattered("sites.csv", 60_000, 6), 700, "greedy", "gaussian", 3)),
		named("greedy", "700-rough", "of 60,000 in 6-D, exponential kernel", among(scattered("sites.csv", 60_000, 6), 700, "greedy", "exponential", 1.5)),
		named("exchange", "100", "of 10,000 in 5-D, for 5 s", exchange),
		named("proof", "grid", "6 of 11×11", among(grid("sites.csv", 11), 6, "exact", "exponential", 1)),
	}
	for _, p := range []struct {
		matrix, bound string
		size          int
		long          bool
	}{
		{"cov90", "factorization", 40, false}, {"cov90", "factorization", 45, false},
		{"cov124", "linx", 40, false}, {"cov124", "linx", 60, true}, {"cov124", "linx", 100, false},
	} {
		r := row{published: p.matrix + ".csv"}
		r.spec = fmt.Sprintf("{kind: design, method: exact, size: %d, covariance: {file: %s}}", p.size, r.published)
		r.peer = numpy(fmt.Sprintf("peer_exact.py --seconds 1200 --cov %s --size %d --bound %s", r.published, p.size, p.bound))
		r.peer.long = p.long
		all = append(all, named("proof", fmt.Sprint(p.matrix, "-", p.size), fmt.Sprint(p.size, " of ", r.published), r))
	}
	for _, runs := range []int{20, 40, 80} {
		all = append(all, named("borehole", fmt.Sprint(runs), "runs with gradients", fit(borehole, runs, true)))
	}
	return all
}

func kernels() []row {
	jaxStep := &peer{name: "JAX", env: exploreEnv, args: "peer_explore.py flow-step --seconds 1", seconds: "cpu_s_per_call"}
	all := []row{
		{work: "kernel SIR", size: "outputs", input: "a run, rates log-uniform", kernel: &kernel{"pkg/sim/agents", "Runs/sir/log", 60}, peer: numba("sir-forward", 1)},
		{work: "kernel SIR", size: "gumbel", input: "a run with its Jacobian", kernel: &kernel{"pkg/sim/agents", "Runs/gumbel/log", 4}, peer: numba("sir-grad --backend numba", 1)},
		{work: "kernel flow", size: "path", input: "a step of 256, the paper's flow", kernel: &kernel{"pkg/flow", "PathStep", 3000}, peer: jaxStep},
		{work: "kernel flow", size: "likelihood", input: "a step of 256, the default flow", kernel: &kernel{"pkg/flow", "LikelihoodStep", 3000}, peer: jaxStep},
		{
			work: "kernel exchange", size: "100", input: "of 10,000 in 5-D, one climb", kernel: &kernel{"pkg/design", "LocalOptimum", 30},
			tables: []table{sobol("sites.csv", 10_000, 5)},
			peer:   &peer{name: "NumPy", env: designEnv, args: "peer_design.py exchange --warm 3 --theta 2 --size 100 --candidates " + bare("sites.csv"), seconds: "cpu_s"},
		},
	}
	for _, order := range []int{5, 8} {
		all = append(all, row{
			work: "kernel Lotka-Volterra", size: fmt.Sprint("JAX order ", order), input: "a run with its Jacobian",
			kernel: &kernel{"pkg/sim/models", "Bundled/lotka-volterra/jacobian", 60}, peer: jaxODE(order, 1),
		})
	}
	for _, c := range []struct{ dim, times int }{{2, 10}, {3, 10}, {8, 2}} {
		all = append(all, row{
			work: "kernel entropy", size: fmt.Sprint(c.dim, "-D"), input: "100,000 points",
			kernel: &kernel{"pkg/entropy", fmt.Sprintf("Estimate/normal/n=100000/dim=%d/k=4", c.dim), c.times},
			peer:   &peer{name: "SciPy", env: exploreEnv, args: fmt.Sprint("peer_explore.py knn --dims ", c.dim), seconds: "cpu_s"},
		})
	}
	return all
}
