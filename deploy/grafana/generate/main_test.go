package main

import (
	"bytes"
	"os"
	"testing"
)

func TestCommittedDashboardsAreCurrent(t *testing.T) {
	for path, b := range boards {
		want, err := b.json()
		if err != nil {
			t.Fatal(err)
		}
		if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is out of date; run go generate ./deploy/... (%v)", path, err)
		}
	}
}
