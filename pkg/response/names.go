package response

import "github.com/thetagrid/thetagrid/pkg/response/internal/code"

// A NameIndex finds an item or a group by its name as another file spells it.
type NameIndex struct {
	exact, folded map[string]int // folded is -1 at a name that two share once folded
}

// IndexNames returns the index of some distinct names.
func IndexNames(names []string) NameIndex {
	index := NameIndex{positions(names), make(map[string]int, len(names))}
	for n, name := range names {
		folded := code.Fold(name)
		if _, taken := index.folded[folded]; taken {
			n = -1
		}
		index.folded[folded] = n
	}
	return index
}

// Find returns the position of a name, or else of the only one that differs from
// it in no more than letter case or the encoding of its accents.
func (x NameIndex) Find(name string) (at int, found bool) {
	if at, found = x.exact[name]; !found {
		at, found = x.folded[code.Fold(name)]
	}
	return at, found && at >= 0
}
