package report

import (
	"bytes"
	"io"
	"math/rand/v2"
)

// Stream writes a job's file to the writer that begin returns, given its size.
type Stream func(name string, begin func(size int64) io.Writer) error

// mostBytes is about how much of a data file a report reads into memory.
const mostBytes = 16 << 20

// thinner keeps the first rows of a CSV file and a random share of the others, so
// that a file of any size has a report.
type thinner struct {
	kept []byte
	// rows counts all those below the header.
	rows int

	share           float64
	random          *rand.Rand
	quoted, leaving bool
}

func (t *thinner) begin(size int64) io.Writer {
	*t = thinner{kept: make([]byte, 0, min(size, mostBytes+mostBytes/8)), rows: -1, share: mostBytes / float64(size), random: SteadyRandom()}
	return t
}

func (t *thinner) Write(p []byte) (int, error) {
	const firstRows = 20 // which a report lists
	for line := range bytes.Lines(p) {
		if !t.leaving {
			t.kept = append(t.kept, line...)
		}
		t.quoted = t.quoted != (bytes.Count(line, []byte{'"'})%2 == 1)
		if !t.quoted && line[len(line)-1] == '\n' {
			t.rows++
			t.leaving = t.rows >= firstRows && t.random.Float64() >= t.share
		}
	}
	return len(p), nil
}
