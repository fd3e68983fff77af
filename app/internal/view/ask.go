package view

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/tfloupe/tfloupe/app/internal/query"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/progress"
)

// A Result is what the page has of an answer so far.
type Result[A any] struct {
	Value    A
	Ready    bool            // Value is an answer, though perhaps to the parameters that were asked before
	Fresh    bool            // Value or Err belongs to these very parameters
	Err      *fault.Error    // set only when Fresh
	Progress progress.Update // zero until the work has taken a while
}

// An ask is one question that the views keep asking. At most one request for it is in flight.
type ask struct {
	name     string
	wanted   string // the request of this render; "" if no view asked
	canWait  bool   // for the other questions of this render
	sent     string
	cancel   func() // nil unless a request is in flight
	progress progress.Update

	answered string // the request that value or err belongs to
	value    any
	err      *fault.Error
	decode   func([]byte) (any, error)
}

// Ask puts a question to the worker while a view renders, and returns at once with what there
// is. The page renders again when more arrives. Ask on each render for as long as the answer is
// wanted: work that no view asks for is cancelled.
func Ask[P, A any](p *Page, q *query.Query[P, A], params P) Result[A] {
	return resultAs[A](p.put(q.Name, params, decode[A], false))
}

// AskWhenIdle is Ask for work that nobody is looking at yet. It starts once the other questions
// are answered and on screen.
func AskWhenIdle[P, A any](p *Page, q *query.Query[P, A], params P) Result[A] {
	return resultAs[A](p.put(q.Name, params, decode[A], true))
}

func decode[A any](data []byte) (any, error) {
	var answer A
	err := json.Unmarshal(data, &answer)
	return answer, err
}

func resultAs[A any](r Result[any]) Result[A] {
	value, isReady := r.Value.(A)
	return Result[A]{value, isReady, r.Fresh, r.Err, r.Progress}
}

// put is not generic, since the download would hold a copy of it for each question.
func (p *Page) put(name string, params any, decode func([]byte) (any, error), canWait bool) Result[any] {
	request := string(p.encodeRequest(params))
	var a *ask
	for n := 0; a == nil || a.wanted != "" && a.wanted != request; n++ {
		slot := name + "#" + strconv.Itoa(n)
		if a = p.asks[slot]; a == nil {
			a = &ask{name: name, decode: decode}
			p.asks[slot] = a
		}
	}
	if a.wanted == "" {
		a.wanted, a.canWait, p.asked = request, true, append(p.asked, a)
	}
	a.canWait = a.canWait && canWait
	result := Result[any]{Value: a.value, Fresh: a.answered == request}
	if result.Fresh {
		result.Err = a.err
	} else if a.sent == request {
		result.Progress = a.progress
	}
	return result
}

func (p *Page) encodeRequest(params any) []byte {
	request, err := json.Marshal(query.Request[any]{Meta: p.MetaIndex(), Params: params})
	if err != nil {
		panic(err) // the parameters' type is unfit for a query
	}
	return request
}

// sendAsks runs after each render, and reports whether any answer is still to come. Questions go
// out in the order in which the views asked them.
func (p *Page) sendAsks() (isWaiting bool) {
	for _, a := range p.asks {
		// Quick work is left to finish, or fast scrolling would never see a row.
		if isSlow := a.progress.Stage != ""; isSlow && a.cancel != nil && a.sent != a.wanted {
			a.cancel()
			a.cancel, a.sent = nil, ""
		}
		isWaiting = isWaiting || a.cancel != nil
	}
	var held []*ask
	wasIdle := p.isIdle
	p.isIdle = true
	for _, a := range p.asked {
		if a.wanted == a.answered {
			continue
		}
		isWaiting, p.isIdle = true, p.isIdle && a.canWait
		if a.cancel == nil && a.canWait {
			held = append(held, a)
		} else if a.cancel == nil {
			p.send(a)
		}
	}
	if p.isIdle && wasIdle {
		for _, a := range slices.Backward(held) { // the worker prefers the newest
			p.send(a)
		}
	} else if p.isIdle && len(held) > 0 {
		p.Refresh() // this frame is painted first
	}
	for _, a := range p.asked {
		a.wanted = ""
	}
	p.asked = p.asked[:0]
	return isWaiting
}

func (p *Page) send(a *ask) {
	request, cancelled := a.wanted, false
	a.sent, a.progress = request, progress.Update{}
	cancel := p.worker.Ask(a.name, []byte(request), func(update progress.Update) {
		if !cancelled {
			a.progress = update
			p.Refresh()
		}
	}, func(answer []byte, failure *fault.Error) {
		if cancelled {
			return
		}
		a.cancel, a.sent, a.answered, a.value, a.err = nil, "", request, nil, failure
		if failure == nil {
			var err error
			if a.value, err = a.decode(answer); err != nil {
				a.value, a.err = nil, fault.From("The answer to "+a.name, err)
			}
		}
		p.Refresh()
	})
	a.cancel = func() { cancelled = true; cancel() }
}
