package space

import (
	"slices"
	"testing"

	"github.com/gamut-sim/gamut/internal/testkit"
	"github.com/gamut-sim/gamut/pkg/table"
)

func TestOneAndZeroMatchTrueAndFalse(t *testing.T) {
	s := testkit.Must(New([]Parameter{{Name: "flag", Choices: []string{"true", "false"}}}, nil))
	points, err := s.Read(testkit.Must(table.Read([]byte("flag (-),y\n1,5\n0,5\nTRUE,5\nF,5\n"), table.Options{})))
	if err != nil || !slices.Equal(points.Data, []float64{0, 1, 0, 1}) {
		t.Errorf("got %v, %v", points.Data, err)
	}
}
