package reactions

import (
	"slices"

	"github.com/gamut-sim/gamut/pkg/autodiff"
)

// A step spends several vector instructions on each reaction, whether or not it
// happens. In a large network it is quicker to choose only a group there, and
// leave the rest to a table. This is the partial-propensity method of Ramaswamy,
// González-Segredo and Sbalzarini (2009), with Walker's alias tables.

// group holds reactions whose rates differ by constant factors.
type group struct {
	varying node
	members []int
}

// fewestGrouped is the number of reactions from which a table is quicker.
const fewestGrouped = 8

func (p *Process) findGroups() (groups []group) {
	g, index := p.Graph, map[node]int{}
	if p.Fired == zero || p.timed || len(p.Reactions) < fewestGrouped || len(p.counts) == 0 {
		return nil
	}
	for j, r := range p.Reactions {
		if slices.ContainsFunc(r.Changes, func(c Change) bool { return g.Op(c.By) != autodiff.Const }) {
			return nil
		}
		varying := p.factorise(r.Rate).varying
		if _, known := index[varying]; !known {
			index[varying], groups = len(groups), append(groups, group{varying: varying})
		}
		groups[index[varying]].members = append(groups[index[varying]].members, j)
	}
	return groups
}

// Groups returns the number of groups, which is 0 if steps need no [Chooser].
func (p *Process) Groups() int { return len(p.groups) }

// Constants returns the constant factor of each rate, for [Chooser.Table]. It is
// nil if steps need no chooser.
func (p *Process) Constants() (constants []node) {
	for _, r := range p.Reactions {
		if p.groups != nil {
			constants = append(constants, p.factorise(r.Rate).constant)
		}
	}
	return constants
}

func (p *Process) groupSums() []node {
	g, constants, rates := p.Graph, p.Constants(), make([]node, len(p.groups))
	for i, gr := range p.groups {
		for _, j := range gr.members {
			rates[i] = g.Add(rates[i], constants[j])
		}
		rates[i] = g.Mul(rates[i], gr.varying)
	}
	return p.runningSums(rates)
}

// chooseGroup leaves the choice to a [Chooser], and weighs the group that it will find.
func (p *Process) chooseGroup(s *Step, fires, target node, sums []node) {
	g := p.Graph
	s.Target, s.Sums = aim(g, fires, target), sums
	for i, chosen := range choose(g, fires, target, sums) {
		s.weighLog(g, chosen, p.groups[i].varying)
	}
	p.weighFired(s)
}

// weighFired adds to the score what the last step could not know: which constant was chosen.
func (p *Process) weighFired(s *Step) {
	for j, constant := range p.Constants() {
		s.weighLog(p.Graph, p.Graph.Equal(p.Fired, p.Graph.Const(float64(j+1))), constant)
	}
}
