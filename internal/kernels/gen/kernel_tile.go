package main

import (
	"go/types"
	"slices"
	"strings"
)

// rowLength is the number of lanes in a simd32.Row.
const rowLength, rowShift = 1 << 6, 6

// formula is a kernel of package simd32 that treats every lane of a tile alike.
// Its slices are checked to be as long as the first, but not to hold the rows that it names.
type formula struct {
	name, parameters, doc string
	body                  func()
}

// place is an argument of a formula, or a row of one. A float32, alone or in a slice,
// stands for a row that has it in every lane.
type place struct {
	argument string
	row      int
	moving   bool // row counts from the current step of [forRows]
}

func arg(name string) place { return place{argument: name} }

// at is a fixed row of an argument; next is a row counted from the loop's.
func (p place) at(row int) place   { return place{p.argument, row, false} }
func (p place) next(row int) place { return place{p.argument, row, true} }

// walk is where the formula being recorded has got to.
var walk struct {
	starts      pointers  // of the current lanes, in each argument's first row
	row, offset *register // the step of [forRows], in rows and in elements
}

func (p place) address() address {
	return walk.starts[p.argument].by(either(p.moving, walk.offset, nil)).at(p.row * rowLength)
}

func (p place) write(v value) { p.address().write(v) }

func (p place) read() *register {
	switch find(p.argument).String() {
	case "float32":
		return number(p.argument)
	case "[]float32":
		return walk.starts[p.argument].by(walk.row).broadcast()
	}
	return p.address().read()
}

// forRows repeats body for each whole group of stride rows in the first slice.
func forRows(stride int, body func()) {
	first := slices.IndexFunc(fn.arguments, func(p *types.Var) bool { return find(p.Name()).isSlice() })
	walk.row, walk.offset = counter(0), counter(0)
	while(walk.row, "<=", add(length(fn.arguments[first].Name()), -stride), func() {
		body()
		step(walk.row, stride)
		step(walk.offset, stride*rowLength)
	})
}

// onTiles returns kernels that run formulas on each vector of a row in turn.
func onTiles(lists ...[]formula) (kernels []kernel) {
	for _, f := range slices.Concat(lists...) {
		kernels = append(kernels, kernel{name: f.name, parameters: f.parameters, doc: f.doc, sameLengths: true, body: func() {
			walk.starts = allPointers()
			repeat(counter(rowLength/fn.lanes), func() {
				f.body()
				for _, p := range fn.arguments {
					if !strings.HasSuffix(p.Type().String(), "float32") {
						walk.starts[p.Name()].advance(fn.lanes)
					}
				}
			})
		}})
	}
	return kernels
}
