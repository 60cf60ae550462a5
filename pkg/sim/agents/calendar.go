package agents

import "math/bits"

// calendar is a queue of moves by their step, at a constant cost for each.
type calendar struct {
	// The moves of a step form a list that starts at entries[first[step]] and
	// ends at entry 0, which is unused.
	first   []int32
	entries []entry
	// busy has a bit for each step that has moves.
	busy []uint64
}

type entry struct {
	move
	next int32
}

func newCalendar(steps int) calendar {
	return calendar{make([]int32, steps+1), make([]entry, 1), make([]uint64, steps/64+1)}
}

func (c *calendar) add(step int32, mv move) {
	c.entries = append(c.entries, entry{mv, c.first[step]})
	c.first[step] = int32(len(c.entries) - 1)
	c.busy[step>>6] |= 1 << (step & 63)
}

// take removes the earliest step that has moves, which must not be before
// from, and returns it with its first entry. With none left the entry is 0, and
// the calendar is as new.
func (c *calendar) take(from int32) (step, first int32) {
	for word := from >> 6; int(word) < len(c.busy); word++ {
		if busy := c.busy[word]; busy != 0 {
			c.busy[word] = busy & (busy - 1)
			step = word<<6 + int32(bits.TrailingZeros64(busy))
			first, c.first[step] = c.first[step], 0
			return step, first
		}
	}
	c.entries = c.entries[:1]
	return 0, 0
}
