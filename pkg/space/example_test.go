package space_test

import (
	"context"
	"fmt"

	"github.com/gamut-sim/gamut/pkg/space"
)

func Example() {
	s, _ := space.New([]space.Parameter{
		{Name: "dose", Min: new(0.0), Max: new(8.0)},
		{Name: "days", Min: new(1.0), Max: new(4.0), Type: "integer"},
		{Name: "route", Choices: []string{"oral", "drip"}},
	}, []string{"dose * days <= 8"})
	unit, _ := s.Sobol(context.Background(), 3)
	fmt.Print(string(s.Sheet(s.Points(unit)).CSV()))
	// Output:
	// dose,days,route
	// 0,1,oral
	// 2,4,drip
	// 3,2,drip
}
