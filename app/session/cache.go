package session

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// cache keeps the values last used, up to a total cost, and makes each only once however many ask.
type cache[K comparable, V any] struct {
	budget  int
	cost    func(V) int
	evicted func(V) // may be nil

	guard  sync.Mutex
	ready  *simplelru.LRU[K, V]
	making map[K]func() (V, error)
	total  int
}

func newCache[K comparable, V any](budget int, cost func(V) int, evicted func(V)) *cache[K, V] {
	ready, _ := simplelru.NewLRU[K, V](math.MaxInt, nil) // the size is positive
	return &cache[K, V]{budget: budget, cost: cost, evicted: evicted, ready: ready, making: map[K]func() (V, error){}}
}

// peek returns a value only if it is ready.
func (c *cache[K, V]) peek(key K) (V, bool) {
	c.guard.Lock()
	defer c.guard.Unlock()
	return c.ready.Get(key)
}

// get returns the value for key, making it if need be. Failures are not kept.
func (c *cache[K, V]) get(key K, build func() (V, error)) (V, error) {
	c.guard.Lock()
	if value, ok := c.ready.Get(key); ok {
		c.guard.Unlock()
		return value, nil
	}
	if c.making[key] == nil {
		c.making[key] = sync.OnceValues(func() (V, error) {
			value, err := build()
			c.finish(key, value, err)
			return value, err
		})
	}
	wait := c.making[key]
	c.guard.Unlock()
	return wait()
}

func (c *cache[K, V]) finish(key K, value V, err error) {
	c.guard.Lock()
	if delete(c.making, key); err == nil {
		c.ready.Add(key, value)
		c.total += c.cost(value)
	}
	c.guard.Unlock()
	c.trim(c.budget, 1)
}

// trim evicts the values least recently used until the rest fit a budget, or keep of them remain.
func (c *cache[K, V]) trim(budget, keep int) {
	var gone []V
	c.guard.Lock()
	for c.total > budget && c.ready.Len() > keep {
		_, value, _ := c.ready.RemoveOldest()
		c.total, gone = c.total-c.cost(value), append(gone, value)
	}
	c.guard.Unlock()
	for i := 0; c.evicted != nil && i < len(gone); i++ {
		c.evicted(gone[i])
	}
}
