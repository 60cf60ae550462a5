package external

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"math"
	"os"
	"strconv"
	"time"
)

// JournalVersion is the format of a journal: lines of JSON, only ever appended.
//
//	{"version":1}
//	{"run":"7-9f3c…","calls":1}            a call is about to be made
//	{"run":"7-9f3c…","calls":-1}           a call is taken back
//	{"run":"7-9f3c…","answer":{"id":7,…}}  a Reply
//
// A run is named by its id and a hash of what it asks, so that an answer can
// never be taken for that of another point.
const JournalVersion = 1

type entry struct {
	Version int             `json:"version,omitempty"`
	Run     string          `json:"run,omitempty"`
	Calls   int             `json:"calls,omitempty"`
	Answer  json.RawMessage `json:"answer,omitempty"`
}

// syncInterval bounds the work that a power cut can lose. A kill loses none.
const syncInterval = time.Second

// journal keeps calls and answers beyond the life of the process.
type journal struct {
	file *os.File
	// past sums up each run's entries, as they stood when the file was opened.
	past      map[string]entry
	answered  bool
	unwritten []byte
	// unsynced is set while an answer may not be on disk.
	unsynced bool
	synced   time.Time
}

func nameOf(run Run) string {
	asked := binary.LittleEndian.AppendUint32(make([]byte, 0, 256), uint32(run.Seed))
	for _, x := range run.Point {
		asked = binary.LittleEndian.AppendUint64(asked, math.Float64bits(x))
	}
	for _, parameter := range run.By {
		asked = binary.AppendUvarint(asked, uint64(parameter))
	}
	hash := fnv.New64a()
	hash.Write(asked)
	return string(strconv.AppendUint(append(strconv.AppendInt(asked[:0], int64(run.ID), 10), '-'), hash.Sum64(), 16))
}

func openJournal(path string) (*journal, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	j := &journal{file: file, past: map[string]entry{}}
	whole, err := j.read()
	if err == nil {
		err = file.Truncate(whole)
	}
	if err == nil {
		_, err = file.Seek(whole, io.SeekStart)
	}
	if err == nil && whole == 0 {
		err = json.NewEncoder(file).Encode(entry{Version: JournalVersion})
	}
	if err != nil {
		file.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return j, nil
}

// read loads the journal, and returns its length without a torn last line.
func (j *journal) read() (whole int64, err error) {
	lines := bufio.NewReader(j.file)
	for number := 1; ; number++ {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return whole, nil
		} else if err != nil {
			return 0, err
		}
		var e entry
		if err := json.Unmarshal(line, &e); err != nil {
			return 0, fmt.Errorf("line %d is damaged, and the job can go on once it is deleted: %w", number, err)
		}
		if number == 1 && e.Version != JournalVersion {
			return 0, fmt.Errorf("the journal has format %d, and this release reads format %d", e.Version, JournalVersion)
		}
		sum := j.past[e.Run]
		if sum.Calls += e.Calls; e.Answer != nil {
			sum.Answer, j.answered = e.Answer, true
		}
		j.past[e.Run] = sum
		whole += int64(len(line))
	}
}

// addCalls and addAnswer put an entry in the next flush. A run's name needs no escapes.
func (j *journal) addCalls(run string, calls int) {
	j.add(run, `","calls":`)
	j.unwritten = append(strconv.AppendInt(j.unwritten, int64(calls), 10), "}\n"...)
}

func (j *journal) addAnswer(run string, reply []byte) {
	j.add(run, `","answer":`)
	j.unwritten = append(append(j.unwritten, reply...), "}\n"...)
	j.answered, j.unsynced = true, true
}

func (j *journal) add(run, key string) {
	j.unwritten = append(append(append(j.unwritten, `{"run":"`...), run...), key...)
}

// flush writes the entries that were added, in one piece.
func (j *journal) flush() error {
	_, err := j.file.Write(j.unwritten)
	j.unwritten = j.unwritten[:0]
	if err == nil && j.unsynced && time.Since(j.synced) > syncInterval {
		err, j.synced, j.unsynced = j.file.Sync(), time.Now(), false
	}
	return err
}

func (j *journal) close() error { return errors.Join(j.file.Sync(), j.file.Close()) }

// HasAnswers reports whether the journal at path holds any answer. One that
// cannot be read might.
func HasAnswers(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return !errors.Is(err, os.ErrNotExist)
	}
	defer file.Close()
	j := &journal{file: file, past: map[string]entry{}}
	_, err = j.read()
	return j.answered || err != nil
}
