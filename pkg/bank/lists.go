package bank

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

// A listColumn is a column with a small syntax of its own.
type listColumn struct {
	name, example string
	parse         func(row *Row, text string) error
	format        func(row *Row) string
}

var listColumns = []listColumn{
	{"key", "A or A|E", parseKey, func(r *Row) string { return strings.Join(r.Key, "|") }},
	{"codes", "1|2|3|4 or 1|2+3|4",
		func(r *Row, text string) (err error) { r.Codes, err = parseCodes(text); return err },
		func(r *Row) string { return FormatCodes(r.Codes) }},
	{"declared_codes", "1|2|3|4",
		func(r *Row, text string) (err error) { r.DeclaredCodes, err = parseCodes(text); return err },
		func(r *Row) string { return FormatCodes(r.DeclaredCodes) }},
	{"omitted", `8 or 8|""`,
		func(r *Row, text string) (err error) { r.Omitted, err = parseMissing(text); return err },
		func(r *Row) string { return formatMissing(r.Omitted) }},
	{"not_presented", "7|9",
		func(r *Row, text string) (err error) { r.NotPresented, err = parseMissing(text); return err },
		func(r *Row) string { return formatMissing(r.NotPresented) }},
	{"forms", "A:12|B:14", parseForms, formatForms},
	{"use", "score, pretest or drop", parseUse, func(r *Row) string { return r.Use.String() }},
	{"fixed", "true, false or a|c", parseFixed, formatFixed},
}

// isOwnColumn reports whether thetagrid knows a column that is no parameter.
func isOwnColumn(name string) bool {
	return slices.Contains([]string{"item", "model", "D", "alternatives", "answered", "flags"}, name) ||
		slices.ContainsFunc(listColumns, func(c listColumn) bool { return c.name == name })
}

// maxEntries bounds a cell's list, which the checks search pair by pair.
const maxEntries = 5000

func split(text, separator string) ([]string, error) {
	entries := strings.SplitN(text, separator, maxEntries+1)
	if len(entries) > maxEntries {
		return nil, errors.New("the list has over " + strconv.Itoa(maxEntries) + " entries")
	}
	for n := range entries {
		if entries[n] = strings.TrimSpace(entries[n]); entries[n] == "" {
			return nil, errors.New("an entry is empty")
		}
	}
	return entries, nil
}

func parseKey(row *Row, text string) (err error) {
	row.Key, err = split(text, "|")
	return err
}

func parseCodes(text string) (all [][]string, _ error) {
	categories, err := split(text, "|")
	if err != nil {
		return nil, err
	}
	if len(categories) < 2 {
		return nil, errors.New("there is only one category")
	}
	for _, category := range categories {
		codes, err := split(category, "+")
		if err != nil { // the + of a code such as A+ or +1 joins nothing
			codes = []string{category}
		}
		all = append(all, codes)
	}
	return all, nil
}

// FormatCodes writes the codes of each category as the column codes holds them.
func FormatCodes(codes [][]string) string {
	categories := make([]string, len(codes))
	for x := range codes {
		categories[x] = strings.Join(codes[x], "+")
	}
	return strings.Join(categories, "|")
}

// blank is how a list of missing codes spells an empty cell.
const blank = `""`

func parseMissing(text string) ([]string, error) {
	codes, err := split(text, "|")
	if at := slices.Index(codes, blank); at >= 0 {
		codes[at] = ""
	}
	return codes, err
}

func formatMissing(codes []string) string {
	codes = slices.Clone(codes)
	if at := slices.Index(codes, ""); at >= 0 {
		codes[at] = blank
	}
	return strings.Join(codes, "|")
}

func parseForms(row *Row, text string) error {
	entries, err := split(text, "|")
	for _, entry := range entries {
		placement := Placement{Form: entry}
		if form, place, found := strings.CutLast(entry, ":"); found {
			placement.Form = strings.TrimSpace(form)
			placement.Place, _ = strconv.Atoi(strings.TrimSpace(place))
			if placement.Form == "" || placement.Place < 1 {
				return errors.New(quote(entry) + " is not a form and a place from 1")
			}
		}
		if slices.ContainsFunc(row.Forms, func(p Placement) bool { return strings.EqualFold(p.Form, placement.Form) }) {
			return errors.New("the form " + quote(placement.Form) + " is named twice")
		}
		row.Forms = append(row.Forms, placement)
	}
	return err
}

func formatForms(row *Row) string {
	entries := make([]string, len(row.Forms))
	for n, placement := range row.Forms {
		if entries[n] = placement.Form; placement.Place > 0 {
			entries[n] += ":" + strconv.Itoa(placement.Place)
		}
	}
	return strings.Join(entries, "|")
}

func parseUse(row *Row, text string) error {
	use := slices.Index(useNames, strings.ToLower(text))
	if use < 0 {
		return errors.New("a use belongs")
	}
	row.Use = Use(use)
	return nil
}

func parseFixed(row *Row, text string) error {
	switch text = strings.ToLower(text); text {
	case "true", "t", "yes", "y", "x", "1", "1.0":
		row.Fixed = true
		return nil
	case "false", "f", "no", "n", "0", "0.0":
		return nil
	}
	names, err := split(text, "|")
	if slices.ContainsFunc(names, func(name string) bool { return parameterOrder(name) < 0 }) {
		return errors.New("true, false or the names of parameters belong")
	}
	slices.SortFunc(names, byParameterOrder)
	row.Held = slices.Compact(names)
	return err
}

func formatFixed(row *Row) string {
	if row.Fixed {
		return "true"
	}
	return strings.Join(row.Held, "|")
}
