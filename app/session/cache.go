package session

import (
	"container/list"
	"sync"
)

// cache keeps the values last used, up to a total cost, and makes each only once however many ask.
type cache[K comparable, V any] struct {
	budget  int
	cost    func(V) int
	evicted func(V) // may be nil

	guard   sync.Mutex
	entries map[K]*entry[K, V]
	byUse   list.List // of finished entries, latest first
	total   int
}

type entry[K comparable, V any] struct {
	key   K
	make  func() (V, error)
	value V
	place *list.Element // nil until it is made
}

func newCache[K comparable, V any](budget int, cost func(V) int, evicted func(V)) *cache[K, V] {
	return &cache[K, V]{budget: budget, cost: cost, evicted: evicted, entries: map[K]*entry[K, V]{}}
}

// peek returns a value only if it is ready.
func (c *cache[K, V]) peek(key K) (value V, ok bool) {
	c.guard.Lock()
	defer c.guard.Unlock()
	if e := c.entries[key]; e != nil && e.place != nil {
		c.byUse.MoveToFront(e.place)
		return e.value, true
	}
	return value, false
}

// get returns the value for key, making it if need be. Failures are not kept.
func (c *cache[K, V]) get(key K, build func() (V, error)) (V, error) {
	if value, ok := c.peek(key); ok {
		return value, nil
	}
	c.guard.Lock()
	e := c.entries[key]
	if e == nil {
		e = &entry[K, V]{key: key}
		e.make = sync.OnceValues(func() (V, error) {
			value, err := build()
			c.finish(e, value, err)
			return value, err
		})
		c.entries[key] = e
	}
	c.guard.Unlock()
	return e.make()
}

func (c *cache[K, V]) finish(e *entry[K, V], value V, err error) {
	c.guard.Lock()
	if err != nil {
		delete(c.entries, e.key)
	} else {
		e.value, e.place = value, c.byUse.PushFront(e)
		c.total += c.cost(value)
	}
	c.guard.Unlock()
	c.trim(c.budget, 1)
}

// trim evicts the values least recently used until the rest fit a budget, or keep of them remain.
func (c *cache[K, V]) trim(budget, keep int) {
	var gone []V
	c.guard.Lock()
	for c.total > budget && c.byUse.Len() > keep {
		e := c.byUse.Remove(c.byUse.Back()).(*entry[K, V])
		delete(c.entries, e.key)
		c.total -= c.cost(e.value)
		gone = append(gone, e.value)
	}
	c.guard.Unlock()
	for i := 0; c.evicted != nil && i < len(gone); i++ {
		c.evicted(gone[i])
	}
}
