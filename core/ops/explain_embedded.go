//go:build !page

package ops

import _ "embed"

//go:embed explanations.txt
var explanationsText string
