package usual

import (
	"slices"
	"strconv"
	"strings"

	"github.com/thetagrid/thetagrid/pkg/response/internal/code"
)

// Whole numbers past these bounds are more likely ages or ids than scores.
const (
	MostCategories = 21
	HighestStart   = 5 // of an item's lowest score
)

// NeverItem reports whether a column's name says that it describes the
// examinee. Its values may pass for answers: a sex of 0 and 1, a form of 1 to 4.
func NeverItem(name string) bool {
	return IsOneOf(name, "id age sex gender female male form booklet group wgt")
}

// SeldomItem is like NeverItem, for names that a questionnaire might give an item.
func SeldomItem(name string) bool {
	return IsOneOf(name, "weight frequency freq count n total sum score raw pass passed grade class school country region site language year wave cohort version condition treatment")
}

// IsOneOf reports whether a name, in any letter case, is among some words.
func IsOneOf(name, words string) bool {
	for word := range strings.SplitSeq(words, " ") {
		if strings.EqualFold(name, word) {
			return true
		}
	}
	return false
}

// Stray reports whether a canonical code often stands for a missing answer,
// and does not carry on a run of the item's other codes.
func Stray(c string, others []string) bool {
	if !IsOneOf(c, "0 7 8 9 97 98 99 999 -8 -9 -99 - * ? _") {
		return false
	}
	n, ok := code.Integer(c)
	if n == 0 {
		return !ok || !slices.Contains(others, "1")
	}
	below := strconv.Itoa(n - 1)
	return !slices.Contains(others, below) || Stray(below, others)
}
