// Package once remembers what is costly to work out.
package once

import "sync"

// A Value is built on first use. Unlike sync.OnceValues it forgets a failure, so that cancelled work can be asked for again.
type Value[T any] struct {
	mutex   sync.Mutex
	isBuilt bool
	value   T
}

// Get returns the value, and builds it if no call has yet.
func (v *Value[T]) Get(build func() (T, error)) (_ T, err error) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if !v.isBuilt {
		v.value, err = build()
		v.isBuilt = err == nil
	}
	return v.value, err
}
