package problem

import (
	"fmt"
	"io"
	"math/rand/v2"
	"testing"
)

func TestListKeepsTheEarliestInAnyOrder(t *testing.T) {
	var list, half List
	for n, row := range rand.New(rand.NewPCG(1, 1)).Perm(40) {
		p := Problem{File: "r.csv", Row: int64(row + 1), Cause: "bad"}
		if n%2 == 0 {
			list.Add(p)
		} else {
			half.Add(p)
		}
	}
	list.Merge(half)
	if list.More != 30 || list.First[0].Row != 1 || list.First[9].Row != 10 {
		t.Errorf("got %v", list.Err())
	}
}

func TestIsSeesThroughWrapping(t *testing.T) {
	if !Is(fmt.Errorf("reading: %w", New("empty", "fill it"))) || Is(io.EOF) {
		t.Error("Is must accept problems, and nothing else")
	}
}

func ExampleProblem() {
	fmt.Println(&Problem{File: "r.csv", Row: 3, Column: "q2", Value: "9", Cause: "found 9", Remedy: "correct the cell"})
	// Output: r.csv, row 3, column "q2": found 9; correct the cell
}
