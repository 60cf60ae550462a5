package runfiles

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/space"
	"github.com/gamut-sim/gamut/pkg/table"
)

// A template is an input file with placeholders. The rest of it is copied byte
// for byte, whatever its encoding and line ends.
type template struct {
	space *space.Space
	slots []slot
	end   string
}

// slot is a placeholder, with the text before it.
type slot struct {
	before, written string
	// parameter is the position of its parameter, or one past the last for the seed.
	parameter int
	format    format
}

// format is a Fortran edit descriptor, such as F10.3. Without a letter it is a
// width, and its zero value writes a value in full.
type format struct {
	letter          byte
	width, decimals int
}

var (
	placeholder = regexp.MustCompile(`\{\{([^{}\n]+)\}\}|\{([^{}\n]+)\}`)
	identifier  = regexp.MustCompile(`^[\pL_][\pL\pM\pN_]*$`)
	descriptor  = regexp.MustCompile(`^(?:([FED])([1-9]\d{0,2})\.(\d\d?)|([IA]?)([1-9]\d{0,2}))$`)
)

func parseTemplate(text string, s *space.Space) (*template, error) {
	if strings.ContainsRune(text, 0) {
		return nil, fault.New("", "is not plain text; if it is in UTF-16, save it as UTF-8")
	}
	t := &template{space: s}
	names := append(slices.Clone(s.Names()), table.SeedColumn)
	var faults fault.List
	var literal strings.Builder
	done, line := 0, 1
	for _, at := range placeholder.FindAllStringIndex(text, -1) {
		literal.WriteString(text[done:at[0]])
		line += strings.Count(text[done:at[0]], "\n")
		written := text[at[0]:at[1]]
		done = at[1]
		name, formatText := strings.Trim(written, "{}"), ""
		if before, after, found := strings.CutLast(name, ":"); found && !slices.Contains(names, name) {
			name, formatText = before, strings.ToUpper(after)
		}
		parameter := slices.Index(names, name)
		meant := parameter >= 0 || identifier.MatchString(name) && (formatText == "" || descriptor.MatchString(formatText))
		switch f, known := parseFormat(formatText); {
		case !meant:
			literal.WriteString(written)
		case strings.HasPrefix(written, "{{"):
			literal.WriteString(written[1 : len(written)-1])
		case parameter < 0:
			faults.Add("", "line %d: %s is neither a parameter nor {seed}; to keep it as text, write {%[2]s}%s", line, written, fault.Suggest(name, names))
		case !known:
			faults.Add("", "line %d: the format in %s is not a width such as 10, nor like F10.3, E12.5, D12.5, I5 or A8", line, written)
		case !t.suits(f, parameter):
			faults.Add("", "line %d: the format in %s does not suit the parameter: I is for whole numbers, and labels take A", line, written)
		default:
			t.slots = append(t.slots, slot{literal.String(), written, parameter, f})
			literal.Reset()
		}
	}
	t.end = literal.String() + text[done:]
	return t, faults.Err()
}

func parseFormat(text string) (f format, known bool) {
	parts := descriptor.FindStringSubmatch(text)
	if parts == nil {
		return f, text == ""
	}
	if letter := parts[1] + parts[4]; letter != "" {
		f.letter = letter[0]
	}
	f.width, _ = strconv.Atoi(parts[2] + parts[5]) // the pattern has seen to the digits
	f.decimals, _ = strconv.Atoi(parts[3])
	return f, true
}

func (t *template) isSeed(parameter int) bool { return parameter == t.space.Len() }

func (t *template) isLabel(parameter int) bool {
	return !t.isSeed(parameter) && t.space.Labels(parameter) != nil
}

// isReal reports whether a parameter varies continuously.
func (t *template) isReal(parameter int) bool {
	return slices.Contains(t.space.Free(), parameter) && !t.space.Discrete(parameter)
}

func (t *template) suits(f format, parameter int) bool {
	return f.letter == 0 || t.isLabel(parameter) == (f.letter == 'A') && (f.letter != 'I' || !t.isReal(parameter))
}

func (t *template) uses(parameter int) bool {
	return slices.ContainsFunc(t.slots, func(s slot) bool { return s.parameter == parameter })
}

func (t *template) fill(point []float64, seed int32) ([]byte, error) {
	values := append(slices.Clone(point), float64(seed))
	var text []byte
	for _, s := range t.slots {
		var value string
		if x := values[s.parameter]; t.isLabel(s.parameter) {
			value = fmt.Sprintf("%-*s", s.format.width, t.space.Format(s.parameter, x))
		} else {
			value = fmt.Sprintf("%*s", s.format.width, s.format.number(x, t.isReal(s.parameter)))
		}
		if s.format.width > 0 && len(value) > s.format.width || s.format.letter == 'I' && strings.Contains(value, ".") {
			return nil, fmt.Errorf("%s does not fit in %s", strings.TrimSpace(value), s.written)
		}
		text = append(append(text, s.before...), value...)
	}
	return append(text, t.end...), nil
}

// number writes x, without padding. A real one always has a decimal point, as
// Fortran's F10.3 reads 2 as 0.002.
func (f format) number(x float64, isReal bool) string {
	switch f.letter {
	case 'F':
		return fmt.Sprintf("%#.*f", f.decimals, x)
	case 'E', 'D':
		return strings.Replace(fmt.Sprintf("%#.*E", f.decimals, x), "E", string(f.letter), 1)
	}
	if !isReal && x == math.Trunc(x) {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	text := withPoint(table.FormatNumber(x))
	// A width alone keeps as many digits as it has room for.
	for digits := 16; f.width > 0 && len(text) > f.width && digits > 0; digits-- {
		text = withPoint(strconv.FormatFloat(x, 'g', digits, 64))
	}
	return text
}

func withPoint(number string) string {
	if strings.Contains(number, ".") {
		return number
	}
	digits, exponent, hasExponent := strings.Cut(number, "e")
	if hasExponent {
		return digits + ".0e" + exponent
	}
	return digits + ".0"
}
