package stats

// Clients choose a table's keys, so it must forget rows. It does so by the
// Space-Saving algorithm, in batches: when it has twice its size, it keeps the
// heavier half. A new key may be one that was forgotten, so it is ranked as if
// it had all the weight that a forgotten key can have had. Thus a key with more
// than one part in size of all the weight is never pushed out, however late it
// comes. A row's value has only what was really added to it.

import (
	"cmp"
	"slices"
	"strings"
)

// A key is cloned when it gets a row, as its text may be a piece of something large.
type key[K any] interface {
	comparable
	clone() K
}

// A textKey is a name, a pattern or a header.
type textKey string

func (k textKey) clone() textKey { return textKey(strings.Clone(string(k))) }

type weighed interface{ weight() int64 }

// A table holds the heaviest of many rows. The zero table is empty.
type table[K key[K], V weighed] struct {
	rows      []row[K, V]
	index     map[K]int // nil until a key is looked up, so a table that is only read stays small
	forgotten int64     // the most weight that a key without a row can have had
}

type row[K any, V weighed] struct {
	key    K
	value  V
	missed int64 // the most weight that the key can have had while it had no row
}

// get returns the value under a key, which it adds if need be. The pointer is good until the table next changes.
func (t *table[K, V]) get(k K, size int) *V {
	if r := t.find(k); r != nil {
		return &r.value
	}
	if len(t.rows) >= 2*size {
		t.forgetAllBut(size)
		t.reindex()
	}
	return &t.insert(k.clone()).value
}

func (t *table[K, V]) find(k K) *row[K, V] {
	if t.index == nil {
		t.index = make(map[K]int, len(t.rows))
		t.reindex()
	}
	if i, ok := t.index[k]; ok {
		return &t.rows[i]
	}
	return nil
}

func (t *table[K, V]) reindex() {
	clear(t.index)
	for i := range t.rows {
		t.index[t.rows[i].key] = i
	}
}

// insert follows a find of the same key.
func (t *table[K, V]) insert(k K) *row[K, V] {
	t.index[k] = len(t.rows)
	t.rows = append(t.rows, row[K, V]{key: k, missed: t.forgotten})
	return &t.rows[len(t.rows)-1]
}

// merge adds all rows of another table, however many that makes.
func (t *table[K, V]) merge(from *table[K, V], add func(to, from *V)) {
	for i := range from.rows {
		source := &from.rows[i]
		r := t.find(source.key)
		if r == nil {
			r = t.insert(source.key)
		}
		add(&r.value, &source.value)
		r.missed += source.missed - from.forgotten
	}
	// A row that the other table lacks may have been forgotten there.
	for i := range t.rows {
		t.rows[i].missed += from.forgotten
	}
	t.forgotten += from.forgotten
}

// forgetAllBut keeps the n heaviest rows. Among equals it keeps the newest. It leaves the index to the caller.
func (t *table[K, V]) forgetAllBut(n int) {
	ranks := make([]int64, len(t.rows))
	for i := range t.rows {
		ranks[i] = t.rows[i].value.weight() + t.rows[i].missed
	}
	sorted := slices.Clone(ranks)
	slices.Sort(sorted)
	lightest := sorted[:len(sorted)-n]
	limit := lightest[len(lightest)-1]
	equals := len(lightest) - slices.Index(lightest, limit)

	kept := t.rows[:0]
	for i, rank := range ranks {
		if rank == limit && equals > 0 {
			equals--
		} else if rank >= limit {
			kept = append(kept, t.rows[i])
		}
	}
	clear(t.rows[n:])
	t.rows, t.forgotten = kept, max(t.forgotten, limit)
}

// trim keeps at most n rows, and frees what only a growing table needs.
func (t *table[K, V]) trim(n int) {
	if len(t.rows) > n {
		t.forgetAllBut(n)
	}
	t.rows, t.index = slices.Clone(t.rows), nil
}

// heaviest returns the n heaviest rows of a table, each as read makes it.
func heaviest[K key[K], V weighed, R any](t *table[K, V], n int, read func(K, V) R) []R {
	rows := slices.SortedStableFunc(slices.Values(t.rows), func(a, b row[K, V]) int { return cmp.Compare(b.value.weight(), a.value.weight()) })
	result := []R{}
	for _, r := range rows[:min(len(rows), n)] {
		result = append(result, read(r.key, r.value))
	}
	return result
}
