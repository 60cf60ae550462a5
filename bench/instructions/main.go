// Command instructions counts the instructions that each kernel takes on arm64, with NEON
// and in plain Go. It needs qemu-aarch64, in which time means nothing but counts are exact.
package main

import (
	"bufio"
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"

	"github.com/gamut-sim/gamut/internal/kernels/isa"
)

func main() {
	if len(os.Args) > 1 {
		runTraced()
	} else if err := report(); err != nil {
		log.Fatal(err)
	}
}

// mark shows in the trace where a count starts, and where it stops.
//
//go:noinline
func mark() {}

func runTraced() {
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(-1)
	for _, w := range workloads() {
		for _, isa.Best = range isa.Available {
			mark()
			w.run()
			mark()
		}
	}
}

func report() error {
	counts, err := trace()
	if err != nil {
		return err
	}
	all := workloads()
	if len(counts) != 2*len(all) {
		return fmt.Errorf("the trace has %d counts for %d kernels", len(counts), len(all))
	}
	fmt.Println("| kernel | plain Go | NEON | share |\n|---|--:|--:|--:|")
	for i, w := range all {
		plain, neon := counts[2*i], counts[2*i+1]
		fmt.Printf("| %s | %d | %d | %.2f |\n", w.name, plain, neon, float64(neon)/float64(plain))
	}
	return nil
}

// trace builds this command for arm64, and counts the instructions between each pair of its marks.
func trace() (counts []int, err error) {
	folder, err := os.MkdirTemp("", "gamut-instructions-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	program := filepath.Join(folder, "traced")
	build := exec.Command("go", "build", "-o", program, "github.com/gamut-sim/gamut/bench/instructions")
	build.Env, build.Stderr = append(os.Environ(), "GOOS=linux", "GOARCH=arm64"), os.Stderr
	if err := build.Run(); err != nil {
		return nil, err
	}
	// This logs a line for each instruction, which ends with the name of its function.
	qemu := exec.Command("qemu-aarch64", "-d", "exec,nochain", program, "traced")
	qemu.Env = []string{"QEMU_SINGLESTEP=1", "QEMU_ONE_INSN_PER_TB=1", "GODEBUG=asyncpreemptoff=1"}
	pipe, err := qemu.StderrPipe()
	if err == nil {
		err = qemu.Start()
	}
	if err != nil {
		return nil, err
	}
	counting := false
	for lines := bufio.NewScanner(pipe); lines.Scan(); {
		_, function, _ := bytes.Cut(lines.Bytes(), []byte("] "))
		switch {
		case string(function) == "main.mark":
			if counting = !counting; counting {
				counts = append(counts, 0)
			}
		case counting && bytes.HasPrefix(function, []byte("github.com/")): // not the runtime, whose work varies, nor reflection
			counts[len(counts)-1]++
		}
	}
	return counts, qemu.Wait()
}
