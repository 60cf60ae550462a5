package main

import (
	"fmt"
	"go/format"

	"github.com/gamut-sim/gamut/internal/kernels/isa"
)

// A kernel's body computes nothing. Each call such as add or store records an
// instruction, so Go's own loops and conditions act while it is being recorded.
//
// A formula of each element needs less than this: see [elementwise] and
// [reduction] for float64, and [formula] for the flow's tiles of float32.
func Example() {
	lift := kernel{
		name: "Lift", parameters: "dst, x []float64, by float64", doc: "sets dst = |x| + by.", sameLengths: true,
		body: func() {
			dst, x := pointer("dst"), pointer("x")
			eachVector(length("dst"), 4, func(spans []span) { // four vectors at a time, and then the rest
				for _, s := range spans {
					store(s.of(dst), add(abs(s.of(x)), number("by")))
				}
			})
		},
	}
	text, err := format.Source([]byte(printGo([]*function{record(lift, nil, isa.Go, 8)})))
	check(err)
	fmt.Printf("%s", text)
	// Output:
	// func liftGo(dst, x []float64, by float64) {
	// 	s0 := x[:len(dst)]
	// 	s1 := dst[:len(dst)]
	// 	var i0, i1, i2, i3, i4 int
	// 	var v0, v1, v2, v3, v4 float64
	// 	v0 = math.Float64frombits(0x7fffffffffffffff)
	// 	v1 = by
	// 	i0 = 0
	// 	i1 = 0
	// 	i2 = len(dst)
	// 	i3 = i2 + 0
	// 	i4 = 0
	// l1:
	// 	if i4 >= i3 {
	// 		goto l2
	// 	}
	// 	v2 = s0[i1+i4]
	// 	v3 = math.Float64frombits(math.Float64bits(v2) & math.Float64bits(v0))
	// 	v4 = v3 + v1
	// 	s1[i0+i4] = v4
	// 	i4 = i4 + 1
	// 	goto l1
	// l2:
	// 	return
	// }
}
