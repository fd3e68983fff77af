package diff

import (
	"strings"

	"github.com/tfloupe/tfloupe/core/plain"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

func (s *Signature) severity() Severity { return s.Line().Severity }

// Line words a signature that only one side has.
func (s *Signature) Line() Line {
	if s.B == nil {
		return Line{Warning, s.Key, "Only in A", portCounts(s.A), Absent, "Its callers will fail"}
	}
	return Line{Info, s.Key, "Only in B", Absent, portCounts(s.B), ""}
}

func portCounts(s *savedmodel.Signature) string {
	return plain.Count(len(s.Inputs), "input") + ", " + plain.Count(len(s.Outputs), "output")
}

func (p *Port) direction() string {
	if p.IsOutput {
		return "output"
	}
	return "input"
}

func (p *Port) severity() Severity {
	switch {
	case p.breaksCallers():
		return Warning
	case p.isChanged() || p.isMoved():
		return Info
	}
	return Same
}

// Line words the port's change. Its name is the signature, an arrow the way values flow, and the key.
func (p *Port) Line() Line {
	line := Line{Severity: p.severity(), Name: p.Signature + " ← " + p.Key, Change: "Identical", A: portText(p.A), B: portText(p.B)}
	if p.IsOutput {
		line.Name = p.Signature + " → " + p.Key
	}
	var details []string
	switch {
	case p.B == nil:
		line.Change, details = "Only in A", []string{"Was " + p.direction() + " " + tensorNames(p.A)}
	case p.A == nil && p.breaksCallers():
		line.Change, details = "Only in B", []string{"Callers must now feed it"}
	case p.A == nil:
		line.Change, details = "Only in B", []string{"Is " + p.direction() + " " + tensorNames(p.B)}
	case p.isRetyped():
		line.Change = "Retyped"
	case p.isChanged() && !p.breaksCallers():
		line.Change, details = "Reshaped", []string{"Calls that fit A still fit"}
	case p.isChanged():
		line.Change = "Reshaped"
	case p.lostDefault():
		line.Change, details = "Now required", []string{"It had a default in A"}
	case p.isMoved():
		line.Change = "Moved"
	}
	if p.isMoved() {
		details = append(details, p.move())
	}
	line.Detail = strings.Join(details, ". ")
	return line
}

func tensorNames(port *savedmodel.Port) string { return strings.Join(port.Tensors(), ",") }

// move names the node only if that changed too.
func (p *Port) move() string {
	from, to := tensorNames(p.A), tensorNames(p.B)
	if node, _, found := strings.Cut(from, ":"); found && strings.HasPrefix(to, node+":") && p.A.Encoding == savedmodel.Dense {
		from, to = from[len(node):], to[len(node):]
	}
	return "Moved from " + from + " to " + to
}

func portText(port *savedmodel.Port) string {
	switch {
	case port == nil:
		return Absent
	case port.Encoding == savedmodel.Composite:
		var parts []string
		for i := range port.Components {
			parts = append(parts, portText(&port.Components[i]))
		}
		return "composite (" + strings.Join(parts, ", ") + ")"
	case port.Encoding == savedmodel.Sparse:
		return "sparse " + port.DType.String() + " " + port.Shape.String()
	}
	return port.DType.String() + " " + port.Shape.String()
}

func (o *Op) severity() Severity { return o.Line().Severity }

// Line words the op's counts.
func (o *Op) Line() Line {
	line := Line{Severity: Info, Name: o.Name, A: plain.Number(o.A), B: plain.Number(o.B)}
	switch {
	case o.A == o.B:
		line.Severity, line.Change = Same, "Identical"
	case o.A == 0:
		line.Change = "Only in B"
	case o.B == 0:
		line.Change = "Only in A"
	case o.A < o.B:
		line.Change = "More in B"
	default:
		line.Change = "Fewer in B"
	}
	if o.isSaverOnly {
		line.Detail = "Only in the code that saves and restores"
	}
	return line
}
