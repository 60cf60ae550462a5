//go:build linux

// Bench times every kind of work that Gamut does, beside the baselines in
// bench/peers, and prints one Markdown table. Run it from the module's root, on
// a quiet machine. It needs Linux, for /proc and taskset.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"github.com/gamut-sim/gamut/bench/service"
	"github.com/gamut-sim/gamut/internal/postgres"
)

type options struct {
	pattern     string
	long, quick bool
	// data is the folder of public data sets.
	data    string
	pythons map[environment]*string
}

func main() {
	o := options{pythons: map[environment]*string{}}
	for _, env := range environments {
		name := string(env)
		variable := "GAMUT_" + strings.ToUpper(name) + "_PYTHON"
		o.pythons[env] = flag.String(name+"-python", os.Getenv(variable), "a Python with the packages of peers/"+name+".yml, which is otherwise installed; also "+variable)
	}
	flag.StringVar(&o.pattern, "rows", "", "time only the rows whose WORK/SIZE matches this `regexp`, such as 'design.*/usual'")
	flag.StringVar(&o.data, "data", os.Getenv("GAMUT_TEST_DATA"), "the `folder` of public data sets; also GAMUT_TEST_DATA")
	flag.BoolVar(&o.long, "long", false, "also run the baselines that take minutes")
	flag.BoolVar(&o.quick, "quick", false, "run each row on one core only, and not through REST")
	list := flag.Bool("list", false, "print the rows' names, and time nothing")
	answering := flag.Bool("answer", false, "act as the external model")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	chosen, err := choose(o.pattern)
	switch {
	case err != nil:
	case *answering:
		stop()
		err = answer(os.Stdin, os.Stdout)
	case *list:
		for _, r := range chosen {
			fmt.Println(r.name())
		}
	default:
		err = timeAll(ctx, o, chosen)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func choose(pattern string) ([]row, error) {
	filter, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	var chosen []row
	for _, r := range allRows() {
		if filter.MatchString(r.name()) {
			chosen = append(chosen, r)
		}
	}
	if chosen == nil {
		return nil, fmt.Errorf("no row matches %q; -list names them", pattern)
	}
	return chosen, nil
}

// timeAll prints each row as it is measured. A row that fails stops no other.
func timeAll(ctx context.Context, o options, chosen []row) (err error) {
	b := &bench{options: o}
	if err := b.installBaselines(ctx, chosen); err != nil {
		return err
	}
	if b.scratch, err = os.MkdirTemp("", "gamut-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	if b.binary, err = service.Build(ctx, b.scratch); err != nil {
		return err
	}
	if !o.quick {
		database, err := postgres.Start(ctx, filepath.Join(b.scratch, "data"))
		if err != nil {
			return err
		}
		defer func() { _ = database.Stop() }() // its data is about to go
		b.database = database.URL
	}
	printHead(os.Stdout)
	var failures []error
	for _, r := range chosen {
		result, err := b.measure(ctx, r)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			result.note("FAILED")
			failures = append(failures, fmt.Errorf("%s: %w", r.name(), err))
		}
		printRow(os.Stdout, r, result)
	}
	fmt.Print(legend)
	return errors.Join(failures...)
}
