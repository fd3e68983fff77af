package promises

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfloupe/tfloupe/test/harness"
)

const (
	releasedCommand = "released/command.txt"
	invocations     = "invocations.txt"
)

// facts are what a program may rely on, each as one line of text.
type facts map[string]bool

func (f facts) add(format string, args ...any) { f[fmt.Sprintf(format, args...)] = true }

type command struct {
	t      *testing.T
	folder string
}

func TestCommand(t *testing.T) {
	c := command{t, t.TempDir()}
	build := exec.Command("go", "build", "-o", c.folder+string(filepath.Separator), "./cmd/tfloupe")
	build.Dir, build.Stderr = harness.Repository, os.Stderr
	must(t, build.Run())

	current := facts{}
	c.addFlags(current)
	for _, invocation := range linesOf(t, invocations) {
		output, status := c.run(strings.Fields(invocation)...)
		current.add("status %d from %s", status, invocation)
		if name := strings.Fields(invocation)[0]; status < 2 && (name == "report" || strings.Contains(invocation, "--json")) {
			var answer any
			if err := json.Unmarshal(output, &answer); err != nil {
				t.Errorf("%s: %v", invocation, err)
			}
			current.addFields(name+" ", answer)
		}
	}
	for _, promised := range linesOf(t, releasedCommand) {
		if !current[promised] {
			t.Errorf("no longer true: %s", promised)
		}
	}
	if *renew && !t.Failed() {
		must(t, os.WriteFile(releasedCommand, []byte(strings.Join(slices.Sorted(maps.Keys(current)), "\n")+"\n"), 0o644))
	}
}

// linesOf leaves out empty lines and comments.
func linesOf(t *testing.T, path string) (lines []string) {
	content, err := os.ReadFile(path)
	must(t, err)
	for line := range strings.Lines(string(content)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return lines
}

func (c command) run(args ...string) (output []byte, status int) {
	folders := strings.NewReplacer("$OUT", c.folder, "$CORPUS", "corpus/generated", "$TROUBLE", "trouble/generated", "$RESTORE", "restore/generated")
	for i := range args {
		args[i] = folders.Replace(args[i])
	}
	process := exec.Command(filepath.Join(c.folder, "tfloupe"), args...)
	process.Dir = harness.Fixture("")
	output, err := process.Output()
	if process.ProcessState == nil {
		c.t.Fatal(err)
	}
	return output, process.ProcessState.ExitCode()
}

var (
	commandInHelp = regexp.MustCompile(`(?m)^  ([a-z]+)  `)
	flagInHelp    = regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[\w-]+=?)`)
)

// addFlags reads the help. A flag that takes a value ends in "=".
func (c command) addFlags(found facts) {
	help, _ := c.run("--help")
	_, commands, _ := bytes.Cut(help, []byte("Commands:"))
	for _, name := range commandInHelp.FindAllSubmatch(commands, -1) {
		found.add("command %s", name[1])
		help, _ := c.run(string(name[1]), "--help")
		for _, flag := range flagInHelp.FindAllSubmatch(help, -1) {
			for _, spelling := range flag[1:] {
				if spelling != nil {
					found.add("flag %s %s", name[1], spelling)
				}
			}
		}
	}
}

// namedByTheModel matches the objects whose keys are names from the model, not fields.
var namedByTheModel = regexp.MustCompile(`^report .*\.(signatures|inputs|outputs|nodes|functions|op_counts|tensors|defaults)$|^freeze \.(inputs|outputs)$|^diff \.ops$`)

func (f facts) addFields(path string, value any) {
	kind := "null"
	switch value := value.(type) {
	case bool:
		kind = "boolean"
	case float64:
		kind = "number"
	case string:
		kind = "string"
	case []any:
		kind = "array"
		for _, item := range value {
			f.addFields(path+"[]", item)
		}
	case map[string]any:
		kind = "object"
		for key, item := range value {
			if namedByTheModel.MatchString(path) {
				key = "*"
			}
			f.addFields(path+"."+key, item)
		}
	}
	f.add("json %s %s", strings.TrimSpace(path), kind)
}
