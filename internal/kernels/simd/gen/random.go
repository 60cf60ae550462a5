package main

import "github.com/gamut-sim/gamut/internal/kernels/asmgen"

func init() {
	draws("uniforms", func(_ target, u value) value { return u })
	draws("exponentials", func(t target, u value) value { return t.Neg(t.Log(u)) })
}

// draws adds a kernel that steps a xoroshiro128+ generator in each element, and
// stores a function of its uniform draw.
func draws(name string, of func(t target, u value) value) {
	kernels = append(kernels, func(t target) {
		t.Function(name, "func(dst, first, second []float64)")
		dst, first, second := asmgen.Pointer("dst"), asmgen.Pointer("first"), asmgen.Pointer("second")
		rotate := func(x value, by int) value { return t.Or(t.ShiftLeft(x, by), t.ShiftRight(x, 64-by)) }
		t.Each(asmgen.Length("dst"), long, func(s asmgen.Span, _ int) {
			a, b := s.Load(first), s.Load(second)
			u := t.Sub(t.Or(t.ShiftRight(t.AddBits(a, b), 12), t.Const(1)), t.Const(1-0x1p-53))
			b = t.Xor(a, b)
			s.Store(first, t.Xor(t.Xor(rotate(a, 24), b), t.ShiftLeft(b, 16)))
			s.Store(second, rotate(b, 37))
			s.Store(dst, of(t, u))
		})
		asmgen.Return()
	})
}
