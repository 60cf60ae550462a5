//go:build !unix

package isatest

import (
	"slices"
	"testing"
)

// Fenced returns a copy of x. Only on Unix does it end at a protected page.
func Fenced[T any](_ testing.TB, x []T) []T { return slices.Clone(x) }
