package main

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/kernels/isa"
)

// allocate gives each virtual register a real one by linear scan (Poletto and
// Sarkar, 1999). available counts the real ones of each class. Where too many are
// live, the one that is least used goes to the stack, and the scan starts again.
func (f *function) allocate(available [3]int) {
	for victim := f.scan(available); victim != nil; victim = f.scan(available) {
		f.spill(victim)
		f.simplify()
	}
}

// findLifetimes sets first and last in each register, and returns what it would cost to spill.
func (f *function) findLifetimes() map[*register]float64 {
	cost, placed, loopEnds := map[*register]float64{}, map[label]int{}, map[int]int{}
	for i, in := range f.code {
		for _, r := range in.mentions() {
			if cost[r] == 0 {
				r.first = i
			}
			r.last = i
			cost[r] += math.Pow(8, float64(in.depth)) * either(r.origin == nil, 2.0, 1)
		}
		if start, isLoop := placed[in.label]; isLoop {
			loopEnds[start] = i
		} else if in.op == "label" {
			placed[in.label] = i
		}
	}
	// What is live at the start of a loop must last to its end.
	for _, start := range slices.Sorted(maps.Keys(loopEnds)) {
		for r := range cost {
			if r.first < start && start < r.last {
				r.last = max(r.last, loopEnds[start])
			}
		}
	}
	return cost
}

// scan returns a register to spill, or nil if all have found room.
func (f *function) scan(available [3]int) *register {
	cost := f.findLifetimes()
	holders := collect(len(available), func(class int) []*register { return make([]*register, available[class]) })
	for i, in := range f.code {
		r := in.result
		if r == nil || r.first < i {
			continue
		}
		held := holders[r.class]
		// An instruction that overwrites an operand needs no copy if that is dead.
		// NEON's multiply-add can overwrite only the addend.
		r.n = slices.IndexFunc(held, func(h *register) bool { return h == nil || h.last < i })
		addendOnly := f.level == isa.NEON && (in.op == "mulAdd" || in.op == "mulSub")
		for k, operand := range in.operands {
			if operand.class == r.class && operand.last == i && (k == 2 || !addendOnly) {
				r.n = operand.n
			}
		}
		if r.n < 0 && !addendOnly {
			r.n = slices.IndexFunc(held, func(h *register) bool { return h.last == i })
		}
		if r.n >= 0 {
			held[r.n] = r
			continue
		}
		held = slices.DeleteFunc(held, func(h *register) bool { return slices.Contains(in.mentions(), h) })
		require(r.class != masks && len(held) > 0, "too many registers are live")
		density := func(r *register) float64 { return cost[r] / float64(r.last-r.first) }
		return slices.MinFunc(held, func(a, b *register) int { return cmp.Compare(density(a), density(b)) })
	}
	return nil
}

// spill replaces a register by a short-lived one at each instruction that mentions it.
func (f *function) spill(victim *register) {
	slot := f.frame
	restore := victim.origin
	if restore == nil {
		restore = &instruction{op: "restore", slot: slot}
		f.frame += either(victim.class == integers, 8, f.lanes*f.size)
	}
	var code []*instruction
	for _, in := range f.code {
		if in.result == victim && victim.origin != nil {
			continue
		}
		substitute, restored := &register{class: victim.class, origin: victim.origin}, false
		for _, r := range in.reads() {
			if *r == victim {
				*r, restored = substitute, true
			}
		}
		if restored {
			again := *restore
			again.result, again.depth = substitute, in.depth
			code = append(code, &again)
		}
		if code = append(code, in); in.result == victim {
			in.result = substitute
			code = append(code, &instruction{op: "save", operands: []*register{substitute}, slot: slot, depth: in.depth})
		}
	}
	f.code = code
}
