package behaviour_test

import (
	"fmt"

	"github.com/gamut-sim/gamut/pkg/behaviour"
	"github.com/gamut-sim/gamut/pkg/space"
)

func ExampleRules_For() {
	s, _ := space.New([]space.Parameter{{Name: "dose", Min: new(0.0), Max: new(10.0)}}, nil)
	points := s.Points(space.Sobol(1024, 1))
	fmt.Println(behaviour.Rules{Space: s, Points: points}.For(func(row int) bool { return points.At(row, 0) > 7 }).Text)
	// Output: dose > 7
}
