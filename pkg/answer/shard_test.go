package answer_test

import (
	"fmt"

	"github.com/thetagrid/thetagrid/pkg/answer"
)

func ExampleFromRows() {
	shard := answer.FromRows([][]int{
		{1, answer.Missing, 0},
		{0, 2, answer.Missing},
		{1, answer.Missing, answer.Missing},
	})
	fmt.Println(shard.Answered(), shard.ByExaminee().Of(1))
	// Output: [2 2 1] [{0 0} {1 2}]
}
