// Package isa says which vector instructions the kernels use.
package isa

import (
	"os"
	"runtime"

	"golang.org/x/sys/cpu"
)

// Level is a set of vector instructions.
type Level int

// The levels for which there are kernels, narrowest first.
const (
	Go     Level = iota // plain Go, on any processor
	NEON                // every arm64 processor has it
	AVX2                // with FMA, BMI1 and BMI2
	AVX512              // F, DQ, BW and VL
)

// Available lists the levels that the processor has, narrowest first.
var Available = available()

// Best is the level in use: the widest available, unless GAMUT_KERNELS names
// another of them. That lets one machine test them all.
var Best = choose(os.Getenv("GAMUT_KERNELS"))

func (l Level) String() string { return [...]string{"go", "neon", "avx2", "avx512"}[l] }

// Tile returns the shape of the piece of a float64 matrix product that is held
// in registers. It fills three quarters of them, which leaves room for the factors.
func (l Level) Tile() (rows, cols int) {
	return [...]int{4, 4, 4, 8}[l], [...]int{3, 12, 12, 24}[l]
}

func available() []Level {
	switch x := &cpu.X86; {
	case runtime.GOARCH == "arm64":
		return []Level{Go, NEON}
	case runtime.GOARCH != "amd64" || !x.HasAVX2 || !x.HasFMA || !x.HasBMI1 || !x.HasBMI2:
		return []Level{Go}
	case !x.HasAVX512F || !x.HasAVX512DQ || !x.HasAVX512BW || !x.HasAVX512VL:
		return []Level{Go, AVX2}
	}
	return []Level{Go, AVX2, AVX512}
}

func choose(name string) Level {
	for _, level := range Available {
		if level.String() == name {
			return level
		}
	}
	return Available[len(Available)-1]
}
