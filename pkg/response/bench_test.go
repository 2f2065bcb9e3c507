package response_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/thetagrid/thetagrid/pkg/response"
)

func (j job) prepare(b *testing.B) (*reading, []*response.Raw) {
	r, err := j.examine(b.Context())
	if err != nil {
		b.Fatal(err)
	}
	raws := make([]*response.Raw, r.plan.Shards())
	for shard := range raws {
		if raws[shard], err = r.load(b.Context(), shard); err != nil {
			b.Fatal(err)
		}
	}
	return r, raws
}

// BenchmarkCode codes 100,000 examinees on 60 binary items.
func BenchmarkCode(b *testing.B) {
	random, header := rand.New(rand.NewPCG(1, 1)), "q0"
	for i := 1; i < 60; i++ {
		header += fmt.Sprint(",q", i)
	}
	r, raws := job{data: table(header, 100_000, func(int) string {
		var row []byte
		for range 60 {
			row = append(row, '0'+byte(random.IntN(2)), ',')
		}
		return string(row[:len(row)-1])
	})}.prepare(b)
	coding := r.Coding(r.Items)
	for b.Loop() {
		for _, raw := range raws {
			raw.Code(coding)
		}
	}
}

// BenchmarkCheckIDs checks 100,000 ids that come in no order.
func BenchmarkCheckIDs(b *testing.B) {
	order := rand.New(rand.NewPCG(1, 1)).Perm(100_000)
	r, raws := withIDs(len(order), func(j int) int { return order[j] }).prepare(b)
	for b.Loop() {
		for _, step := range response.IDSteps {
			for shard, raw := range raws {
				if _, err := r.reader.Do(b.Context(), step, shard, func() (*response.Raw, error) { return raw, nil }); err != nil {
					b.Fatal(err)
				}
			}
		}
	}
}
