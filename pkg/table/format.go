package table

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// FormatNumber returns x as tables show it: the shortest text that reads back
// exactly, with an exponent only for the very large and the very small.
func FormatNumber(x float64) string { return string(appendNumber(nil, x)) }

func appendNumber(dst []byte, x float64) []byte {
	switch size := math.Abs(x); {
	case size < 1e15 && x == math.Trunc(x):
		return strconv.AppendInt(dst, int64(x), 10)
	case math.IsInf(x, 1):
		return append(dst, "Inf"...)
	case size < 1e-4 || size >= 1e15:
		return strconv.AppendFloat(dst, x, 'e', -1, 64)
	}
	return strconv.AppendFloat(dst, x, 'f', -1, 64)
}

// appendText writes a cell of text. It quotes whatever the reader might
// otherwise split, trim or skip.
func appendText(dst []byte, text string) []byte {
	if isFormula(text) {
		text = "'" + text
	}
	if !strings.ContainsAny(text, "\",;|\t\r\n #`\ufeff") && strings.TrimSpace(text) == text && !strings.HasPrefix(text, "%") {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	dst = append(dst, strings.ReplaceAll(text, `"`, `""`)...)
	return append(dst, '"')
}

var signedNumber = regexp.MustCompile(`^[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)

// isFormula reports whether a spreadsheet might run text. It looks past
// apostrophes, so that [unguard] can tell the writer's from the user's.
func isFormula(text string) bool {
	text = strings.TrimLeft(text, "' ")
	return text != "" && strings.Contains("=+-@\t\r\n", text[:1]) && !signedNumber.MatchString(text)
}

// unguard takes off the apostrophe that [appendText] puts before a formula.
func unguard(text string) string {
	if strings.HasPrefix(text, "'") && isFormula(text) {
		return text[1:]
	}
	return text
}
