// Package sbml reads models in the Systems Biology Markup Language, Levels 2
// and 3 core, and lowers them to the states, reactions and events of package
// equations. What it cannot run it refuses by name.
//
//	xml.go, document.go   the file, its symbols, and what is unsupported
//	mathml.go, values.go  formulas and symbols, as text in the expression language
//	names.go              how a spec refers to the file
//	lower.go, events.go   the lowered model
//	pilot.go, screening.go,
//	starter.go            a first spec for a file
package sbml

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/sim/equations"
	"github.com/gamut-sim/gamut/pkg/sim/reactions"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// Compile reads the file of a model that has one, and compiles it. The paths of
// its faults are relative to the model.
func Compile(ctx context.Context, m *sim.Model, parameters *space.Space, open table.Opener) (sim.Simulator, sim.Traits, error) {
	data, err := m.SBML.Bytes(ctx, open)
	var d *Document
	if err == nil {
		d, err = Read(data)
	}
	if err != nil {
		var faults fault.List
		faults.Nest("sbml", err)
		return nil, sim.Traits{}, faults
	}
	return d.compile(ctx, m, parameters, open)
}

// compile returns the simulator of the document, with what m gives beside it:
// the duration, the outputs, and any definitions and events of its own.
func (d *Document) compile(ctx context.Context, m *sim.Model, parameters *space.Space, open table.Opener) (sim.Simulator, sim.Traits, error) {
	l := d.lower(m, parameters.Names())
	if l.specFaults.Nest("sbml", l.fileFaults.Err()); len(l.specFaults) > 0 {
		return nil, sim.Traits{}, l.specFaults
	}
	simulator, traits, err := equations.Open(ctx, &l.lowered, parameters, open)
	if err != nil {
		return nil, traits, l.blame(err)
	}
	for _, name := range l.unread {
		traits.Unread = append(traits.Unread, sim.Unread{
			Parameter: name, Reason: "is not an id of the SBML file" + fault.Suggest(name, slices.Sorted(maps.Keys(l.byName))),
		})
	}
	return simulator, traits, nil
}

// lowering turns a document and a spec's model into a model of equations.
type lowering struct {
	*Document
	spec      *sim.Model
	lowered   sim.Model
	molecules string

	// public holds the names that a spec uses, and byName the reverse. names holds
	// those in the lowered model, which differ where a parameter has taken one.
	public, names map[*symbol]string
	byName        map[string]*symbol
	taken         map[string]bool
	// given holds the spec's parameters that replace values, and unread those that nothing uses.
	given  map[*symbol]string
	unread []string
	// These hold what the spec's events set, and what its inputs replace.
	setBySpec, followsInput map[*symbol]bool

	texts, helpers map[quantity]string
	pieces         map[string]string
	subtracting    map[string]bool
	// These measure the formulas so far.
	terms, bytes, depth int

	// origins describes what the lowered model's fields came from, for faults.
	origins                map[string]*element
	specFaults, fileFaults fault.List
}

// fail records a fault of the file, and returns text to stand in for a formula.
func (l *lowering) fail(at *element, format string, args ...any) string {
	addFault(&l.fileFaults, at, format, args...)
	return notANumber
}

func (d *Document) lower(m *sim.Model, parameters []string) *lowering {
	l := &lowering{
		Document: d, spec: m, lowered: *m, molecules: "1", public: d.publicNames(),
		names: map[*symbol]string{}, byName: map[string]*symbol{}, taken: map[string]bool{}, given: map[*symbol]string{},
		setBySpec: map[*symbol]bool{}, followsInput: map[*symbol]bool{}, texts: map[quantity]string{}, helpers: map[quantity]string{},
		pieces: map[string]string{}, subtracting: map[string]bool{}, origins: map[string]*element{},
	}
	l.lowered.SBML, l.lowered.Define, l.lowered.Events = nil, map[string]string{}, nil
	l.lowered.States, l.lowered.Reactions, l.lowered.Outputs = nil, nil, slices.Clone(m.Outputs)
	if m.SBML != nil && m.SBML.Molecules != nil {
		if l.molecules = number(*m.SBML.Molecules); !m.Stochastic || !(*m.SBML.Molecules > 0) {
			l.specFaults.Add("sbml.molecules", "must be above 0, and needs stochastic: true")
		}
	}
	l.nameSymbols(parameters)
	l.lowerSpecEvents()
	for _, name := range slices.Sorted(maps.Keys(m.Define)) {
		l.define(name, l.translate("define."+name, m.Define[name]))
	}
	for i, output := range m.Outputs {
		l.lowered.Outputs[i].Value = l.translate(fault.Index("outputs", i)+".value", output.Value)
	}
	for _, s := range d.symbols {
		if s.name == "reaction" {
			l.lowerReaction(s)
		} else if l.moves(s) {
			l.lowerState(s)
		}
	}
	for _, e := range d.model.list("listOfEvents") {
		l.lowerEvent(e)
	}
	if len(l.lowered.States) == 0 {
		// Rules may still read the time, which a model without states does not have.
		l.lowered.States = []sim.State{{Name: l.fresh("nothing"), Initial: "0", Rate: "0"}}
	}
	return l
}

func (l *lowering) lowerState(s *symbol) {
	state := sim.State{Name: l.state(s), Initial: l.initialState(s)}
	switch {
	case s.rate != nil:
		state.Rate = l.formula(s.rate, frame{})
	case len(s.parts) == 0:
		state.Rate = "0"
	case l.molecules != "1":
		state.Initial = "round(" + state.Initial + ")"
	}
	l.origins[fault.Index("states", len(l.lowered.States))] = s.element
	l.lowered.States = append(l.lowered.States, state)
}

func (l *lowering) lowerReaction(r *symbol) {
	if len(r.parts) == 0 {
		return
	}
	var equation reactions.Equation
	for _, p := range r.parts {
		term := reactions.Term{Coefficient: l.coefficient(p, now), State: l.state(p.species)}
		if p.isReactant {
			equation.Reactants = append(equation.Reactants, term)
		} else {
			equation.Products = append(equation.Products, term)
		}
	}
	// Level 2 calls every reaction reversible by default, so the attribute alone says little.
	if l.spec.Stochastic && r.flag("reversible", true) && l.subtracts(l.value(r, now)) {
		l.fail(r.element, "the reaction %s is reversible, and its net rate does not say how often each direction happens; "+
			`for a stochastic run split it in two or, if it goes one way, mark it reversible="false"`, r.id)
	}
	l.origins[fault.Index("reactions", len(l.lowered.Reactions))] = r.element
	l.lowered.Reactions = append(l.lowered.Reactions, sim.Reaction{Reaction: equation.String(), Rate: times(l.value(r, now), l.molecules)})
}

// subtracts reports whether text, or a name that it uses, has a minus sign.
func (l *lowering) subtracts(text string) bool {
	if _, known := l.subtracting[text]; !known {
		l.subtracting[text] = false
		l.subtracting[text] = strings.Contains(text, " - ") || strings.Contains(text, "(-") ||
			slices.ContainsFunc(reference.FindAllString(text, -1), func(name string) bool { return l.subtracts(l.lowered.Define[name]) })
	}
	return l.subtracting[text]
}

var unknownName = regexp.MustCompile(`unknown name ("[^"]*").*$`)

// blame moves the faults of what was lowered to the lines that it came from.
func (l *lowering) blame(err error) error {
	var faults fault.List
	faults.Nest("", err)
	for i := range faults {
		f := &faults[i]
		head, rest, _ := strings.Cut(f.Field, ".")
		_, isOwn := l.spec.Define[rest]
		if e := l.origins[head]; e != nil {
			f.Field, f.Message = "sbml", "line "+strconv.Itoa(e.line)+": "+strings.TrimSpace(e.name+" "+e.get("id"))+": "+strings.TrimSpace(rest+" "+f.Message)
		} else if head == "states" || head == "reactions" || head == "define" && !isOwn {
			f.Field, f.Message = "sbml", "as equations, its "+f.Field+" "+f.Message
		} else if found := unknownName.FindStringSubmatch(f.Message); found != nil {
			if hint := fault.Suggest(strings.Trim(found[1], `"`), slices.Sorted(maps.Keys(l.byName))); hint != "" {
				f.Message = strings.Replace(f.Message, found[0], "unknown name "+found[1]+hint, 1)
			}
		}
	}
	return faults[:min(len(faults), 2*mostFaults)]
}
