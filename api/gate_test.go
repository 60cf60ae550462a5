package api

import (
	"context"
	"errors"
	"net/http/httptest"
	"testing"
)

func TestAShortRequestForALargeTableQueuesAsLarge(t *testing.T) {
	s := &server{gates: gates{small: make(gate, 1), large: make(gate, 1)}}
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
	if held := len(s.gates.small) + len(s.gates.large); !errors.Is(err, context.Canceled) || held > 0 {
		t.Errorf("got %v, with %d places still held", err, held)
	}
}
