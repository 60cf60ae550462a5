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
	pattern := flag.String("rows", "", "time only the rows whose work matches this `regexp`")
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

	fmt.Println("| work | sizes | command line | REST | Python | Python and a service | MB, command line | MB, service |")
	fmt.Println("|---|---|--:|--:|--:|--:|--:|--:|")
	for _, w := range works {
		if !rows.MatchString(w.name) {
			continue
		}
		w.large = int(s.scale * float64(w.large))
		small, err := s.measure(ctx, w, w.small)
		if err != nil {
			return fmt.Errorf("%s, small: %w", w.name, err)
		}
		large, err := s.measure(ctx, w, w.large)
		if err != nil {
			return fmt.Errorf("%s, large: %w", w.name, err)
		}
		fmt.Printf("| %s | %s / %s %s | %s | %s | %s | %s | %s | %s |\n", w.name, humanize.Comma(int64(w.small)), humanize.Comma(int64(w.large)), w.unit,
			seconds(small.command, large.command), seconds(small.request, large.request), seconds(small.python, large.python),
			seconds(small.pythonServed, large.pythonServed), megabytes(large.command), megabytes(large.request))
	}
	return nil
}

// seconds and megabytes leave a cell empty for what was not measured.
func seconds(small, large shell.Usage) string {
	if large.CPU == 0 {
		return ""
	}
	return fmt.Sprintf("%.2f / %.2f", small.CPU.Seconds(), large.CPU.Seconds())
}

func megabytes(u shell.Usage) string {
	if u.Peak == 0 {
		return ""
	}
	return fmt.Sprint(u.Peak / 1e6)
}
