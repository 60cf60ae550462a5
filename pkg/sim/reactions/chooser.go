package reactions

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/simd"
	"github.com/gamut-sim/gamut/pkg/autodiff"
)

// Chooser fires the reaction that a step's target falls on: it finds the group,
// and looks up a member. It is safe for concurrent use.
type Chooser struct {
	// groups are listed from the last, after one that stands for no reaction.
	groups [][]int
	spans  []span
	// changes holds each reaction's first two changes, then its next two, and so
	// on, as [simd.AddAt] takes them. Reactions are counted from 1.
	changes [][][4]float64
	scored  bool
}

// span is the part of a table that belongs to a group.
type span struct{ size, first uint64 }

// Table holds the chances of one run.
type Table []cell

// cell gives one reaction with the chance cut/2⁶⁴, and otherwise another.
type cell struct {
	cut       uint64
	reactions [2]int32
}

// Chooser returns the chooser of the exact steps, or nil if they need none. It
// says what it fired only if the steps are scored.
func (p *Process) Chooser(scored bool) *Chooser {
	if p.groups == nil {
		return nil
	}
	c, cells := &Chooser{groups: [][]int{{-1}}, scored: scored}, 0
	for _, gr := range slices.Backward(p.groups) {
		c.groups = append(c.groups, gr.members)
	}
	for _, members := range c.groups {
		c.spans, cells = append(c.spans, span{uint64(len(members)), uint64(cells)}), cells+len(members)
	}
	for j, r := range p.Reactions {
		for i, change := range r.Changes {
			if i/2 == len(c.changes) {
				c.changes = append(c.changes, make([][4]float64, 1+len(p.Reactions)))
			}
			term := c.changes[i/2][1+j][2*(i%2):]
			term[0] = float64(slices.Index(p.counts, p.States[change.State]))
			term[1], _ = p.Graph.Value(change.By)
		}
	}
	return c
}

// Table returns the alias tables for the values of [Process.Constants].
func (c *Chooser) Table(constants []float64) Table {
	table := Table{{}}
	for _, members := range c.groups[1:] {
		sum, shares, cells := 0.0, make([]float64, len(members)), make([]cell, len(members))
		for _, j := range members {
			sum += constants[j]
		}
		var small, large []int
		for i, j := range members {
			cells[i].reactions = [2]int32{int32(j + 1), int32(j + 1)}
			if shares[i] = constants[j] / sum * float64(len(members)); shares[i] < 1 {
				small = append(small, i)
			} else {
				large = append(large, i)
			}
		}
		for ; len(small) > 0 && len(large) > 0; small = small[1:] {
			filled, donor := small[0], large[0]
			cells[filled].cut, cells[filled].reactions[1] = uint64(max(shares[filled], 0)*0x1p64), cells[donor].reactions[0]
			if shares[donor] -= 1 - shares[filled]; shares[donor] < 1 {
				small, large = append(small, donor), large[1:]
			}
		}
		table = append(table, cells...)
	}
	return table
}

// Lanes holds the registers of a machine that a chooser works on.
type Lanes struct {
	// Target and Sums are those of a [Step], and Word holds random bits.
	Target, Word *autodiff.Register
	Sums         []autodiff.Register
	// Counts are the states that reactions change, and Fired is that of [Settings].
	Counts []autodiff.Register
	Fired  *autodiff.Register
	room   *room
}

// room is allocated on its own, which aligns it for the kernels.
type room struct {
	terms  [4]autodiff.Register
	chosen [autodiff.Lanes]uint64
}

// Fire changes the counts of each lane that has a table.
func (c *Chooser) Fire(tables []Table, l *Lanes) {
	if l.room == nil {
		l.room = new(room)
	}
	spans, r, words, fired := c.spans, l.room, l.Word[:len(tables)], l.Fired[:len(tables)]
	simd.Rank(&r.chosen, l.Target, l.Sums)
	for lane, table := range tables {
		span := spans[r.chosen[lane]]
		whole, fraction := bits.Mul64(math.Float64bits(words[lane]), span.size)
		cell, side := &table[span.first+whole], 0
		if fraction >= cell.cut {
			side = 1
		}
		r.chosen[lane] = uint64(cell.reactions[side])
	}
	for _, changes := range c.changes {
		for lane := range fired {
			change := &changes[r.chosen[lane]]
			r.terms[0][lane], r.terms[1][lane], r.terms[2][lane], r.terms[3][lane] = change[0], change[1], change[2], change[3]
		}
		simd.AddAt(l.Counts, &r.terms)
	}
	for lane := 0; c.scored && lane < len(fired); lane++ {
		fired[lane] = float64(int(r.chosen[lane]))
	}
}
