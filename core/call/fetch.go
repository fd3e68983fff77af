package call

import "strings"

// writeFetch writes the REST call as JavaScript, for Node 18 or a browser.
func writeFetch(out *source, p *plan) error {
	body, err := p.request()
	if err != nil {
		return err
	}
	p.serverNote(out, "//", "--rest_api_port=8501")
	out.line("// A page on another origin needs a proxy, since Serving sends no CORS headers by default.")
	if body.isLong() {
		out.line("const filled = ([size, ...rest], value) => size === undefined ? value : Array(size).fill(filled(rest, value));")
	}
	open, end := body.brackets()
	out.line("const body = {\n  signature_name: %s,\n  %s: %s", jsonQuote(body.signature), body.field, open)
	for _, m := range body.members {
		if body.isLong() && (len(m.first) == 0 || elements(m.shape) > maxPasted) { // a long default gives way to zeros
			out.line("    %s: filled([%s], %s),", jsonQuote(m.key), numbers(m.shape), m.filler)
			continue
		}
		var values strings.Builder
		m.write(&values)
		out.line("    %s: %s,", jsonQuote(m.key), values.String())
	}
	out.line(`  %s,
};

async function main() {
  const response = await fetch("http://localhost:8501/v1/models/%s:%s", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(await response.text());
  console.log(await response.text());
}

main();`, end, p.servedName(), p.verb())
	return nil
}
