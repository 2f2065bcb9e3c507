package score

import "github.com/thetagrid/thetagrid/pkg/estep"

// The E-step's table for a shard grows with its examinees, times the nodes. On the
// huge grids of long tests with personal guessing, few are packed at a time.
const hugeGrid, hugeGridExaminees = 4096, 300

// walk visits the posterior of every pattern, with the examinees who gave it.
func (g *integrator) walk(s sitting, visit func(examinees []int32, p *posterior)) {
	type lot struct {
		gridKey
		number int
	}
	lots, last, huge := make([]lot, s.Examinees), gridKey{}, false
	for j, count := range s.answered {
		if count == 0 {
			continue
		}
		if key := gridFor(int(count)); key != last {
			last, huge = key, g.quadrature(key).Size() > hugeGrid
		}
		if lots[j].gridKey = last; huge {
			lots[j].number = j / hugeGridExaminees
		}
	}
	for lot, patterns := range packBy(s.Shard, lots, g.layout) {
		key := lot.gridKey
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
