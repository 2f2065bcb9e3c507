package fixed

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestOrderAndTransportDoNotMatter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	terms, want := make([]float64, 1000), 0.0
	forward := New(1, 1e6)
	for n := range terms {
		terms[n] = random.NormFloat64() * math.Pow(10, float64(random.IntN(9)-6))
		want += terms[n]
		forward.Add(0, terms[n])
	}
	var shuffled Sums
	for _, n := range random.Perm(len(terms)) {
		part := New(1, 1e6)
		part.Add(0, terms[n])
		data, err := part.MarshalBinary()
		if err != nil {
			t.Fatal(err)
		}
		var received Sums
		if err := received.UnmarshalBinary(data); err != nil {
			t.Fatal(err)
		}
		shuffled.Merge(received)
	}
	if got := shuffled.At(0); got != forward.At(0) || !(math.Abs(got-want) < 1e-9) {
		t.Errorf("shuffled %v, forward %v, want %v", got, forward.At(0), want)
	}
}
