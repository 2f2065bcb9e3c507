package diagnose

import (
	"testing"

	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/simulate"
)

func BenchmarkRun(b *testing.B) {
	const examinees = 12_500
	for _, c := range []struct {
		name   string
		design simulate.Design
	}{
		{"2pl", simulate.Design{Items: soundItems(seeded(1), 60, item.TwoPL)}},
		{"graded", simulate.Design{Items: soundItems(seeded(1), 30, item.Graded)}},
		{"booklets", simulate.Design{Items: soundItems(seeded(1), 400, item.TwoPL), Booklets: chained(400, 20)}},
		{"bank", simulate.Design{Items: soundItems(seeded(1), 5000, item.TwoPL), Missing: 0.99}},
	} {
		b.Run(c.name, func(b *testing.B) {
			shard := c.design.Draw(examinees).Shard
			test := trueTest(c.design.Items, shard)
			for b.Loop() {
				mustRun(b, test, Shard{Options: shard})
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/examinees, "ns/examinee")
		})
	}
}
