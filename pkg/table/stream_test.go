package table

import (
	"errors"
	"io"
	"strconv"
	"strings"
	"testing"
)

// full takes so many bytes, fails once, and then takes all again.
type full struct{ room int }

func (f *full) Write(p []byte) (int, error) {
	before := f.room
	if f.room -= len(p); before >= 0 && f.room < 0 {
		return 0, io.ErrShortWrite
	}
	return len(p), nil
}

func TestWriteCSVKeepsOrderAndReportsFailure(t *testing.T) {
	var got, want strings.Builder
	want.WriteString("i\n")
	sheet := Sheet{{Name: "i", Numbers: make([]float64, 3*cellsPerTask)}}
	for i := range sheet.Len() {
		sheet[0].Numbers[i] = float64(i)
		want.WriteString(strconv.Itoa(i) + "\n")
	}
	if err := sheet.WriteCSV(&got); err != nil || got.String() != want.String() {
		t.Errorf("got other text than the rows in order, and the error %v", err)
	}
	if err := sheet.WriteCSV(&full{want.Len() / 2}); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v, want the writer's error", err)
	}
}
