package report

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// namesShown is how many names a list spells out.
const namesShown = 8

// Count returns "1 item" or "12,345 items". The plural adds an s.
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(float64(n), 0) + " " + noun
}

// Number returns x with the given decimals and with commas between thousands.
func Number(x float64, decimals int) string {
	text := strconv.FormatFloat(x, 'f', decimals, 64)
	digits, negative := strings.CutPrefix(text, "-")
	end := strings.IndexByte(digits+".", '.')
	for at := end - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	if negative && strings.Trim(digits, "0.") != "" {
		return "-" + digits
	}
	return digits
}

func significant(x float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	return rounded
}

// Names lists the first few names and counts the rest.
func Names(names []string) string {
	if len(names) <= namesShown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:namesShown], ", "), len(names)-namesShown)
}

// printable spells out control characters, so that a name from the data can
// neither steer a terminal nor forge a log line.
func printable(text string) string {
	if !strings.ContainsFunc(text, unicode.IsControl) {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) {
			safe.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}
