package response

import (
	"fmt"
	"strconv"
	"strings"
)

// list joins the first few of some names for a message, and counts the rest.
func list(names []string) string {
	const shown = 8
	switch {
	case len(names) == 0:
		return "none"
	case len(names) == 1:
		return names[0]
	case len(names) > shown:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown-1], ", "), len(names)-shown+1)
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}

func quoted(names []string) []string {
	texts := make([]string, len(names))
	for n, name := range names {
		texts[n] = strconv.Quote(name)
	}
	return texts
}

// show writes a cell's text for a message: short, and in quotes unless it is a number.
func show(text string) string {
	const longest = 40
	if text == "" {
		return "a blank"
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil && len(text) <= longest {
		return text
	}
	if runes := []rune(text); len(runes) > longest {
		text = string(runes[:longest]) + "…"
	}
	return strconv.Quote(text)
}
