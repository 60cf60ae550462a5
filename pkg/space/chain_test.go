package space

import (
	"fmt"
	"strings"
	"testing"
)

func TestALongChainOfOrdersIsRefusedWithoutASearch(t *testing.T) {
	for _, c := range []struct {
		length  int
		shift   float64
		refused bool
	}{{200, 0, true}, {longChain, 0, true}, {8, 0, false}, {200, 1, false}} {
		var parameters []Parameter
		var constraints []string
		for i := range c.length {
			from := c.shift * float64(i)
			parameters = append(parameters, Parameter{Name: fmt.Sprint("t", i), Min: new(from), Max: new(from + 1)})
			constraints = append(constraints, fmt.Sprintf("t%d > t%d", i, i-1))
		}
		s, err := New(parameters, constraints[1:])
		if err == nil {
			err = s.Check(t.Context())
		}
		if c.refused != (err != nil) || c.refused && !strings.Contains(err.Error(), "gaps") {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
