package external

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize/english"

	"github.com/gamut-sim/gamut/pkg/table"
)

// readPrinted finds the answer among the log lines of a program that was
// started for one run: the last JSON object that holds outputs, or else the
// error or the numbers that it ends with.
func (p *Protocol) readPrinted(printed []byte) (object, error) {
	printed = bytes.TrimSpace(bytes.TrimPrefix(printed, byteOrderMark))
	if len(printed) == 0 {
		return nil, errors.New("the program printed nothing")
	}
	if reply := p.lastReply(nullify(printed)); reply != nil {
		return reply, nil
	}
	numbers := p.lastNumbers(printed, len(p.columns))
	if len(numbers) == 0 {
		return nil, noAnswer(printed)
	}
	if len(numbers) != len(p.columns) {
		return nil, fmt.Errorf("the program printed %s, and the spec wants %d", english.Plural(len(numbers), "number", ""), len(p.columns))
	}
	return object{"outputs": numbers}, nil
}

func noAnswer(printed []byte) error {
	return fmt.Errorf("the program printed no answer; its last line is %.100q", lastLine(printed))
}

// mostObjects bounds the search among lines that look like JSON.
const mostObjects = 100

func (p *Protocol) lastReply(text []byte) object {
	for end, tried := len(text), 0; end > 0 && tried < mostObjects; {
		start := bytes.LastIndexAny(text[:end], "\r\n") + 1
		end = start - 1
		if !bytes.HasPrefix(bytes.TrimLeft(text[start:min(start+8, len(text))], " \t"), []byte("{")) {
			continue
		}
		tried++
		var reply object
		decoder := newDecoder(text[start:])
		if decoder.Decode(&reply) != nil {
			continue
		}
		last := start+int(decoder.InputOffset()) == len(text)
		if _, found := p.outputsOf(reply); found || last && p.errorOf(reply) != "" {
			return reply
		}
	}
	return nil
}

// lastNumbers returns the last line if it holds as many numbers as are wanted,
// and otherwise all the lines of numbers that end the text.
func (p *Protocol) lastNumbers(text []byte, want int) (numbers []any) {
	for lines := 0; len(text) > 0 && (lines != 1 || len(numbers) != want) && len(numbers) <= want; lines++ {
		line := lastLine(text)
		more := p.numbersOf(string(line))
		if more == nil {
			break
		}
		numbers = append(more, numbers...)
		text = bytes.TrimSpace(text)
		text = text[:len(text)-len(line)]
	}
	return numbers
}

func lastLine(text []byte) []byte {
	text = bytes.TrimSpace(text)
	return text[bytes.LastIndexAny(text, "\r\n")+1:]
}

// rIndex is what R prints at the start of a line of numbers.
var rIndex = regexp.MustCompile(`^\s*\[\d+\]\s+`)

// numbersOf returns a line's numbers and labels, or nil if it holds anything else.
func (p *Protocol) numbersOf(line string) (numbers []any) {
	if whole := strings.Trim(rIndex.ReplaceAllString(line, ""), `" `); p.isLabel(whole) { // which may have spaces
		return []any{whole}
	}
	separates := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;[]()", r) }
	for word := range strings.FieldsFuncSeq(rIndex.ReplaceAllString(line, ""), separates) {
		if label := strings.Trim(word, `"'`); p.isLabel(label) {
			numbers = append(numbers, label)
			continue
		}
		x, ok := table.ParseNumber(word)
		if !ok {
			if !strings.EqualFold(strings.TrimLeft(word, "+-"), "nan") && word != "NA" {
				return nil
			}
			x = math.NaN()
		}
		numbers = append(numbers, x)
	}
	return numbers
}
