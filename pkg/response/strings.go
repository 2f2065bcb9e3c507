package response

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/problem"
)

// An alphabet remembers the cell for each character that an item has had.
type alphabet struct {
	characters []rune
	cells      []uint8
}

// addStrings takes the answers from a column with a character per item.
func (s *sheet) addStrings(texts arrowio.Text) {
	onForm := s.draftsByForm()
	alphabets := make([][]alphabet, len(onForm))
	for f := range onForm {
		alphabets[f] = make([]alphabet, len(onForm[f]))
	}
	var characters []rune
	for j, f := range s.formOf {
		if f < 0 {
			continue
		}
		slots := s.plan.Rules.Forms[f].Slots
		text, ok := s.fitString(j, texts.At(j), slots[len(slots)-1].Place)
		if !ok {
			continue
		}
		characters = characters[:0]
		for _, character := range string(text) {
			characters = append(characters, character)
		}
		for n, d := range onForm[f] {
			character, known := ' ', &alphabets[f][n]
			if at := slots[n].Place - 1; at < len(characters) {
				character = characters[at]
			}
			at := slices.Index(known.characters, character)
			if at < 0 && !d.overflow {
				at, known.characters = len(known.characters), append(known.characters, character)
				known.cells = append(known.cells, s.admit(d, sighting{s.placeOf(j), strings.TrimSpace(string(character))}))
			}
			if at >= 0 {
				d.rows, d.cells = append(d.rows, int32(j)), append(d.cells, known.cells[at])
			}
		}
	}
}

// fitString returns a string from the character of the first item on. A string
// that is too short may have lost blanks or zeros at either end, so it is refused.
func (s *sheet) fitString(j int, text []byte, length int) ([]byte, bool) {
	trimmed, found := bytes.TrimSpace(text), utf8.RuneCount(text)
	switch {
	case len(trimmed) == 0 || string(trimmed) == "NA" && length != 2:
		return nil, true
	case found == length:
		return text, true
	case utf8.RuneCount(trimmed) == length:
		return trimmed, true
	case found > length && utf8.RuneCount(bytes.TrimRight(text, " ")) <= length && (text[0] != ' ' || s.plan.Layout.Form != ""):
		return text, true // padded, as the strings of shorter forms are
	}
	remedy := "give the items table a row for every character, with use set to drop for those to skip"
	if found < length {
		remedy = "save the column as text, so that it keeps its zeros and blanks at both ends"
	}
	s.Problems.Add(s.plan.at(s.placeOf(j), problem.Problem{Column: s.plan.Layout.Response, Value: string(text), Remedy: remedy,
		Cause: fmt.Sprintf("the string %s has %d characters, but the items table calls for %d", show(string(text)), found, length)}))
	return nil, false
}
