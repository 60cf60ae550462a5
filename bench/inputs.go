//go:build linux

package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gamut-sim/gamut/pkg/space"
)

// table is a CSV file of numbers, made when its row is timed.
type table struct {
	name    string
	columns []string
	rows    int
	// fill sets row i. It is called in order, with a source seeded by the name.
	fill func(i int, random *rand.Rand, row []float64)
}

// bare names a table's copy with no header, which the baselines read.
func bare(name string) string { return "bare-" + name }

func (t table) write(dir string) error {
	var seed [32]byte
	copy(seed[:], t.name)
	random, row := rand.New(rand.NewChaCha8(seed)), make([]float64, len(t.columns))
	header := strings.Join(t.columns, ",") + "\n"
	text := []byte(header)
	for i := range t.rows {
		t.fill(i, random, row)
		for _, x := range row {
			text = append(strconv.AppendFloat(text, x, 'g', -1, 64), ',')
		}
		text[len(text)-1] = '\n'
	}
	return errors.Join(os.WriteFile(filepath.Join(dir, t.name), text, 0o600), os.WriteFile(filepath.Join(dir, bare(t.name)), text[len(header):], 0o600))
}

func inputNames(dim int) []string {
	names := make([]string, dim)
	for i := range names {
		names[i] = fmt.Sprint("x", i+1)
	}
	return names
}

func uniform(_ int, random *rand.Rand, row []float64) {
	for j := range row {
		row[j] = random.Float64()
	}
}

func scattered(name string, n, dim int) table { return table{name, inputNames(dim), n, uniform} }

func sobol(name string, n, dim int) table {
	var points []float64
	return table{name, inputNames(dim), n, func(i int, _ *rand.Rand, row []float64) {
		if i == 0 {
			points = space.Sobol(n, dim).Data
		}
		copy(row, points[i*dim:])
	}}
}

func grid(name string, side int) table {
	return table{name, inputNames(2), side * side, func(i int, _ *rand.Rand, row []float64) {
		row[0], row[1] = float64(i/side)/float64(side-1), float64(i%side)/float64(side-1)
	}}
}

// epidemicRates draws as the SIR baseline does: rates log-uniform from 1e-4 to 1.
func epidemicRates(name string, n int) table {
	return table{name, []string{"I0", "beta", "gamma"}, n, func(i int, random *rand.Rand, row []float64) {
		uniform(i, random, row)
		row[1], row[2] = math.Pow(10, -4*row[1]), math.Pow(10, -4*row[2])
	}}
}

// function is defined on the unit cube. It takes complex numbers so that a step
// along the imaginary axis gives its derivatives to full precision.
type function struct {
	dim int
	at  func(u []complex128) complex128
}

var (
	ripple = function{5, func(u []complex128) complex128 {
		return cmplx.Sin(4*u[0]+2*u[1]*u[2]) + cmplx.Exp(-3*u[3]*u[1]) + 0.3*u[4]*u[4]
	}}
	borehole = function{8, func(u []complex128) complex128 {
		rw, r, tu, hu := 0.05+0.1*u[0], 100+49900*u[1], 63070+52530*u[2], 990+120*u[3]
		tl, hl, length, kw := 63.1+52.9*u[4], 700+120*u[5], 1120+560*u[6], 9855+2190*u[7]
		reach := cmplx.Log(r / rw)
		return 2 * math.Pi * tu * (hu - hl) / (reach * (1 + 2*length*tu/(reach*rw*rw*kw) + tu/tl))
	}}
)

// runsOf is a table of f at random points: the inputs, y, and perhaps its gradient.
func runsOf(name string, f function, n int, gradients bool) table {
	columns := append(inputNames(f.dim), "y")
	if gradients {
		for _, input := range inputNames(f.dim) {
			columns = append(columns, "dy/d"+input)
		}
	}
	return table{name, columns, n, func(i int, random *rand.Rand, row []float64) {
		const step = 1e-30
		uniform(i, random, row[:f.dim])
		u := make([]complex128, f.dim)
		for j := range u {
			u[j] = complex(row[j], 0)
		}
		row[f.dim] = real(f.at(u))
		for j := range row[f.dim+1:] {
			u[j] = complex(row[j], step)
			row[f.dim+1+j] = imag(f.at(u)) / step
			u[j] = complex(row[j], 0)
		}
	}}
}

// answer is the external model, which takes next to no time.
func answer(in io.Reader, out io.Writer) error {
	lines := bufio.NewScanner(in)
	for lines.Scan() {
		var run struct {
			ID         int
			Parameters struct{ A, B float64 }
		}
		if err := json.Unmarshal(lines.Bytes(), &run); err != nil {
			return err
		}
		a, b := run.Parameters.A, run.Parameters.B
		if _, err := fmt.Fprintf(out, `{"id": %d, "outputs": {"u": %v, "v": %v}}`+"\n", run.ID, a*a*a*b, math.Exp(-9*a*b)); err != nil {
			return err
		}
	}
	return lines.Err()
}
