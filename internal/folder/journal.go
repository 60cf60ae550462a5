package folder

import (
	"errors"
	"io/fs"
	"os"
)

const journalFile = "journal.jsonl"

// Journal returns the path at which the claimed job keeps the answers of an
// external model. They outlast the job's end, so that a larger budget repeats no
// run, but a job that starts from nothing finds none.
func (f *Folder) Journal() (string, error) {
	path := f.private(journalFile)
	if f.record.Finished == nil && !f.HasWork() {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return path, err
		}
	}
	return path, nil
}
