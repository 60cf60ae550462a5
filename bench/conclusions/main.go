// Command conclusions checks what explorations say about published models, with
// default settings, against closed forms and brute force: how often intervals
// hold the truth, and whether rules and ranges hold on fresh runs.
//
//	go run ./bench/conclusions [-rows REGEXP] [-seeds N] [-external] [-v]
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"maps"
	"math"
	"regexp"
	"slices"
)

var (
	verbose  = flag.Bool("v", false, "print each summary, and each claim that does not hold")
	external = flag.Bool("external", false, "hide each model from its job, as a user's own program is")
)

func main() {
	filter := flag.String("rows", "", "study only the models whose names match this")
	seeds := flag.Int("seeds", 5, "how many seeds to explore each model under")
	flag.Parse()
	if err := run(context.Background(), *filter, *seeds); err != nil {
		log.Fatal(err)
	}
}

// score counts the claims of one sort, and those that held.
type score struct {
	claims, held int
	// figures holds something more of each, such as an interval's width.
	figures []float64
}

// scores holds a score for each sort of claim.
type scores map[string]*score

// add records a claim, which is described by about if it does not hold. Its figure may be NaN.
func (s scores) add(sort string, held bool, figure float64, about ...any) {
	if s[sort] == nil {
		s[sort] = new(score)
	}
	if s[sort].claims++; held {
		s[sort].held++
	} else if *verbose {
		log.Println(append([]any{"MISS", sort}, about...)...)
	}
	if !math.IsNaN(figure) {
		s[sort].figures = append(s[sort].figures, figure)
	}
}

func run(ctx context.Context, filter string, seeds int) error {
	wanted, err := regexp.Compile(filter)
	if err != nil {
		return err
	}
	all := scores{}
	for i, m := range published() {
		if !wanted.MatchString(m.name) {
			continue
		}
		if err := m.study(ctx, 100*i, seeds, all); err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
	}
	fmt.Println("| claim | made | held | with a figure | its least | median | mean |\n|---|--:|--:|--:|--:|--:|--:|")
	for _, sort := range slices.Sorted(maps.Keys(all)) {
		s, sum := all[sort], 0.0
		fmt.Printf("| %s | %d | %.1f%% | %d |", sort, s.claims, 100*float64(s.held)/float64(s.claims), len(s.figures))
		if slices.Sort(s.figures); s.figures != nil {
			for _, figure := range s.figures {
				sum += figure
			}
			fmt.Printf(" %.3g | %.3g | %.3g |", s.figures[0], s.figures[len(s.figures)/2], sum/float64(len(s.figures)))
		}
		fmt.Println()
	}
	return nil
}
