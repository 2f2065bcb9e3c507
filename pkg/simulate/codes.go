package simulate

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/bank"
)

// usualOptions is the number of options of a keyed item that does not say.
const usualOptions = 4

// A Spelling turns an item's categories into the codes that its row reads back.
type Spelling struct {
	Texts []string // every code, by category
	ends  []int    // where each category's codes end in Texts
}

// NewSpelling returns the row's own codes; else its keys, and distractors to
// match them; else the categories' numbers. Unless the row has its own,
// alternatives is the number of options, and missing lists the codes to avoid.
func NewSpelling(row *bank.Row, categories, alternatives int, missing []string) Spelling {
	codes := row.Codes
	switch {
	case codes != nil:
	case row.Key != nil && categories == 2:
		avoid := slices.Concat(row.Key, row.Omitted, row.NotPresented, missing)
		codes = [][]string{distractors(row.Key, cmp.Or(row.Alternatives, alternatives), avoid), row.Key}
	default:
		codes = bank.CountingCodes(categories)
	}
	var s Spelling
	for _, category := range codes {
		// A column of codes holds at most 255 texts.
		s.Texts = append(s.Texts, category[:min(len(category), 255/len(codes))]...)
		s.ends = append(s.ends, len(s.Texts))
	}
	return s
}

// distractors returns wrong options in the manner of the keys: letters or numbers.
func distractors(keys []string, options int, avoid []string) []string {
	option := func(n int) string { return strconv.Itoa(n + 1) }
	if first := rune(keys[0][0]); !unicode.IsDigit(first) {
		letters := 'A'
		if unicode.IsLower(first) {
			letters = 'a'
		}
		option = func(n int) string { return strings.Repeat(string(letters+rune(n%26)), 1+n/26) }
	}
	var wrong []string
	for n := 0; len(wrong) < max(1, cmp.Or(options, usualOptions)-len(keys)); n++ {
		text := option(n)
		if !slices.ContainsFunc(avoid, func(code string) bool { return strings.EqualFold(strings.TrimSuffix(code, ".0"), text) }) {
			wrong = append(wrong, text)
		}
	}
	return wrong
}

// Code returns the place in Texts of one of a category's codes, each as likely as the next.
func (s Spelling) Code(random *rand.Rand, category uint8) uint8 {
	start := 0
	if category > 0 {
		start = s.ends[category-1]
	}
	if count := s.ends[category] - start; count > 1 {
		start += random.IntN(count)
	}
	return uint8(start)
}

// Spell replaces the categories in a part's columns by places in their items' Texts.
func (d Design) Spell(part int, columns []answer.Column, spellings []Spelling) {
	random := rand.New(d.source(part, "codes"))
	for _, column := range columns {
		if s := spellings[column.Item]; len(s.Texts) > len(s.ends) {
			for n, category := range column.Categories {
				column.Categories[n] = s.Code(random, category)
			}
		}
	}
}
