package response

import (
	"fmt"
	"slices"

	"github.com/thetagrid/thetagrid/pkg/problem"
)

// settleBlanks turns into omissions the blanks of those who were shown an item.
func (s *sheet) settleBlanks() {
	shown := s.shownByForms()
	var everyone []int32
	for _, d := range s.drafts {
		switch {
		case d.overflow:
		case d.rule.OnForms:
			s.fillBlanks(d, shown[d])
		case s.plan.Layout.Shape == Wide && d.rows != nil && slices.Contains(d.rule.Omitted, ""):
			for j := len(everyone); j < s.Examinees; j++ {
				everyone = append(everyone, int32(j))
			}
			s.fillBlanks(d, everyone)
		}
	}
}

// shownByForms lists, for each item, the examinees whose form holds it.
func (s *sheet) shownByForms() map[*draft][]int32 {
	if s.plan.Layout.Form == "" {
		return nil
	}
	shown, onForm := map[*draft][]int32{}, s.draftsByForm()
	for j, f := range s.formOf {
		if f < 0 {
			continue
		}
		for _, d := range onForm[f] {
			if d != nil {
				shown[d] = append(shown[d], int32(j))
			}
		}
	}
	return shown
}

// draftsByForm returns the draft of each slot of each form that someone here
// took. An item without a column in a wide file has none: it was not presented.
// In a long file, a skipped item often has no row, so it gets an empty draft.
func (s *sheet) draftsByForm() [][]*draft {
	byName := make(map[string]*draft, len(s.drafts))
	for _, d := range s.drafts {
		byName[d.item] = d
	}
	onForm := make([][]*draft, len(s.plan.Rules.Forms))
	for _, f := range s.formOf {
		if f < 0 || onForm[f] != nil {
			continue
		}
		for _, slot := range s.plan.Rules.Forms[f].Slots {
			if byName[slot.Item] == nil && s.plan.Layout.Shape != Wide {
				byName[slot.Item] = s.newDraft(slot.Item)
			}
			onForm[f] = append(onForm[f], byName[slot.Item])
		}
	}
	return onForm
}

// fillBlanks gives a cell to each examinee who was shown the item, and to no other.
func (s *sheet) fillBlanks(d *draft, shown []int32) {
	omission := uint8(blank) // until it is needed
	cells, n := make([]uint8, len(shown)), 0
	for at, j := range shown {
		for ; n < len(d.cells) && rowOf(d.rows, n) < int(j); n++ {
			s.refuseOffForm(d, n)
		}
		if n < len(d.cells) && rowOf(d.rows, n) == int(j) {
			cells[at] = d.cells[n]
			if n++; cells[at] != blank || !d.rule.OnForms {
				continue
			}
		}
		switch {
		case omission != blank:
		case slices.Contains(d.rule.NotPresented, ""):
			omission, d.hasGaps = absent, true
		default:
			omission = s.option(d, option{Omitted: true, First: sighting{Place: s.placeOf(int(j))}})
		}
		cells[at] = omission
	}
	for ; n < len(d.cells); n++ {
		s.refuseOffForm(d, n)
	}
	d.rows, d.cells = append([]int32{}, shown...), cells
}

// refuseOffForm refuses a cell outside the examinee's form, if it is an answer.
func (s *sheet) refuseOffForm(d *draft, n int) {
	j, cell := rowOf(d.rows, n), d.cells[n]
	if cell >= blank || d.options[cell].Omitted || s.formOf[j] < 0 || d.rule.Drop {
		return
	}
	text := d.options[cell].First.Text
	s.Problems.Add(s.plan.inItem(s.placeOf(j), d.item, problem.Problem{Value: text,
		Cause:  fmt.Sprintf("the examinee answered %s, but took form %q, which does not hold this item", show(text), s.plan.Rules.Forms[s.formOf[j]].Name),
		Remedy: "correct the form, or the item's forms in the items table; list a filler code under data.not_presented"}))
}

// dropNotReached makes absent the omissions that follow an examinee's last answer.
func (s *sheet) dropNotReached() {
	last := make([]int, s.Examinees)
	s.eachInOrder(func(d *draft, n, j, place int) {
		if !d.options[d.cells[n]].Omitted {
			last[j] = max(last[j], place)
		}
	})
	s.eachInOrder(func(d *draft, n, j, place int) {
		if place > last[j] {
			d.cells[n], d.hasGaps = absent, true
		}
	})
}

// eachInOrder visits each answer and omission that has a place in its examinee's test.
func (s *sheet) eachInOrder(visit func(d *draft, n, j, place int)) {
	places := map[*draft][]int{} // on each form; 0 where it is not on it
	for f, drafts := range s.draftsByForm() {
		for at, d := range drafts {
			if places[d] == nil {
				places[d] = make([]int, len(s.plan.Rules.Forms))
			}
			places[d][f] = at + 1
		}
	}
	for column, d := range s.drafts {
		onForm := places[d]
		for n, cell := range d.cells {
			switch j := rowOf(d.rows, n); {
			case cell >= blank:
			case s.formOf == nil:
				visit(d, n, j, column+1)
			case onForm != nil && s.formOf[j] >= 0 && onForm[s.formOf[j]] > 0:
				visit(d, n, j, onForm[s.formOf[j]])
			}
		}
	}
}
