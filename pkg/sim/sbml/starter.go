package sbml

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/space"
)

// constant is a parameter of the file that has a plain value.
type constant struct {
	name  string
	value float64
	// spread is the factor by which it may vary each way, or 0 to leave it fixed.
	spread float64
}

// Starter returns the text of a spec that explores the document, which it names
// as the file path. A duration of 0 is chosen by trial runs.
func (d *Document) Starter(ctx context.Context, path string, duration float64) (string, error) {
	p := d.newPilot()
	if len(p.variables) == 0 {
		return "", fault.New("", "nothing in the model changes over time")
	}
	var courses []course
	err := p.chooseWatched(ctx, cmp.Or(duration, usualDuration))
	if err != nil {
		return "", err
	}
	if duration > 0 {
		courses, err = p.watch(ctx, duration)
	} else {
		duration, courses, err = p.chooseDuration(ctx)
	}
	if err != nil {
		return "", err
	}
	constants := p.constants()
	watched, err := p.focus(ctx, duration, courses, constants)
	if err != nil {
		return "", err
	}
	return p.write(path, duration, watched, constants), nil
}

// interest ranks a variable that cycles first, and then one that ends up far from zero
// after moving much for its size.
func (c course) interest() float64 {
	switch {
	case c.size == 0:
		return 0
	case c.cycles():
		return 2 + c.lateAmplitude/c.lateSize
	}
	return c.amplitude / c.size * (0.1 + math.Abs(c.last)/c.size)
}

// constants lists the parameters with a plain value. One that only sets an
// initial value, or that is 0, stays fixed. An exponent varies less than a rate.
func (p *pilot) constants() (constants []constant) {
	read, exponents := map[string]bool{}, map[string]bool{}
	for _, list := range []string{"listOfReactions", "listOfRules", "listOfEvents", "listOfFunctionDefinitions"} {
		p.model.child(list).walk(func(e *element) {
			read[e.content()] = true
			if len(e.children) == 3 && e.children[0].name == "power" {
				exponents[e.children[2].content()] = true
			}
		})
	}
	for _, s := range p.symbols {
		value, err := strconv.ParseFloat(s.get("value"), 64)
		if err != nil || !numeric.Finite(value) || cmp.Or(s.initial, s.assignment, s.rate) != nil || s.setByEvent {
			continue
		}
		c := constant{name: p.names[s], value: value}
		switch {
		case !read[s.id] || value == 0 || space.CheckName(c.name) != nil:
		case exponents[s.id]:
			c.spread = 2
		default:
			c.spread = 10
		}
		constants = append(constants, c)
	}
	return constants
}

func (p *pilot) write(path string, duration float64, watched subject, constants []constant) string {
	var spec strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&spec, format+"\n", args...) }
	line("# What can %.80q do? Trial runs chose the duration, the variable to watch and", cmp.Or(p.model.get("name"), p.model.get("id"), path))
	line("# the parameters that move it most. Ranges are guesses around the file's values: edit them.")
	if hint := stimulusHint(constants); p.mostlyStill && hint != "" {
		line("# Most variables did not move in a first trial. To wake them, %s", hint)
	}
	line("kind: explore\nparameters:")
	for _, c := range constants {
		if ends := []float64{c.value / c.spread, c.value * c.spread}; c.spread > 0 {
			line("  - {name: %q, min: %.3g, max: %.3g%s}", c.name, slices.Min(ends), slices.Max(ends), map[bool]string{true: ", scale: log"}[c.value > 0])
		}
	}
	for _, c := range constants {
		if c.spread == 0 {
			line("  # - {name: %q, value: %v}", c.name, c.value)
		}
	}
	level, swing, cycle := p.outputName("level"), p.outputName("swing"), p.outputName("cycle")
	window := fmt.Sprintf("window: [%v, %v]", duration/2, duration)
	line("model:\n  sbml: {file: %q}\n  duration: %v\n  tolerance: 1e-6", path, duration)
	line("  # The file's variables: %.1000s", strings.Join(p.variables, " "))
	line("  outputs:")
	if watched.transient {
		line(`    - {name: %s, value: "mean(%s)"}`, level, watched.name)
	} else {
		line(`    - {name: %s, value: "mean(%s)", %s%s}`, level, watched.name, window, map[bool]string{true: ", scale: log"}[watched.last > 0])
	}
	// The floor keeps a variable that has died away from seeming to swing.
	line(`    - {name: %s, value: "amplitude(%s)/(peak(abs(%[2]s)) + %.1g)", %s}`, swing, watched.name, 1e-6*cmp.Or(watched.size, 1), window)
	if !watched.cycles() {
		line("behaviours:\n  - {name: steady, where: \"%s < 0.01\"}", swing)
	} else {
		line(`    - {name: %s, value: "amplitude(%s) > 0.01*peak(abs(%[2]s)) ? period(%[2]s) : 0", %s}`, cycle, watched.name, window)
		line("behaviours:\n  - {name: steady, where: \"%s < 0.01\"}\n  - {name: oscillating, where: \"%s > 0\"}", swing, cycle)
	}
	line("budget: {runs: 2000}\nsamples: 2000")
	return spec.String()
}

// outputName returns a name that no parameter of the file has.
func (p *pilot) outputName(name string) string {
	for slices.ContainsFunc(p.symbols, func(s *symbol) bool { return p.names[s] == name }) {
		name += "_"
	}
	return name
}
