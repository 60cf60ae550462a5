package folder

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/gamut-sim/gamut/pkg/sim/external"
)

// CommandVersion is the format of command.json.
const CommandVersion = 1

const commandFile = "command.json"

// commandRecord is the content of command.json.
type commandRecord struct {
	Version int            `json:"version"`
	Files   external.Files `json:"files"`
}

// Watch ties j's runs to the files that w watches. It returns an
// [*external.ChangedError] if the folder holds runs that were made with other
// contents.
func (f *Folder) Watch(j *Job, w *external.Watch) error {
	if err := f.Admits(j); err != nil && !f.hasResultOf(j) {
		return err
	}
	path := f.private(commandFile)
	if f.record.Finished != nil || f.HasWork() && external.HasAnswers(f.private(journalFile)) {
		earlier := commandRecord{Version: CommandVersion} // the first release kept none
		data, err := os.ReadFile(path)
		if err == nil {
			err = json.Unmarshal(data, &earlier)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s is damaged: %w", path, err)
		} else if earlier.Version != CommandVersion {
			return fmt.Errorf("%s has format %d, and this release reads format %d", path, earlier.Version, CommandVersion)
		}
		if err := w.Resume(earlier.Files, f.lastRun()); err != nil {
			return err
		}
	}
	return w.Begin(func(files external.Files) error {
		data, err := json.Marshal(commandRecord{CommandVersion, files})
		if err != nil {
			return err
		}
		return f.replace(path, data)
	})
}

// lastRun returns when the job last called its model, or the zero time if that
// is unknown.
func (f *Folder) lastRun() time.Time {
	if info, err := os.Stat(f.private(journalFile)); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}
