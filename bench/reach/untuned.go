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
		var ceiling float64
		_, line, known := strings.Cut(string(text), "# ceiling:")
		if _, err := fmt.Sscan(line, &ceiling); known && err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name(), err)
		}
		name := "untuned " + strings.TrimSuffix(file.Name(), ".yaml")
		all = append(all, row{name, func(ctx context.Context, seed int64) (figures, error) {
			s, err := explored(ctx, string(text), seed, false)
			if err != nil {
				return nil, err
			}
			measured := figures{"gain, nats": s.result.Entropy.Gain}
			if known {
				measured[reach] = 100 * math.Exp(s.result.Entropy.Learned-ceiling)
			}
			return measured, nil
		}})
	}
	return all, nil
}
