package main

import "github.com/gamut-sim/gamut/internal/kernels/isa"

// location is somewhere that a vector can be read from and written to.
type location interface {
	read() *register
	write(v value)
}

// address is the location base + index + offset, counted in elements.
type address struct {
	base, index *register
	offset      int
	pastBytes   int       // a further offset, for an integer
	mask        *register // if set, only its lanes are touched, and the others read as zero
	bytes       int       // if set, only so many are touched: one element's, or 16
}

func (a address) at(offset int) address         { a.offset += offset; return a }
func (a address) vector(i int) address          { return a.at(i * fn.lanes) }
func (a address) within(mask *register) address { a.mask = mask; return a }
func (a address) firstElements(n int) address   { a.bytes = n * fn.size; return a }

// by returns an address that follows index as that changes, and plus one that does not.
func (a address) by(index *register) address {
	require(a.index == nil, "an address takes one index: use plus for the first")
	a.index = index
	return a
}

func (a address) plus(index *register) address { return a.by(index).cursor() }

func (a address) read() *register      { return a.access("load") }
func (a address) broadcast() *register { return a.access("broadcast") }
func (a address) write(v value) {
	emit(instruction{op: "store", operands: []*register{load(v)}, at: a})
}

// vectors loads count of them, from a on.
func (a address) vectors(count int) []*register {
	return collect(count, func(v int) *register { return a.vector(v).read() })
}

func store(to location, v value)     { to.write(v) }
func increase(sum location, v value) { store(sum, add(sum, v)) }

func (a address) access(op string) *register {
	return emit(instruction{op: op, result: &register{class: vectors}, at: a})
}

// cursor returns the same address in a register of its own, which may advance.
func (a address) cursor() address {
	return address{base: emit(instruction{op: "address", result: &register{class: integers, slice: a.base.slice}, at: a})}
}

// advance moves an address by an integer, and with it all that share its base.
func (a address) advance(by value) {
	offset, _ := by.(int)
	index, _ := by.(*register)
	set(a.base, address{base: a.base, index: index, offset: offset}.cursor().base)
}

// unsigned returns the integer of some size that lies so many bytes past a.
func (a address) unsigned(offset, size int) *register {
	a.pastBytes, a.bytes = offset, size
	return emit(instruction{op: "load", result: &register{class: integers}, at: a})
}

// prefetch asks for the cache line at a.
func (a address) prefetch() {
	if fn.isX86() {
		emit(instruction{op: "prefetch", at: a})
	}
}

// firstLanes returns the mask of the first count lanes, from one to all. Plain Go needs none.
func firstLanes(count *register) *register {
	require(fn.size == 8, "a part of a vector can be masked for float64 alone")
	switch fn.level {
	case isa.Go:
		return nil
	case isa.AVX512:
		return emit(instruction{op: "toMask", result: &register{class: masks}, operands: []*register{apply("lowBits", counter(-1), count)}})
	}
	// A window that slides back from the zeros on to the ones that the constants start with.
	ones := emit(instruction{op: "constants", result: &register{class: integers}})
	return load(address{base: ones, index: negate(count), offset: leadingOnes})
}

// lane returns lane i of v in every lane. Of float32, it serves the first four alone.
func lane(v *register, i int) *register {
	switch {
	case fn.lanes == 1:
		return v
	case fn.level == isa.AVX512 && fn.size == 8:
		return apply("permute", bits(uint64(i)), v)
	}
	return apply("lane", v, immediate(i))
}

// zip interleaves pieces of 4 or 8 bytes from a and b. Within each 16 bytes, low
// has those of the lower halves and high those of the upper.
func zip(a, b *register, bytes int) (low, high *register) {
	return shuffle("zipLow", bytes, a, b), shuffle("zipHigh", bytes, a, b)
}

// shuffle applies an operation that moves pieces of so many bytes.
func shuffle(op string, bytes int, operands ...*register) *register {
	return emit(instruction{op: op, result: &register{class: vectors}, operands: operands, at: address{bytes: bytes}})
}

// fold combines vectors, whose number is a power of two, by halves: the first half
// with the second, and so on through the lanes, until so many lanes are left. The
// order is the same for every level that starts from the same number of lanes in all.
func fold(all []*register, lanes int, combine func(a, b value) *register) *register {
	if half := len(all) / 2; half > 0 {
		return fold(collect(half, func(i int) *register { return combine(all[i], all[half+i]) }), lanes, combine)
	}
	v := all[0]
	for half := fn.lanes / 2; half >= lanes; half /= 2 {
		if half == 1 {
			return combine(v, shuffle("zipHigh", 8, v, v))
		}
		v = combine(v, shuffle("upper", half*fn.size, v))
	}
	return v
}
