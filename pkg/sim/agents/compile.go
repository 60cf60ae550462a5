package agents

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/gamut-sim/gamut/pkg/autodiff"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/sim/network"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// Compile checks a model of the agents form and returns its simulator. It is
// quick: the network is built by the first run. Faults are a [fault.List] with
// paths relative to the model.
func Compile(ctx context.Context, m *sim.Model, s *space.Space, open table.Opener) (sim.Simulator, sim.Traits, error) {
	var (
		faults fault.List
		fixed  *attributes
		ids    []string
		err    error
	)
	if source := m.Agents.Attributes; source != nil {
		if fixed, err = readAttributes(ctx, *source, open); err != nil {
			return nil, sim.Traits{}, fault.Under("agents.attributes", err)
		}
		ids = fixed.ids
	}
	plan, err := network.New(ctx, m.Agents.Network, open, ids...)
	if faults.Nest("agents.network", err); err == nil && fixed != nil {
		faults.Nest("agents.attributes", fixed.match(plan))
	}
	compileBy := func(moving []int) (*model, error) { return compileModel(m, s, plan, fixed, moving) }
	compiled, err := compileBy(slices.DeleteFunc(slices.Clone(s.Free()), s.Discrete))
	if faults.Nest("", err); len(faults) > 0 {
		return nil, sim.Traits{}, faults
	}
	traits := sim.Traits{Outputs: compiled.report.columns, Stochastic: true, Network: plan.Read, Bytes: compiled.bytes()}
	for _, state := range m.Agents.States {
		traits.States = append(traits.States, "share("+strconv.Quote(state)+")")
	}
	return &simulator{model: compiled, compileBy: compileBy}, traits, nil
}

// compileModel compiles a model that is differentiated by the moving parameters.
func compileModel(m *sim.Model, s *space.Space, plan *network.Plan, fixed *attributes, moving []int) (*model, error) {
	c := &compiler{graph: autodiff.NewGraph(), model: &model{network: plan}, position: map[autodiff.Node]int{}}
	c.scope = autodiff.NewScope(c.graph)
	c.checkSteps(m)
	c.declareParameters(s, moving)
	c.declareAttributes(fixed)
	if !c.declareStates(m.Agents.States) {
		return nil, c.faults
	}
	c.aliasAttributes(fixed, m)
	c.declareSummaries()
	c.faults.Nest("define", c.scope.Define(m.Define))
	initial := c.parseInitial(m.Agents.Initial, "")
	counts := c.parseCounts(m.Agents)
	chances := c.parseTransitions(m.Agents.Transitions)
	outputs := c.parseOutputs(m.Outputs)
	if len(c.faults) > 0 {
		return nil, c.faults
	}

	beforeSummaries := c.inputs[:c.model.inputs.summary(0)]
	c.model.initial = c.compileFormulas(beforeSummaries, initial)
	c.model.chances = c.compileFormulas(beforeSummaries, chances)
	c.compileReport(outputs)
	c.findReads(chances)
	c.findProfiles(fixed)
	c.model.contagion = c.findContagion(chances)
	if plan != nil { // a faulty network has none
		c.model.busy = busyMoves(c.model)
	}
	c.model.thresholds = c.findThresholds(slices.Concat(initial, chances)...)
	if counts != nil {
		c.model.counts = c.compileFormulas(beforeSummaries, counts)
		for _, input := range c.graph.Inputs(counts...) { // a count moves in jumps
			c.model.thresholds = append(c.model.thresholds, c.position[input])
		}
	}
	return c.model, c.faults.Err()
}

// compiler turns a spec into a model.
type compiler struct {
	model  *model
	faults fault.List
	graph  *autodiff.Graph
	// growing guards the graph once runs may add derivatives to it.
	growing sync.Mutex
	scope   *autodiff.Scope
	// inputs holds the node of each input, as the model's layout orders them.
	// position is its inverse.
	inputs   []autodiff.Node
	position map[autodiff.Node]int
	// subjects and times are those of the model's report.
	subjects, times []autodiff.Node
	series          map[autodiff.Node]series
}

func (c *compiler) addInput(n autodiff.Node) autodiff.Node {
	c.position[n], c.inputs = len(c.inputs), append(c.inputs, n)
	return n
}

func (c *compiler) checkSteps(m *sim.Model) {
	c.model.steps = MaxSteps // so that a fault here causes none in the outputs
	switch {
	case m.Steps == nil:
		c.faults.Add("steps", "is required for an agent model")
	case *m.Steps < 1 || *m.Steps > MaxSteps:
		c.faults.Add("steps", "must be from 1 to %d, not %d", MaxSteps, *m.Steps)
	default:
		c.model.steps = *m.Steps
	}
}

func (c *compiler) declareParameters(s *space.Space, moving []int) {
	m := c.model
	m.parameters, m.columns = s.Names(), slices.Clone(moving)
	m.inputs = layout{moving: len(moving), parameters: s.Len()}
	// The graph is built in one order whichever move, so that it rounds alike.
	nodes := s.Declare(c.scope)
	for i := range nodes {
		if !slices.Contains(moving, i) {
			m.columns = append(m.columns, i)
		}
	}
	for _, i := range m.columns {
		c.addInput(nodes[i])
	}
	for _, name := range []string{"t", "degree"} {
		if _, taken := c.scope.Lookup(name); taken {
			c.faults.Add("agents", "a parameter is called %s, which has its own meaning in an agent model; rename it", name)
		}
		c.addInput(c.scope.Declare(name))
	}
}

// declareStates reports whether there are states for expressions to name.
func (c *compiler) declareStates(names []string) bool {
	if len(names) < 2 || len(names) > MaxStates {
		c.faults.Add("agents.states", "must list from 2 to %d states, not %d", MaxStates, len(names))
		return false
	}
	c.model.states, c.model.inputs.states = names, len(names)
	for i, name := range names {
		share := c.graph.Input("share(" + name + ")")
		c.addInput(share)
		if _, taken := c.scope.Lookup(name); taken {
			c.faults.Add(fault.Index("agents.states", i), "the name %s is already in use", name)
		} else if !autodiff.IsName(name) {
			c.faults.Add(fault.Index("agents.states", i), "%q is not a name: use letters, digits and _, with no digit first", name)
		} else {
			c.scope.Bind(name, share)
		}
	}
	for _, name := range names {
		c.addInput(c.graph.Input("neighbours(" + name + ")"))
	}
	c.declareOfState("share", c.model.inputs.share)
	c.declareOfState("neighbours", c.model.inputs.neighbours)
	return true
}

// declareOfState adds a function whose argument names a state.
func (c *compiler) declareOfState(function string, input func(s int) int) {
	c.scope.Func(function, 1, func(call autodiff.Call) (autodiff.Node, error) {
		name, _ := call.Word(0)
		s := slices.Index(c.model.states, name)
		if s < 0 {
			return autodiff.Zero, call.Errorf("%s takes the name of a state%s", function, fault.Suggest(name, c.model.states))
		}
		return c.inputs[input(s)], nil
	})
}

// state returns the state of a name, or records a fault of field.
func (c *compiler) state(field, name string) (s state, ok bool) {
	ok = fault.OneOf(&c.faults, field, name, c.model.states...)
	return state(max(slices.Index(c.model.states, name), 0)), ok
}

// parse returns the node of an expression that may read only the inputs
// numbered below limit, as the hint says.
func (c *compiler) parse(field, text string, limit int, hint string) autodiff.Node {
	n, err := c.scope.Parse(text)
	c.faults.Nest(field, err)
	for _, input := range c.graph.Inputs(n) {
		if i, isInput := c.position[input]; !isInput || i >= limit {
			c.faults.Add(field, "cannot read %s: %s", c.graph.Name(input), hint)
		}
	}
	return n
}

// parseInitial returns the probability of starting in each state. That of the
// first is left at zero, as it takes the rest.
func (c *compiler) parseInitial(initial map[string]string, suffix string) []autodiff.Node {
	nodes := make([]autodiff.Node, len(c.model.states))
	for _, name := range slices.Sorted(maps.Keys(initial)) {
		field := fault.Join("agents.initial", name)
		s, known := c.state(field, name)
		if known && s == 0 {
			c.faults.Add(field, "must be left out: the first state takes the agents that the others leave")
		}
		nodes[s] = c.parse(field+suffix, initial[name], c.model.inputs.parameters, "a first state depends on parameters alone")
	}
	return nodes
}

// parseCounts returns how many agents are placed in each state, or nil if no
// state has a count.
func (c *compiler) parseCounts(a *sim.Agents) []autodiff.Node {
	if len(a.InitialCounts) == 0 {
		return nil
	}
	counts := map[string]string{}
	for name, count := range a.InitialCounts {
		counts[name] = count.Count
	}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		if _, both := a.Initial[name]; both {
			c.faults.Add(fault.Join("agents.initial", name), "has both a probability and a count")
		}
	}
	return c.parseInitial(counts, ".count")
}

func (c *compiler) parseTransitions(transitions []sim.Transition) []autodiff.Node {
	m := c.model
	if len(transitions) == 0 || len(transitions) > MaxTransitions {
		c.faults.Add("agents.transitions", "must list from 1 to %d transitions, not %d", MaxTransitions, len(transitions))
		return nil
	}
	m.exits = make([][]int32, len(m.states))
	chances := make([]autodiff.Node, len(transitions))
	for k, t := range transitions {
		field := fault.Index("agents.transitions", k)
		from, known := c.state(field+".from", t.From)
		to, _ := c.state(field+".to", t.To)
		if known && t.From == t.To {
			c.faults.Add(field+".to", "must differ from the state that it leaves")
		}
		m.transitions = append(m.transitions, transition{from, to})
		m.exits[from] = append(m.exits[from], int32(k))
		chances[k] = c.parse(field+".probability", t.Probability, m.inputs.summary(0), "only outputs summarise the path")
	}
	return chances
}
