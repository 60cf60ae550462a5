// Package isa says which vector instructions the kernels use.
package isa

import (
	"os"

	"golang.org/x/sys/cpu"
)

// Level is a set of vector instructions. Each includes those before it.
type Level int

// The levels for which there are kernels.
const (
	Go     Level = iota // plain Go, on any processor
	AVX2                // with FMA
	AVX512              // F, DQ, BW and VL
)

// Best is the level in use: the highest that the processor has, unless
// GAMUT_KERNELS is "go" or "avx2". That lets one machine test them all.
var Best = choose(os.Getenv("GAMUT_KERNELS"))

func (l Level) String() string { return [...]string{"go", "avx2", "avx512"}[l] }

func choose(limit string) Level {
	x := &cpu.X86
	switch {
	case limit == Go.String() || !x.HasAVX2 || !x.HasFMA || !is64Bit:
		return Go
	case limit == AVX2.String() || !x.HasAVX512F || !x.HasAVX512DQ || !x.HasAVX512BW || !x.HasAVX512VL:
		return AVX2
	}
	return AVX512
}

const is64Bit = ^uint(0)>>63 == 1
