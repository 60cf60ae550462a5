package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gamut-sim/gamut/internal/kernels/isa"
)

// The kernels' own packages test what they compute, at every level.
func TestTheGeneratedFilesAreCurrent(t *testing.T) {
	for _, l := range libraries {
		for name, want := range l.files() {
			if got, err := os.ReadFile(filepath.Join(l.folder, name)); !bytes.Equal(got, want) {
				t.Errorf("%s/%s is not what go generate writes (%v)", l.folder, name, err)
			}
		}
	}
}

// Each of these would otherwise assemble, and compute something else.
func TestWhatCannotBeExpressedIsRefused(t *testing.T) {
	for complaint, body := range map[string]func(x address){
		"no instruction for number indirect": func(x address) { store(x, number("p.scale")) },
		"no instruction for load 12":         func(x address) { store(x, x.firstElements(3)) },
		"pass s by its address":              func(x address) { x.advance(integer("s.step")) },
		"takes one index":                    func(x address) { store(x.by(counter(1)).by(counter(2)), 0) },
		"masked for float64 alone":           func(x address) { store(x.within(firstLanes(length("x"))), 0) },
		"maskBits serves float64 alone":      func(x address) { x.advance(maskBits(compare(x, "<", 0))) },
		"write a > b as b < a":               func(x address) { store(x, choose(compare(x, ">", 0), 1, 2)) },
	} {
		k := kernel{name: "k", parameters: "x []float32, p *struct{ scale float32 }, s struct{ step int }", body: func() { body(pointer("x")) }}
		for level, arch := range map[isa.Level]architecture{isa.AVX2: x86, isa.NEON: neon} {
			func() {
				defer func() {
					if got := fmt.Sprint(recover()); !strings.Contains(got, complaint) {
						t.Errorf("%v: got %q, want %q", level, got, complaint)
					}
				}()
				printAssembly(arch, []*function{record(k, nil, level, 4)})
			}()
		}
	}
}

func TestAnAddressAdvancesByNoMoreThanItsStep(t *testing.T) {
	k := kernel{name: "k", parameters: "x []float64", body: func() {
		second := pointer("x").at(1)
		second.advance(4)
		store(second, 0)
	}}
	if text := printAssembly(x86, []*function{record(k, nil, isa.AVX2, 8)}); !strings.Contains(text, "LEAQ 32(AX), AX\n\tVMOVUPD Y0, 8(AX)") {
		t.Errorf("element 5 is not the one written:\n%s", text)
	}
}
