//go:build linux

package main

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
)

// row is one line of the table: a job, or a kernel on its own.
type row struct {
	work, size string
	// input describes the size in words.
	input string

	// spec is saved as spec.yaml, beside the tables.
	spec   string
	tables []table
	// specFrom, in place of spec, makes it from the published files in a folder.
	specFrom func(dir string) (string, error)
	// published names a file of the data folder, which is linked in as well. An
	// archive is unpacked.
	published string
	// local and remote are the shell commands to time, without and with the
	// service. They default to running the spec; "-" is none.
	local, remote string
	// finished has the spec run first, untimed. $JOB is then its folder or id.
	finished bool
	// timed marks a job that runs for a set time, on any number of cores.
	timed bool

	// kernel, in place of all the above, is a Go benchmark.
	kernel *kernel
	// matched, in place of them too, has the arguments of bench/cvodes, which repeats
	// the baseline's runs at its accuracy.
	matched string

	peer *peer
	// compare says how accurate both sides were. It is given the row's folder, where
	// Gamut's job is in out, and what the baseline printed.
	compare func(dir string, theirs []byte) (string, error)
}

// kernel is a Go benchmark, and how many times to run it.
type kernel struct {
	pkg, benchmark string
	times          int
}

// environment names a file of bench/peers that lists a Python's packages.
type environment string

const (
	exploreEnv environment = "explore"
	designEnv  environment = "design"
	sbmlEnv    environment = "sbml"
	uqEnv      environment = "uq"
	inferEnv   environment = "infer"
)

var environments = []environment{exploreEnv, designEnv, sbmlEnv, uqEnv, inferEnv}

// peer is a baseline's command.
type peer struct {
	name string
	env  environment
	// args start with the script. $TWICE is double Gamut's CPU seconds: such a
	// baseline is judged by what it finds in that time.
	args string
	// seconds is the field of its output that has the CPU time of the work, without
	// start-up and reading. It is a rate of runs if runs is set.
	seconds string
	runs    int
	// once says that its process does the work just once, and so compares with
	// Gamut's whole process.
	once bool
	// long keeps it for -long.
	long bool
}

func (r row) name() string { return r.work + "/" + r.size }

// sized makes a row for a small input, a usual one and one ten times that.
func sized(work, unit string, small, usual int, at func(n int) row) []row {
	var all []row
	for i, n := range []int{small, usual, 10 * usual} {
		r := at(n)
		r.work, r.size = work, []string{"small", "usual", "large"}[i]
		r.input = strings.Replace(unit, "#", humanize.Comma(int64(n)), 1)
		all = append(all, r)
	}
	return all
}

// specOf returns rows that run a spec, whose %d is the size.
func specOf(format string) func(int) row {
	return func(n int) row { return row{spec: fmt.Sprintf(format, n)} }
}
