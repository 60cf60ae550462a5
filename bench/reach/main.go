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
	"regexp"
	"slices"
)

// row is one measurement, to be made under each seed.
type row struct {
	name, unit string
	measure    func(ctx context.Context, seed int64) (float64, error)
}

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
	for _, r := range slices.Concat(reachRows(), shapeRows(), untuned) {
		if !wanted.MatchString(r.name) {
			continue
		}
		values := make([]float64, seeds)
		for i := range values {
			if values[i], err = r.measure(ctx, int64(i+1)); err != nil {
				return fmt.Errorf("%s, seed %d: %w", r.name, i+1, err)
			}
		}
		slices.Sort(values)
		fmt.Printf("| %s | %s | %.4g | %.4g | %.4g |\n", r.name, r.unit, values[seeds/2], values[0], values[seeds-1])
	}
	return nil
}
