package models

import (
	"cmp"
	"embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/gamut-sim/gamut/internal/strict"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
)

//go:embed *.yaml
var files embed.FS

// definition is what a bundled file holds.
type definition struct {
	Summary     string            `json:"summary"`
	Parameters  []space.Parameter `json:"parameters"`
	Constraints []string          `json:"constraints"`
	Model       sim.Model         `json:"model"`
}

// decode returns a copy of its own to each caller.
func decode(b job.BundledModel) (d definition) {
	must(strict.Decode([]byte(b.Text), &d))
	return d
}

// must guards reads of the embedded files, which a test has read before.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

var bundled = sync.OnceValue(func() (list []job.BundledModel) {
	entries, err := files.ReadDir(".")
	must(err)
	for _, entry := range entries {
		text, err := files.ReadFile(entry.Name())
		must(err)
		b := job.BundledModel{Name: strings.TrimSuffix(entry.Name(), ".yaml"), Text: string(text)}
		b.Summary = decode(b).Summary
		list = append(list, b)
	}
	return list
})

// List returns the bundled models, in the order of their names.
func List() []job.BundledModel { return slices.Clone(bundled()) }

// Expand fills in the bundled model that m names, if any. What is given beside
// the name replaces the model's own: a key, an entry of define, or a parameter
// or a state of the same name. If nothing of the model is then in use, the result
// does not name it. Expanding the result changes nothing.
func Expand(m *sim.Model, parameters []space.Parameter, constraints []string) (*sim.Model, []space.Parameter, []string, error) {
	if m.Builtin == "" {
		return m, parameters, constraints, nil
	}
	var names []string
	for _, b := range bundled() {
		names = append(names, b.Name)
	}
	var faults fault.List
	if !fault.OneOf(&faults, "builtin", m.Builtin, names...) {
		return nil, nil, nil, faults
	}
	source := bundled()[slices.Index(names, m.Builtin)]
	base := decode(source)
	if constraints == nil {
		constraints = base.Constraints
	}
	parameters = Overlay(base.Parameters, parameters, func(p space.Parameter) string { return p.Name })
	merged := merge(*m, base.Model)
	if untouched := decode(source).Model; !restsOn(merged, &untouched) {
		merged.Builtin = ""
	}
	return merged, parameters, constraints, nil
}

// Overlay returns base with items of the same name replaced, and the other
// items after it. An item that is given twice stays twice, to be refused later.
func Overlay[T any](base, given []T, name func(T) string) []T {
	position := map[string]int{}
	for i, item := range base {
		position[name(item)] = i
	}
	for _, item := range given {
		if i, ok := position[name(item)]; ok {
			base[i] = item
			delete(position, name(item))
		} else {
			base = append(base, item)
		}
	}
	return base
}

func merge(m, base sim.Model) *sim.Model {
	m.Duration, m.Steps = cmp.Or(m.Duration, base.Duration), cmp.Or(m.Steps, base.Steps)
	m.Tolerance, m.MaxSteps = cmp.Or(m.Tolerance, base.Tolerance), cmp.Or(m.MaxSteps, base.MaxSteps)
	m.Agents = m.Agents.Over(base.Agents)
	m.States = Overlay(base.States, m.States, func(s sim.State) string { return s.Name })
	m.Inputs = Overlay(base.Inputs, m.Inputs, func(in sim.Input) string { return in.Name })
	if m.Noises == nil {
		m.Noises = base.Noises
	}
	if base.Define != nil {
		maps.Copy(base.Define, m.Define)
		m.Define = base.Define
	}
	if m.Events == nil {
		m.Events = base.Events
	}
	if m.Outputs == nil {
		m.Outputs = base.Outputs
	}
	return &m
}
