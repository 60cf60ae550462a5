package main

import (
	"context"
	"embed"
	"fmt"
	"math"
	"strings"
)

// untuned holds models that no default was chosen for. Keep it so: a change
// that is tried on these needs new ones to be judged by.
//
//go:embed untuned/*.yaml
var untuned embed.FS

// untunedRows reports each model's gain over uniform sampling and, if its file
// has a line "# ceiling: NATS", its reach.
func untunedRows() (all []row, err error) {
	files, err := untuned.ReadDir("untuned")
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		text, err := untuned.ReadFile("untuned/" + file.Name())
		if err != nil {
			return nil, err
		}
		add := func(unit string, of func(learned, uniform float64) float64) {
			name := "untuned " + strings.TrimSuffix(file.Name(), ".yaml")
			all = append(all, row{name, unit, func(ctx context.Context, seed int64) (float64, error) {
				s, err := explored(ctx, string(text), seed, false)
				if err != nil {
					return 0, err
				}
				return of(s.result.Entropy.Learned, s.result.Entropy.Uniform), nil
			}})
		}
		add("gain, nats", func(learned, uniform float64) float64 { return learned - uniform })
		if _, line, known := strings.Cut(string(text), "# ceiling:"); known {
			var ceiling float64
			if _, err := fmt.Sscan(line, &ceiling); err != nil {
				return nil, fmt.Errorf("%s: %w", file.Name(), err)
			}
			add("reach, %", func(learned, _ float64) float64 { return 100 * math.Exp(learned-ceiling) })
		}
	}
	return all, nil
}
