package recent

import (
	"errors"
	"slices"
	"sync"
	"testing"
)

func TestTheLeastRecentValueGoes(t *testing.T) {
	cache := New[int, int](2)
	var loads []int
	for _, key := range []int{1, 2, 1, 3, 1, 2} {
		if got, _ := cache.Get(key, func() (int, error) { loads = append(loads, key); return -key, nil }); got != -key {
			t.Errorf("Get(%d) = %d", key, got)
		}
	}
	if want := []int{1, 2, 3, 2}; !slices.Equal(loads, want) {
		t.Errorf("loaded %v, want %v", loads, want)
	}
}

func TestAValueIsLoadedOnceAndAFailureIsNotKept(t *testing.T) {
	cache := New[string, int](1)
	if _, err := cache.Get("a", func() (int, error) { return 0, errors.New("no") }); err == nil {
		t.Error("the failure was lost")
	}
	loads := 0
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() { _, _ = cache.Get("a", func() (int, error) { loads++; return 1, nil }) })
	}
	if group.Wait(); loads != 1 {
		t.Errorf("loaded %d times", loads)
	}
}
