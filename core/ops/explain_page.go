//go:build page

package ops

// The page's program is built without explanations.txt, and loads it on first use.
const explanationsText = ""
