//go:build js && wasm

package browser

import (
	"slices"
	"time"
)

const turn = 10 * time.Millisecond

// A pacer keeps a long loop from holding its thread. Of several loops, the one of the highest rank
// has every turn, but for the time that it waits for a file or a lock.
type pacer struct {
	rank    int
	resumed time.Time
}

func newPacer(rank int) pacer { return pacer{rank, time.Now()} }

type pause struct {
	rank   int
	resume chan struct{}
}

// paused is in ascending rank. While it has any, a call of resumeFirst is due.
var paused []pause

// pace lets waiting events in if the loop has had its turn, and reports whether it did.
func (p *pacer) pace() bool {
	if time.Since(p.resumed) < turn {
		return false
	}
	own := pause{p.rank, make(chan struct{})}
	place, _ := slices.BinarySearchFunc(paused, p.rank, func(other pause, rank int) int { return other.rank - rank })
	if paused = slices.Insert(paused, place, own); len(paused) == 1 {
		NextTask(resumeFirst)
	}
	<-own.resume
	p.resumed = time.Now()
	return true
}

func resumeFirst() {
	first := paused[len(paused)-1]
	if paused = paused[:len(paused)-1]; len(paused) > 0 {
		NextTask(resumeFirst) // which runs once that loop has paused again, or is blocked
	}
	close(first.resume)
}
