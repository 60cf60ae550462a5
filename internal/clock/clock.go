// Package clock waits in a way that a context can cut short.
package clock

import (
	"context"
	"time"
)

// Pause waits for d, and reports false if ctx ends first.
func Pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
