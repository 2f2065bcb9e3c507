package score_test

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/item/itemtest"
	"github.com/thetagrid/thetagrid/pkg/score"
	"github.com/thetagrid/thetagrid/pkg/simulate"
)

var everyEstimator = []score.Estimator{score.EAP, score.MAP, score.MLE, score.WLE, score.MLELord, score.MLESamejima, score.Sum}

func numbered(j int) []byte { return strconv.AppendInt(nil, int64(j), 10) }

// spread draws items whose difficulties cover −2…2 and beyond.
func spread(seed uint64, n int, models ...item.Model) []item.Item {
	random := rand.New(rand.NewPCG(seed, 1))
	items := itemtest.Mixed(random, n, models...)
	for i, it := range items {
		items[i] = it.Rescaled(1, 4*random.Float64()-2)
	}
	return items
}

func BenchmarkScore(b *testing.B) {
	const examinees = 12_500
	for _, c := range []struct {
		name   string
		design simulate.Design
	}{
		{"2pl", simulate.Design{Items: spread(1, 60, item.TwoPL)}},
		{"3pl", simulate.Design{Items: spread(1, 60, item.ThreePL)}},
		{"graded", simulate.Design{Items: spread(1, 30, item.Graded)}},
		{"guessing", simulate.Design{Items: spread(1, 60, item.PersonalGuessing), Guessing: grid.ChanceGuessing(5)}},
		{"scattered", simulate.Design{Items: spread(1, 600, item.TwoPL), Missing: 0.95}},
	} {
		for _, estimator := range everyEstimator {
			b.Run(c.name+"/"+string(estimator), func(b *testing.B) {
				shard := c.design.Draw(examinees).Shard
				scorer := score.New(score.Request{Items: c.design.Items, Guessing: c.design.Guessing, Estimators: []score.Estimator{estimator}})
				scorer.Score(shard, numbered)
				for b.Loop() {
					scorer.Score(shard, numbered)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*examinees), "ns/examinee")
			})
		}
	}
}
