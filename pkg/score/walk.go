package score

import "github.com/thetagrid/thetagrid/pkg/estep"

// walk visits the posterior of every pattern, with the examinees who gave it.
func (g *integrator) walk(s sitting, visit func(examinees []int32, p *posterior)) {
	keys := make([]gridKey, s.Examinees)
	for j, count := range s.answered {
		if count > 0 {
			keys[j] = gridFor(int(count))
		}
	}
	for key, patterns := range packBy(s.Shard, keys, g.layout) {
		p := &posterior{quadrature: g.quadrature(key)}
		p.logs().Walk(patterns.Patterns, func(batch *estep.Batch) {
			for n := range batch.Count {
				weights, _ := batch.Posterior(n)
				examinees := patterns.examinees(batch.First + n)
				if p.set(batch.Low, weights); p.isCutOff() {
					g.walkOne(patterns.AppendCells(nil, batch.First+n), key.wider(), func(p *posterior) { visit(examinees, p) })
				} else {
					visit(examinees, p)
				}
			}
		})
	}
}

// walkOne visits the posterior of a group's cell and some answers' cells, on the
// first grid from key on that holds it.
func (g *integrator) walkOne(cells []uint16, key gridKey, visit func(*posterior)) {
	p := posterior{quadrature: g.quadrature(key)}
	p.logs().WalkOne(cells, func(batch *estep.Batch) {
		weights, _ := batch.Posterior(0)
		if p.set(batch.Low, weights); p.isCutOff() {
			g.walkOne(cells, key.wider(), visit)
		} else {
			visit(&p)
		}
	})
}
