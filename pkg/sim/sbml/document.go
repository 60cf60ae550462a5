package sbml

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/pkg/fault"
)

// Document is an SBML file that uses nothing unsupported.
type Document struct {
	model     *element
	functions map[string]*element
	// symbols are in the order of the file. ids holds all but the local parameters.
	symbols []*symbol
	ids     map[string]*symbol
	// allowsBlanks is set from Level 3 Version 2 on, where a formula may be left out.
	allowsBlanks bool
	faults       fault.List
}

// symbol is something that has a value: a compartment, a species, a parameter,
// a stoichiometry or the rate of a reaction.
type symbol struct {
	*element
	id string
	// These are formulas, or nil.
	initial, assignment, rate *element
	// setByEvent is set if an event of the file assigns it.
	setByEvent bool

	// A species has a compartment, and takes part in reactions.
	compartment *symbol
	parts       []part
	// A compartment has contents.
	contents []*symbol
	// A reaction has parts and local parameters, which know their reaction.
	locals   map[string]*symbol
	reaction *symbol
}

// part is a species as a reactant or a product.
type part struct {
	reaction, species, stoichiometry *symbol
	isReactant                       bool
}

func (s *symbol) isSpecies() bool { return s.name == "species" }

// isAmount reports whether a species' id stands for its amount, and not its concentration.
func (s *symbol) isAmount() bool {
	return s.flag("hasOnlySubstanceUnits", false) || strings.TrimRight(s.compartment.get("spatialDimensions"), ".0") == "" &&
		s.compartment.get("spatialDimensions") != ""
}

// grammar lists what each element may hold. A list holds what its name says.
var grammar = map[string]string{
	"sbml": "model",
	"model": "listOfFunctionDefinitions listOfUnitDefinitions listOfCompartmentTypes listOfSpeciesTypes listOfCompartments listOfSpecies " +
		"listOfParameters listOfInitialAssignments listOfRules listOfConstraints listOfReactions listOfEvents",
	"listOfFunctionDefinitions": "functionDefinition", "listOfCompartments": "compartment", "listOfSpecies": "species",
	"listOfParameters": "parameter", "listOfLocalParameters": "localParameter", "listOfInitialAssignments": "initialAssignment",
	"listOfRules": "assignmentRule rateRule algebraicRule", "listOfReactions": "reaction", "listOfEvents": "event",
	"listOfReactants": "speciesReference", "listOfProducts": "speciesReference", "listOfEventAssignments": "eventAssignment",
	"reaction":         "listOfReactants listOfProducts listOfModifiers kineticLaw",
	"kineticLaw":       "math listOfParameters listOfLocalParameters",
	"event":            "trigger delay priority listOfEventAssignments",
	"speciesReference": "stoichiometryMath",
}

// Read parses a file, which may be gzipped. It returns a [fault.List] that
// names whatever the file uses and Gamut does not support.
func Read(data []byte) (*Document, error) {
	root, err := readXML(data)
	switch {
	case err != nil:
	case root == nil:
		err = errors.New("the file is not SBML: it has no <sbml> element")
	case root.get("level") != "2" && root.get("level") != "3":
		err = fault.New("", "SBML Level %.10s is not supported; convert the file to Level 2 or 3", root.get("level"))
	case root.child("model") == nil:
		err = errors.New("the file has no <model>")
	}
	d := &Document{model: root.child("model"), functions: map[string]*element{}, ids: map[string]*symbol{}}
	if d.faults.Nest("", err); err == nil {
		d.allowsBlanks = root.get("level") == "3" && root.get("version") != "1"
		root.walk(d.checkSupport)
	}
	if len(d.faults) == 0 {
		d.readSymbols()
		d.readAssignments()
	}
	if len(d.faults) > 0 {
		return nil, d.faults
	}
	return d, nil
}

// mostFaults keeps a file with one mistake in every reaction from filling a screen.
const mostFaults = 10

func addFault(faults *fault.List, at *element, format string, args ...any) {
	f := fault.Fault{Message: fmt.Sprintf("line %d: %s", at.line, fmt.Sprintf(format, args...))}
	if len(*faults) < mostFaults && !slices.Contains(*faults, f) {
		*faults = append(*faults, f)
	}
}

func (d *Document) fail(at *element, format string, args ...any) {
	addFault(&d.faults, at, format, args...)
}

func (d *Document) checkSupport(e *element) {
	if allowed, checked := grammar[e.name]; checked {
		for _, c := range e.children {
			if len(d.faults) >= mostFaults {
				return
			} else if !slices.Contains(strings.Fields(allowed), c.name) {
				d.fail(c, "<%.40s> does not belong in <%s>", c.name, e.name)
			} else if !strings.HasPrefix(e.name, "listOf") && e.child(c.name) != c {
				d.fail(c, "<%s> has a second <%s>", e.name, c.name)
			}
		}
	}
	switch symbol := csymbol(e); {
	case len(e.children) > MaxListed:
		d.fail(e, "<%.40s> has %d entries, and the limit is %d", e.name, len(e.children), MaxListed)
	case e.name == "algebraicRule" && e.math() != nil:
		d.fail(e, "algebraic rules are not supported")
	case e.name == "constraint" && e.math() != nil:
		d.fail(e, "constraints are not supported; remove this one, and test its condition in an output")
	case e.name == "reaction" && e.flag("fast", false):
		d.fail(e, "fast reactions are not supported, and %.40s is one", e.get("id"))
	case e.name == "reaction" && (e.child("kineticLaw") == nil || e.math("kineticLaw") == nil && !d.allowsBlanks):
		d.fail(e, "the reaction %.40s has no kinetic law", e.get("id"))
	case e.name == "math" && len(e.children) > 1:
		d.fail(e, "<math> holds more than one formula")
	case symbol == "delay":
		d.fail(e, "the function delay is not supported, though the delays of events are")
	}
}

var validID = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// add declares a symbol among the given ones. One without an id is known only to its owner.
func (d *Document) add(e *element, among map[string]*symbol) *symbol {
	s := &symbol{element: e, id: e.get("id")}
	switch {
	case s.id == "" && e.name == "speciesReference":
	case !validID.MatchString(s.id) || len(s.id) > 500:
		d.fail(e, "the id %.40q is not letters, digits and _, with no digit first", s.id)
	case among[s.id] != nil:
		d.fail(e, "the id %.40s is also that of line %d", s.id, among[s.id].line)
	default:
		among[s.id], d.symbols = s, append(d.symbols, s)
	}
	return s
}

// find returns the symbol that an attribute names, which is of one of some kinds.
func (d *Document) find(e *element, attribute string, kinds ...string) *symbol {
	s := d.ids[e.get(attribute)]
	if s == nil || !slices.Contains(kinds, s.name) {
		d.fail(e, "<%s> has the %s %.40q, and the file has no such %s", e.name, attribute, e.get(attribute), strings.Join(kinds, " or "))
		return &symbol{element: &element{}}
	}
	return s
}

func (d *Document) readSymbols() {
	for _, e := range d.model.list("listOfFunctionDefinitions") {
		d.functions[e.get("id")] = e
	}
	for _, e := range slices.Concat(d.model.list("listOfCompartments"), d.model.list("listOfSpecies"), d.model.list("listOfParameters")) {
		if s := d.add(e, d.ids); s.isSpecies() {
			s.compartment = d.find(e, "compartment", "compartment")
			s.compartment.contents = append(s.compartment.contents, s)
		}
	}
	for _, e := range d.model.list("listOfReactions") {
		r := d.add(e, d.ids)
		r.assignment, r.locals = e.math("kineticLaw"), map[string]*symbol{}
		for _, local := range slices.Concat(e.list("kineticLaw", "listOfParameters"), e.list("kineticLaw", "listOfLocalParameters")) {
			d.add(local, r.locals).reaction = r
		}
		reactants := e.list("listOfReactants")
		for i, reference := range slices.Concat(reactants, e.list("listOfProducts")) {
			p := part{r, d.find(reference, "species", "species"), d.add(reference, d.ids), i < len(reactants)}
			p.stoichiometry.assignment = reference.math("stoichiometryMath")
			if !p.species.flag("boundaryCondition", false) && !p.species.flag("constant", false) {
				r.parts, p.species.parts = append(r.parts, p), append(p.species.parts, p)
			}
		}
	}
}

// readAssignments hands rules and initial assignments to their symbols. One
// without a formula does nothing, as Level 3 Version 2 has it.
func (d *Document) readAssignments() {
	target := func(e *element, attribute string) *symbol {
		return d.find(e, attribute, "species", "parameter", "compartment", "speciesReference")
	}
	for _, e := range d.model.list("listOfRules") {
		if e.math() == nil {
			continue
		}
		switch s := target(e, "variable"); {
		case cmp.Or(s.assignment, s.rate) != nil:
			d.fail(e, "%s has a second rule", s.id)
		case len(s.parts) > 0:
			d.fail(e, "%s is changed by both a rule and reactions; make it a boundary condition", s.id)
		case e.name == "rateRule":
			s.rate = e.math()
		default:
			s.assignment = e.math()
		}
	}
	for _, e := range d.model.list("listOfInitialAssignments") {
		if e.math() != nil {
			target(e, "symbol").initial = e.math()
		}
	}
	for _, event := range d.model.list("listOfEvents") {
		for _, e := range event.list("listOfEventAssignments") {
			if s := target(e, "variable"); e.math() != nil && s.assignment != nil {
				d.fail(e, "%s is set by both an event and an assignment rule", s.id)
			} else if e.math() != nil {
				s.setByEvent = true
			}
		}
	}
}
