package answer

// The largest test that the packed forms can address. Readers refuse more.
const (
	MaxItems         = 20_000
	MaxCategories    = 64     // of one item
	MaxAllCategories = 60_000 // of all items together
	MaxGroups        = 5_000
)
