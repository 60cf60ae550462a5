//go:build linux

// Interfaces times features on a small and a large input, through the command
// line, a service of its own and the Python package, and prints a Markdown table
// of CPU times. Run it from the module's root.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"syscall"

	"github.com/dustin/go-humanize"

	"github.com/gamut-sim/gamut/bench/internal/shell"
	"github.com/gamut-sim/gamut/bench/service"
	"github.com/gamut-sim/gamut/internal/postgres"
)

func main() {
	var s study
	flag.StringVar(&s.binary, "binary", "", "the gamut to measure (default a fresh build)")
	flag.StringVar(&s.python, "python", ".tools/env/bin/python", "a Python with pandas; make tools installs one")
	flag.Float64Var(&s.scale, "scale", 1, "multiplies the large sizes, to show how time grows")
	pattern := flag.String("rows", "", "time only the rows whose WORK/small or WORK/large matches this `regexp`")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	rows, err := regexp.Compile(*pattern)
	if err == nil {
		err = s.run(ctx, rows)
	}
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

type study struct {
	binary, python, scratch, database string
	scale                             float64
}

func (s *study) run(ctx context.Context, rows *regexp.Regexp) (err error) {
	if s.scratch, err = os.MkdirTemp("", "gamut-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(s.scratch)
	if s.binary == "" {
		if s.binary, err = service.Build(ctx, s.scratch); err != nil {
			return err
		}
	}
	database, err := postgres.Start(ctx, filepath.Join(s.scratch, "data"))
	if err != nil {
		return err
	}
	defer func() { _ = database.Stop() }() // its data is about to go
	s.database = database.URL

	fmt.Println("| work | size | command line | REST | Python | Python and a service | MB: command line | MB: service |")
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|--:|")
	for _, w := range works {
		for i, size := range []int{w.small, int(s.scale * float64(w.large))} {
			if !rows.MatchString(w.name + []string{"/small", "/large"}[i]) {
				continue
			}
			t, err := s.measure(ctx, w, size)
			if err != nil {
				return fmt.Errorf("%s, %d %s: %w", w.name, size, w.unit, err)
			}
			fmt.Printf("| %s | %s %s | %s | %s | %s | %s | %s | %s |\n", w.name, humanize.Comma(int64(size)), w.unit,
				seconds(t.command), seconds(t.request), seconds(t.python), seconds(t.pythonServed), megabytes(t.command), megabytes(t.request))
		}
	}
	return nil
}

func seconds(u shell.Usage) string {
	return blankIfZero(u, fmt.Sprintf("%.3g", u.CPU.Seconds()))
}

func megabytes(u shell.Usage) string { return blankIfZero(u, fmt.Sprint(u.Peak/1e6)) }

func blankIfZero(u shell.Usage, text string) string {
	if u == (shell.Usage{}) {
		return ""
	}
	return text
}
