package recent

import (
	"slices"
	"sync"
)

// A Cache is safe for concurrent use. It is meant for a few dozen values.
type Cache[K comparable, V any] struct {
	capacity int
	mutex    sync.Mutex
	entries  []*entry[K, V] // the most recent last
}

type entry[K comparable, V any] struct {
	key    K
	mutex  sync.Mutex
	loaded bool
	value  V
}

// New returns a cache that holds at most capacity values.
func New[K comparable, V any](capacity int) *Cache[K, V] { return &Cache[K, V]{capacity: capacity} }

// Get returns the value of a key, from load if the cache does not hold it.
// A failure is not kept.
func (c *Cache[K, V]) Get(key K, load func() (V, error)) (V, error) {
	e := c.touch(key)
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if !e.loaded {
		value, err := load()
		if err != nil {
			return value, err
		}
		e.value, e.loaded = value, true
	}
	return e.value, nil
}

func (c *Cache[K, V]) touch(key K) *entry[K, V] {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	e := c.take(key)
	if e == nil {
		e = &entry[K, V]{key: key}
	}
	if len(c.entries) >= c.capacity {
		c.entries = slices.Delete(c.entries, 0, 1)
	}
	c.entries = append(c.entries, e)
	return e
}

func (c *Cache[K, V]) take(key K) *entry[K, V] {
	for n, e := range c.entries {
		if e.key == key {
			c.entries = slices.Delete(c.entries, n, n+1)
			return e
		}
	}
	return nil
}

// Clear drops every value.
func (c *Cache[K, V]) Clear() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.entries = nil
}
