package main

import (
	"fmt"
	"go/types"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gamut-sim/gamut/internal/kernels/asmgen"
)

// stubs collects the Go declarations of the assembly functions.
var stubs strings.Builder

// function starts a kernel whose parameters use the types of layout.go. avo is
// told of them spelt out, since it cannot load a package that lacks its kernels.
func function(set asmgen.Target, name, parameters string) {
	fmt.Fprintf(&stubs, "\n//go:noescape\nfunc %s%s(%s)\n", name, strings.ToUpper(set.Level.String()), parameters)
	for _, named := range []string{"Product", "Affine", "Bin", "Row"} {
		spelt := types.TypeString(layout.Scope().Lookup(named).Type().Underlying(), types.RelativeTo(layout))
		parameters = strings.ReplaceAll(parameters, named, spelt)
	}
	set.Function(name, "func("+parameters+")")
}

// selectLess is then where a < b, and elsewhere otherwise. avo believes that a
// masked blend reads its destination, so that must have been written before.
func selectLess(set asmgen.Target, a, b, then, otherwise asmgen.Value) asmgen.Value {
	mask := set.Compare(a, "<", b)
	if !set.Wide() {
		return set.Select(mask, then, otherwise)
	}
	result := set.Copy(otherwise)
	build.VMOVAPS(then, mask, result)
	return result
}

func cleared(set asmgen.Target) asmgen.Value {
	v := set.Vector()
	build.VXORPS(v, v, v)
	return v
}

// while runs body and takes step from left, as long as left is at least step.
func while(left reg.Register, step int, body func()) {
	loop, done := asmgen.NewLabel("loop"), asmgen.NewLabel("done")
	build.CMPQ(left, operand.U8(step))
	build.JL(done)
	asmgen.Mark(loop)
	body()
	build.SUBQ(operand.U8(step), left)
	build.CMPQ(left, operand.U8(step))
	build.JGE(loop)
	asmgen.Mark(done)
}
