package code

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// Fold returns a text without the differences that a reader overlooks: outer
// spaces, letter case, the width of letters, and how accents are encoded.
func Fold(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) { // these two allocate
		text = norm.NFC.String(width.Fold.String(text))
	}
	return strings.ToLower(strings.TrimSpace(text))
}

// Canonical returns the one spelling under which an answer is compared: folded,
// with a decimal point for a decimal comma, and with whole numbers written
// plainly (1 for 1.0 and 1.0e+00). Other zeros count: 07 is not 7, and 1,000 is not 1.
func Canonical(text string) string {
	text = Fold(text)
	if strings.Contains(text, "e+") {
		if x, err := strconv.ParseFloat(text, 64); err == nil && x == float64(int32(x)) {
			return strconv.Itoa(int(x))
		}
	}
	at := strings.IndexAny(text, ".,")
	if at < 0 {
		return text
	}
	whole, fraction := text[:at], text[at+1:]
	_, isNumber := Integer(strings.TrimPrefix(whole, "-"))
	switch {
	case !isNumber || fraction == "" || strings.Trim(fraction, digits) != "" || text[at:] == ",000":
		return text
	case strings.Trim(fraction, "0") == "":
		return whole
	}
	return whole + "." + fraction
}

const digits = "0123456789"

// Canonicals returns the canonical spelling of each text.
func Canonicals(texts []string) []string {
	codes := make([]string, len(texts))
	for n, text := range texts {
		codes[n] = Canonical(text)
	}
	return codes
}

// Synonym returns the other canonical spelling of a truth value: true is 1 and
// false is 0. Any other code is its own synonym.
func Synonym(code string) string {
	switch code {
	case "true":
		return "1"
	case "false":
		return "0"
	case "1":
		return "true"
	case "0":
		return "false"
	}
	return code
}

// Among reports whether some canonical codes include one, or its synonym.
func Among(codes []string, code string) bool {
	return slices.Contains(codes, code) || slices.Contains(codes, Synonym(code))
}

// IsScore reports whether a canonical code stands for 0 or 1.
func IsScore(code string) bool { return Among([]string{"0", "1"}, code) }

// Integer returns the whole number that a code spells in the plain way.
func Integer(code string) (int, bool) {
	if code == "" || code[0] > '9' {
		return 0, false
	}
	n, err := strconv.ParseInt(code, 10, 32)
	return int(n), err == nil && strconv.Itoa(int(n)) == code
}

// Number is like Integer, but takes true as 1 and false as 0.
func Number(code string) (int, bool) {
	if n, ok := Integer(code); ok {
		return n, true
	}
	return Integer(Synonym(code))
}

// IsNumber reports whether a canonical code is one that Number takes.
func IsNumber(code string) bool {
	_, ok := Number(code)
	return ok
}

// Adjacent reports whether two codes are neighbours among digits or letters.
func Adjacent(a, b string) bool {
	return len(a) == 1 && len(b) == 1 && (a[0] == b[0]+1 || b[0] == a[0]+1)
}

// IsMissingMark reports whether text is how some program writes a missing
// value. Letter case counts, since Na is an answer in chemistry.
func IsMissingMark(text string) bool {
	switch text {
	case "NA", ".", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "#NULL!", `\N`:
		return true
	}
	return false
}

// Stem returns a name without the number at its end.
func Stem(name string) string { return strings.TrimRight(name, digits) }

// Compare orders texts as people do: whole numbers first and by value, and q2 before q10.
func Compare(a, b string) int {
	x, aIsInteger := Integer(a)
	y, bIsInteger := Integer(b)
	switch {
	case aIsInteger && bIsInteger:
		return cmp.Compare(x, y)
	case aIsInteger:
		return -1
	case bIsInteger:
		return 1
	}
	return cmp.Or(cmp.Compare(Stem(a), Stem(b)), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

// Sorted returns the keys of a map in the order of Compare.
func Sorted[V any](texts map[string]V) []string { return slices.SortedFunc(maps.Keys(texts), Compare) }
