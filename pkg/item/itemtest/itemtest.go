package itemtest

import (
	"math/rand/v2"

	"github.com/thetagrid/thetagrid/pkg/item"
)

// Random returns an item of the model, with 3 to 5 categories if it is polytomous.
func Random(random *rand.Rand, model item.Model) item.Item {
	traits := model.Traits()
	counts := []float64{20 + 80*random.Float64(), 40 + 80*random.Float64()}
	if traits.Polytomous {
		for range 1 + random.IntN(3) {
			counts = append(counts, 30+70*random.Float64())
		}
	}
	it := item.Start(model, 1, counts, 0.2)
	if traits.Shape != nil {
		it.Coefficients[len(it.Coefficients)-1] += random.Float64() - 0.5
	}
	if !traits.UnitSlope {
		for v := range it.Slopes() {
			it.Coefficients[v] *= 0.8 + random.Float64()
		}
	}
	return it.Rescaled(1, 1.6*random.Float64()-0.8)
}

// Mixed returns n items that take the models in turn.
func Mixed(random *rand.Rand, n int, models ...item.Model) []item.Item {
	items := make([]item.Item, n)
	for i := range items {
		items[i] = Random(random, models[i%len(models)])
	}
	return items
}
