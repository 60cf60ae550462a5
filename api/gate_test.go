package api

import (
	"context"
	"errors"
	"net/http/httptest"
	"slices"
	"testing"
	"testing/synctest"
)

func TestAShortRequestForALargeTableQueuesAsLarge(t *testing.T) {
	s := &server{gates: gates{small: newGate(1), large: newGate(1)}}
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	request := func() *call { return &call{Request: httptest.NewRequestWithContext(ctx, "POST", "/", nil)} }
	first, second := request(), request()
	err := s.compute(first, 10, func() error {
		if err := s.weigh(first)(largeInput); err != nil {
			return err
		}
		// The only small place is free again, and the only large one is not.
		return s.compute(second, 10, func() error {
			hangUp()
			return s.weigh(second)(largeInput)
		})
	})
	if held := len(s.gates.small.held) + len(s.gates.large.held); !errors.Is(err, context.Canceled) || held > 0 {
		t.Errorf("got %v, with %d places still held", err, held)
	}
}

func TestOwnersShareAGate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, admitted := newGate(3), make(chan string, 10)
		var order []string
		settle := func() {
			for synctest.Wait(); len(admitted) > 0; {
				order = append(order, <-admitted)
			}
		}
		for _, owner := range []string{"ann", "ann", "ann", "ann", "bob", "bob", "cat"} {
			go func() {
				if g.enter(t.Context(), owner) == nil {
					admitted <- owner
				}
			}()
			settle()
		}
		for _, owner := range []string{"ann", "bob", "ann"} {
			g.leave(owner)
			settle()
		}
		if want := []string{"ann", "ann", "bob", "cat", "bob", "ann"}; !slices.Equal(order, want) {
			t.Errorf("admitted %v, want %v", order, want)
		}
	})
}
