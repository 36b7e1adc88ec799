package stats

// Clients choose a table's keys, so it must forget rows. It does so by the
// Space-Saving algorithm, in batches: when it has twice its size, it keeps the
// heavier half. A new key may be one that was forgotten, so it is ranked as if
// it had all the weight that a forgotten key can have had. Thus a key with more
// than one part in size of all the weight is never pushed out, however late it
// comes. A row's value has only what was really added to it.

import (
	"cmp"
	"iter"
	"slices"
	"strings"
)

type weighed interface{ weight() int64 }

// A table holds the heaviest of many rows. The zero table is empty.
type table[V weighed] struct {
	rows      []row[V]
	index     map[string]int // nil until a key is looked up, so a table that is only read stays small
	forgotten int64          // the most weight that a key without a row can have had
}

type row[V weighed] struct {
	key    string
	value  V
	missed int64 // the most weight that the key can have had while it had no row
}

// find returns the row of a key, or nil. The pointer is good until the table next changes.
func (t *table[V]) find(key string) *row[V] {
	if t.index == nil {
		t.index = make(map[string]int, len(t.rows))
		for i := range t.rows {
			t.index[t.rows[i].key] = i
		}
	}
	if i, ok := t.index[key]; ok {
		return &t.rows[i]
	}
	return nil
}

// get returns the value under key, which it adds if need be. It keeps no part of key.
func (t *table[V]) get(key string, size int) *V {
	if r := t.find(key); r != nil {
		return &r.value
	}
	if len(t.rows) >= 2*size {
		t.forgetAllBut(size)
	}
	return &t.insert(strings.Clone(key)).value
}

// insert follows a find of the same key.
func (t *table[V]) insert(key string) *row[V] {
	t.index[key] = len(t.rows)
	t.rows = append(t.rows, row[V]{key: key, missed: t.forgotten})
	return &t.rows[len(t.rows)-1]
}

func (t *table[V]) all() iter.Seq2[string, *V] {
	return func(yield func(string, *V) bool) {
		for i := range t.rows {
			if !yield(t.rows[i].key, &t.rows[i].value) {
				return
			}
		}
	}
}

// merge adds all rows of another table, however many that makes.
func (t *table[V]) merge(from *table[V], add func(to, from *V)) {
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

// forgetAllBut keeps the n heaviest rows.
func (t *table[V]) forgetAllBut(n int) {
	// Rows are large, so their ranks are sorted in place of them.
	type rank struct {
		weight int64
		row    int
	}
	ranks := make([]rank, len(t.rows))
	for i := range t.rows {
		ranks[i] = rank{t.rows[i].value.weight() + t.rows[i].missed, i}
	}
	slices.SortFunc(ranks, func(a, b rank) int { return cmp.Compare(b.weight, a.weight) })
	for _, r := range ranks[n:] {
		t.forgotten = max(t.forgotten, r.weight)
		t.rows[r.row].missed = -1
	}
	t.rows = slices.DeleteFunc(t.rows, func(r row[V]) bool { return r.missed < 0 })
	clear(t.index)
	for i := range t.rows {
		t.index[t.rows[i].key] = i
	}
}

// trim keeps at most n rows, and frees what only a growing table needs.
func (t *table[V]) trim(n int) {
	if len(t.rows) > n {
		t.forgetAllBut(n)
	}
	t.rows, t.index = slices.Clone(t.rows), nil
}

// list returns the first n of a table's rows in some order, each as read makes it.
func list[V weighed, R any](t *table[V], n int, read func(key string, value *V) R, order func(a, b R) int) []R {
	result := make([]R, 0, len(t.rows))
	for key, value := range t.all() {
		result = append(result, read(key, value))
	}
	slices.SortStableFunc(result, order)
	return slices.Clone(result[:min(len(result), n)])
}
