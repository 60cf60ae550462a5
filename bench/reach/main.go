// Command reach measures how well exploration does its job, with default
// settings: the share of the possible outputs that it covers evenly, the shapes
// that it finds in a series, and its gain on models that it was not tuned on.
//
//	go run ./bench/reach [-rows REGEXP] [-seeds N]
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"maps"
	"regexp"
	"slices"
)

// row is a job to run under each seed, and the figures to take from it.
type row struct {
	name    string
	measure func(ctx context.Context, seed int64) (figures, error)
}

// figures holds measurements by what they measure.
type figures map[string]float64

func main() {
	filter := flag.String("rows", "", "measure only the rows whose names match this")
	seeds := flag.Int("seeds", 5, "how many seeds to measure each row under")
	flag.Parse()
	if err := run(context.Background(), *filter, *seeds); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, filter string, seeds int) error {
	wanted, err := regexp.Compile(filter)
	if err != nil {
		return err
	}
	untuned, err := untunedRows()
	if err != nil {
		return err
	}
	fmt.Println("| problem | measure | median | least | most |\n|---|---|--:|--:|--:|")
	for _, r := range slices.Concat(reachRows(), hardRows(), priorRows(), shapeRows(), untuned) {
		if !wanted.MatchString(r.name) {
			continue
		}
		all := map[string][]float64{}
		for i := range seeds {
			measured, err := r.measure(ctx, int64(i+1))
			if err != nil {
				return fmt.Errorf("%s, seed %d: %w", r.name, i+1, err)
			}
			for measure, value := range measured {
				all[measure] = append(all[measure], value)
			}
		}
		for _, measure := range slices.Sorted(maps.Keys(all)) {
			values := slices.Sorted(slices.Values(all[measure]))
			fmt.Printf("| %s | %s | %.4g | %.4g | %.4g |\n", r.name, measure, values[seeds/2], values[0], values[seeds-1])
		}
	}
	return nil
}
