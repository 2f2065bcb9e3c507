package bank

// A Table is an items table. The zero Table is an empty one.
type Table struct {
	File        string // where it was read from, for messages
	Rows        []Row
	UserColumns []string // headers that mean nothing to thetagrid, carried through
}

// Index returns the position in Rows of each item's name.
func (t *Table) Index() map[string]int {
	index := make(map[string]int, len(t.Rows))
	for i := range t.Rows {
		index[t.Rows[i].Name] = i
	}
	return index
}
