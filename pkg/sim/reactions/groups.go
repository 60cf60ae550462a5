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
	if p.Fired == zero || p.timed || len(p.Reactions) < fewestGrouped {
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

// chooseGroup counts the sums above the target, which is 0 if nothing happens.
func (p *Process) chooseGroup(s *Step, fires, target node, sums []node) {
	g := p.Graph
	for _, flag := range below(g, fires, target, sums) {
		s.Group = g.Add(s.Group, flag)
	}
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

// Chooser fires one reaction of the group that a step chose.
type Chooser struct {
	// groups are listed from the last, after one that stands for no reaction.
	groups [][]int
	spans  []span
	// changes has width entries for no reaction, and then for each.
	changes []jump
	width   int
}

// span is the part of a table that belongs to a group.
type span struct {
	size  float64
	first int
}

type jump struct {
	state int
	by    float64
}

// Table holds the chances of one run.
type Table []cell

// cell gives one reaction for a draw below cut, and otherwise another.
type cell struct {
	cut       float64
	reactions [2]int32
}

// Chooser returns the chooser of the exact steps, or nil if they need none.
func (p *Process) Chooser() *Chooser {
	if p.groups == nil {
		return nil
	}
	c, cells := &Chooser{groups: [][]int{{-1}}, width: 2}, 0
	for _, gr := range slices.Backward(p.groups) {
		c.groups = append(c.groups, gr.members)
	}
	for _, members := range c.groups {
		c.spans, cells = append(c.spans, span{float64(len(members)), cells}), cells+len(members)
	}
	for _, r := range p.Reactions {
		c.width = max(c.width, len(r.Changes))
	}
	c.changes = make([]jump, (1+len(p.Reactions))*c.width)
	for j, r := range p.Reactions {
		for i, change := range r.Changes {
			by, _ := p.Graph.Value(change.By)
			c.changes[(1+j)*c.width+i] = jump{change.State, by}
		}
	}
	return c
}

// Table returns the alias tables for the values of [Process.Constants].
func (c *Chooser) Table(constants []float64) Table {
	table := Table{{}}
	for _, members := range c.groups[1:] {
		sum := 0.0
		for _, j := range members {
			sum += constants[j]
		}
		var small, large []int
		for _, j := range members {
			share := constants[j] / sum * float64(len(members))
			if share < 1 {
				small = append(small, len(table))
			} else {
				large = append(large, len(table))
			}
			table = append(table, cell{share, [2]int32{int32(j + 1), int32(j + 1)}})
		}
		for len(small) > 0 && len(large) > 0 {
			filled, donor := &table[small[0]], &table[large[0]]
			filled.reactions[1], small = donor.reactions[0], small[1:]
			if donor.cut -= 1 - filled.cut; donor.cut < 1 {
				small, large = append(small, large[0]), large[1:]
			}
		}
	}
	return table
}

// Fire changes the states of each lane that has a table, by its group and a
// uniform draw, and records the reaction in fired.
func (c *Chooser) Fire(tables []Table, group, draw, fired *autodiff.Register, states []*autodiff.Register) {
	spans, changes, width := c.spans, c.changes, c.width
	for lane, table := range tables[:min(len(tables), autodiff.Lanes)] {
		span := spans[int(group[lane])]
		within := draw[lane] * span.size
		whole := int(within)
		cell, side := &table[span.first+whole], 0
		if within-float64(whole) >= cell.cut {
			side = 1
		}
		reaction := int(cell.reactions[side])
		fired[lane] = float64(reaction)
		for _, change := range changes[reaction*width:][:width] {
			states[change.state][lane] += change.by
		}
	}
}
