package problem

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Problem is one fault in the input. Fields that do not apply stay zero.
type Problem struct {
	File   string
	Row    int64 // counted from 1, as the user's editor or data frame shows it
	Column string
	Value  string // the offending text; Cause quotes it
	Cause  string // "found 9, but a 2PL item takes 0 or 1"
	Remedy string // "correct the cell, or list 9 under data.omitted"
	Local  bool   // it may hold for this process alone, as for a file that is not mounted here
}

// New returns a Problem that has no place in a file.
func New(cause, remedy string) error { return &Problem{Cause: cause, Remedy: remedy} }

func (p *Problem) Error() string {
	var place []string
	if p.File != "" {
		place = append(place, p.File)
	}
	if p.Row > 0 {
		place = append(place, fmt.Sprintf("row %d", p.Row))
	}
	if p.Column != "" {
		place = append(place, fmt.Sprintf("column %q", p.Column))
	}
	text := p.Cause
	if len(place) > 0 {
		text = strings.Join(place, ", ") + ": " + text
	}
	if p.Remedy != "" {
		text += "; " + p.Remedy
	}
	return text
}

// shown is how many problems a List spells out.
const shown = 10

// A List keeps the first few problems by place, and counts the rest. What it
// keeps does not depend on the order in which they were added.
type List struct {
	First []Problem
	More  int64
}

// Add records one problem.
func (l *List) Add(p Problem) {
	at, _ := slices.BinarySearchFunc(l.First, p, byPlace)
	l.First = slices.Insert(l.First, at, p)
	if len(l.First) > shown {
		l.First = l.First[:shown]
		l.More++
	}
}

// Merge adds the problems of another list.
func (l *List) Merge(other List) {
	for _, p := range other.First {
		l.Add(p)
	}
	l.More += other.More
}

// Err returns the list as an error, or nil when it is empty.
func (l *List) Err() error {
	if len(l.First) == 0 {
		return nil
	}
	return l
}

func (l *List) Error() string {
	var lines []string
	for _, p := range l.First {
		lines = append(lines, p.Error())
	}
	if l.More > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", l.More))
	}
	return strings.Join(lines, "\n")
}

func byPlace(a, b Problem) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Row, b.Row),
		cmp.Compare(a.Column, b.Column), cmp.Compare(a.Cause, b.Cause))
}

// As returns the problems that err holds, and whether it holds any.
func As(err error) (List, bool) {
	if list, ok := errors.AsType[*List](err); ok {
		return *list, true
	}
	if one, ok := errors.AsType[*Problem](err); ok {
		return List{First: []Problem{*one}}, true
	}
	return List{}, false
}

// Is reports whether err is a fault of the input.
func Is(err error) bool {
	_, ok := As(err)
	return ok
}
