package call

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfloupe/tfloupe/core"
	"github.com/tfloupe/tfloupe/core/internal/format"
	"github.com/tfloupe/tfloupe/core/savedmodel"
)

// codeOfFormat is Code for a model whose format writes its own programs.
func codeOfFormat(model *core.Model, kind Kind, options Options) (string, error) {
	calls := format.Of(model).Calls
	at := slices.IndexFunc(calls, func(own format.Call) bool { return Kind(own.Kind) == kind })
	switch {
	case len(calls) == 0:
		return "", errors.New(strings.TrimSpace(fmt.Sprintf("%s (%s) has nothing to call. %s", model.Name, model.About.Title, model.About.NoGraph)))
	case at < 0:
		return "", fmt.Errorf("%w Or choose from %s", model.RequireTensorFlow("write "+string(kind)+" code for it"), listed(KindsOf(model)))
	}
	var signature *savedmodel.Signature
	if main := model.Main(); main != nil && len(main.Signatures) > 0 {
		if signature = main.PublicSignatures()[0]; options.Signature != "" {
			signature = main.Signature(options.Signature)
		}
		if signature == nil {
			return "", fmt.Errorf("%s has no signature %q; choose from %s", model.Name, options.Signature, joined(main.Signatures, func(s *savedmodel.Signature) string { return s.Key }))
		}
	}
	return calls[at].Write(cmp.Or(options.Path, model.Path), signature)
}
