package query

import (
	"sync"

	"github.com/tfloupe/tfloupe/core/savedmodel"
)

type memos struct{ byName sync.Map }

type memoName struct {
	name string
	meta *savedmodel.MetaGraph
}

type memo struct {
	sync.Mutex
	built      bool
	key, value any
}

// Latest remembers the last value that was built under a name for the scope's meta graph, and
// builds another only when the key differs. A failed or cancelled build is not remembered.
func Latest[K comparable, T any](s *Scope, name string, key K, build func() (T, error)) (T, error) {
	found, err := s.latest(name, key, func() (any, error) { return build() })
	value, _ := found.(T)
	return value, err
}

func (s *Scope) latest(name string, key any, build func() (any, error)) (any, error) {
	found, _ := s.session.memos.byName.LoadOrStore(memoName{name, s.Meta}, &memo{})
	m := found.(*memo)
	m.Lock()
	defer m.Unlock()
	if m.built && m.key == key {
		return m.value, nil
	}
	value, err := build()
	if err == nil {
		m.built, m.key, m.value = true, key, value
	}
	return value, err
}

// Once is Latest for a value that depends on nothing but the model and the meta graph.
func Once[T any](s *Scope, name string, build func() (T, error)) (T, error) {
	return Latest(s, name, None{}, build)
}

// Whole is the scope without a meta graph, for remembering what holds for all of them.
func (s *Scope) Whole() *Scope {
	whole := *s
	whole.Meta = nil
	return &whole
}
