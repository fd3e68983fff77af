package xla

import (
	"testing"

	"github.com/tfloupe/tfloupe/core/internal/vhlo"
)

func TestLocationsBecomeLayerNames(t *testing.T) {
	for _, c := range [][3]string{
		{"dot_general", "jit(apply)/Mlp/Dense_1/dot_general", "Mlp/Dense_1/dot_general"},
		{"reduce", "jit(f)/jit(main)/head/reduce_sum[axes=(2, 3)]", "head/reduce_sum"},
		{"multiply", "jit(f)/attention/vmap()/mul", "attention/multiply"},
		{"dot_general", "jit(f)/attention/vmap(vmap(ab,bc->ac))/dot_general", "attention/ab,bc->ac/dot_general"},
		{"broadcast_in_dim", "jit(f)/Dense_0/add", "Dense_0/broadcast_in_dim"},
		{"add", "", "add"},
	} {
		if got := pathOf(&vhlo.Op{Name: c[0], Location: c[1]}, true); got != c[2] {
			t.Errorf("%q: got %q, want %q", c[1], got, c[2])
		}
	}
}
