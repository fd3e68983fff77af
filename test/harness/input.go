package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// Call sends a DevTools command to the page.
func Call[P, R any](p *Page, command cdp.Command[P, R], params P) R {
	p.t.Helper()
	result, err := chromedp.Call(p.Context, command, params)
	must(p.t, err)
	return result
}

type point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// middle scrolls to an element and gives its middle. It throws if the element takes no room.
const middle = `function () {
	this.scrollIntoViewIfNeeded();
	const box = this.getBoundingClientRect();
	if (!box.width || !box.height) throw new Error("hidden");
	return {x: box.x + box.width / 2, y: box.y + box.height / 2};
}`

// pointAt waits for the middle of the element that an expression gives.
func (p *Page) pointAt(element string) (at point) {
	p.t.Helper()
	p.until(element, func(ctx context.Context) bool {
		var err error
		at, err = chromedp.Run(ctx, chromedp.Evaluate[point]("("+middle+").call("+element+")"))
		return err == nil
	})
	return at
}

func (p *Page) locate(selector string) point {
	p.t.Helper()
	return p.pointAt(script("document.querySelector(%s)", []any{selector}))
}

// Click clicks the element with an ARIA role ("button", "tab", "link", "row") whose accessible name
// is name or, failing that, holds it.
func (p *Page) Click(role, name string) {
	p.t.Helper()
	var at point
	p.until(fmt.Sprintf("a %s named %q", role, name), func(ctx context.Context) bool {
		var err error
		at, err = findByRole(ctx, role, name)
		return err == nil
	})
	p.Do(chromedp.MouseClickXY(at.X, at.Y))
}

func findByRole(ctx context.Context, role, name string) (point, error) {
	document, err := chromedp.Run(ctx, chromedp.Evaluate[*runtime.RemoteObject]("document"))
	if err != nil {
		return point{}, err
	}
	tree, err := chromedp.Call(ctx, accessibility.QueryAXTree, accessibility.QueryAXTreeParams{ObjectID: document.ObjectID, Role: role})
	if err != nil {
		return point{}, err
	}
	var best cdp.BackendNodeID // resolving none fails
	for _, node := range tree.Nodes {
		var label string
		if node.Ignored || node.Name == nil || json.Unmarshal(node.Name.Value, &label) != nil {
			continue
		}
		if label == name {
			best = node.BackendDOMNodeID
			break
		}
		if best == 0 && strings.Contains(label, name) {
			best = node.BackendDOMNodeID
		}
	}
	element, err := chromedp.Call(ctx, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: best})
	if err != nil {
		return point{}, err
	}
	return chromedp.Run(ctx, chromedp.CallFunctionOn[point](middle, func(params *runtime.CallFunctionOnParams) {
		params.ObjectID = element.Object.ObjectID
	}))
}

// ClickOn clicks the first match of a CSS selector.
func (p *Page) ClickOn(selector string) {
	p.t.Helper()
	at := p.locate(selector)
	p.Do(chromedp.MouseClickXY(at.X, at.Y))
}

// ClickText clicks the innermost visible element that holds the text.
func (p *Page) ClickText(text string) {
	p.t.Helper()
	at := p.pointAt(script(`[...document.body.querySelectorAll("*")]
		.filter(element => element.textContent.includes(%[1]s) && element.checkVisibility())
		.find(element => ![...element.children].some(child => child.textContent.includes(%[1]s)))`, []any{text}))
	p.Do(chromedp.MouseClickXY(at.X, at.Y))
}

// Type types text where the focus is.
func (p *Page) Type(text string) {
	p.t.Helper()
	p.Do(chromedp.KeyEvent(text))
}

var modifiers = map[string]chromedp.Modifier{"Ctrl": kb.ModifierCtrl, "Alt": kb.ModifierAlt, "Shift": kb.ModifierShift, "Meta": kb.ModifierMeta}

// Press presses keys in turn, named as KeyboardEvent.key names them: "Enter", "ArrowDown", "3", "Ctrl+k".
func (p *Page) Press(keys ...string) {
	p.t.Helper()
	for _, key := range keys {
		var held []chromedp.Modifier
		for {
			name, rest, _ := strings.Cut(key, "+")
			modifier, ok := modifiers[name]
			if !ok {
				break
			}
			held, key = append(held, modifier), rest
		}
		p.Do(chromedp.KeyEvent(p.keyCode(key), chromedp.KeyModifiers(held...)))
	}
}

func (p *Page) keyCode(name string) string {
	p.t.Helper()
	if len([]rune(name)) == 1 {
		return name
	}
	for code, key := range kb.Keys {
		if key.Key == name && code != '\n' {
			return string(code)
		}
	}
	p.t.Fatalf("there is no key named %q", name)
	return ""
}
