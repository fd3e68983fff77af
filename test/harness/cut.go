package harness

// cutText lists the visible shapes, dtypes and numbers that an element around them cuts off at the side.
// What scrolls out of sight is not cut.
const cutText = `(() => {
	const exact = /\[-?\d[-\d, ]*\]?|\b(b?float|u?int|complex)\d+\b|^[-+\d.,e]+$/, found = [];
	const texts = document.createTreeWalker(document.querySelector("#workspace"), NodeFilter.SHOW_TEXT);
	for (let text; text = texts.nextNode();) {
		const match = text.data.match(exact), holder = text.parentElement;
		if (!match || !holder.checkVisibility() || holder.closest("svg, option, .unseen, .finding-message")) continue;
		const range = new Range();
		range.setStart(text, match.index);
		range.setEnd(text, match.index + match[0].length);
		const box = range.getBoundingClientRect();
		for (let around = holder; around.id !== "workspace"; around = around.parentElement) {
			const overflow = getComputedStyle(around).overflowX, limit = around.getBoundingClientRect();
			if (overflow === "auto") break;
			if (overflow !== "visible" && (box.right > limit.right + 1 || box.left < limit.left - 1)) found.push(text.data);
		}
	}
	return [...new Set(found)];
})()`

// CutNumbers lists the texts whose shape, dtype or number cannot be read whole.
func (p *Page) CutNumbers() []string {
	p.t.Helper()
	return Eval[[]string](p, cutText)
}
