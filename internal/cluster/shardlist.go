package cluster

import (
	"encoding/json"
	"errors"
)

// maxShards bounds what a message can make its receiver allocate.
const maxShards = 1 << 22

// A shardList holds shard numbers in rising order. It travels as the bounds of
// its runs, so its size does not follow the number of shards.
type shardList []int

func (l shardList) MarshalJSON() ([]byte, error) {
	bounds := []int{}
	for _, shard := range l {
		if last := len(bounds) - 1; last > 0 && bounds[last] == shard {
			bounds[last]++
		} else {
			bounds = append(bounds, shard, shard+1)
		}
	}
	return json.Marshal(bounds)
}

func (l *shardList) UnmarshalJSON(data []byte) error {
	var bounds []int
	if err := json.Unmarshal(data, &bounds); err != nil {
		return err
	}
	for end := 0; len(bounds) > 0; bounds = bounds[2:] {
		if len(bounds) == 1 || bounds[0] < end || bounds[1] <= bounds[0] || bounds[1] > maxShards {
			return errors.New("malformed list of shards")
		}
		for shard := bounds[0]; shard < bounds[1]; shard++ {
			*l = append(*l, shard)
		}
		end = bounds[1]
	}
	return nil
}

// within reports whether the list fits a job of so many shards.
func (l shardList) within(shards int) bool { return len(l) == 0 || l[len(l)-1] < shards }

// shardsWhere lists the shards whose state passes the test.
func shardsWhere[S any](states []S, test func(*S) bool) shardList {
	var list shardList
	for shard := range states {
		if test(&states[shard]) {
			list = append(list, shard)
		}
	}
	return list
}
