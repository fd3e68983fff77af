// Tfloupe inspects TensorFlow, Keras, TFLite and TensorFlow.js models without TensorFlow.
// Run "tfloupe --help" for its commands.
package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/tfloupe/tfloupe/core/plain"
)

// Exit statuses.
const (
	statusDone   = 0
	statusFound  = 1
	statusFailed = 2
)

// errFound ends a command that did its job and found an error or a difference.
var errFound = errors.New("found")

// parserOptions holds what each command's file has added.
var parserOptions []kong.Option

// register adds a command: a struct of flags with the method Run(*console) error.
func register(name, help string, command any) {
	parserOptions = append(parserOptions, kong.DynamicCommand(name, help, "", command))
}

// globals are the flags that need no command.
var globals struct {
	Version kong.VersionFlag `help:"Print the version."`
}

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // a second interrupt ends the process at once
	parser := kong.Must(&globals, append(parserOptions,
		kong.Name("tfloupe"),
		kong.Vars{"version": "tfloupe " + currentVersion()},
		kong.Description("Inspect a TensorFlow, Keras, TFLite or TensorFlow.js model without TensorFlow."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
	)...)
	if os.Getenv("COMP_LINE") != "" {
		if err := completeLine(parser); err != nil {
			return fail(err)
		}
		return statusDone
	}
	if len(args) == 0 || args[0] == "help" {
		args = append(slices.Clone(args[min(1, len(args)):]), "--help")
	}
	parsed, err := parser.Parse(args)
	if err != nil {
		return fail(usageError(err))
	}
	c := newConsole(ctx, bufio.NewWriterSize(os.Stdout, 64<<10))
	err = runGuarded(parsed, c)
	if closeErr := c.close(); closeErr != nil && (err == nil || errors.Is(err, errFound)) {
		err = closeErr
	}
	switch {
	case err == nil:
		return statusDone
	case errors.Is(err, errFound):
		return statusFound
	case ctx.Err() != nil:
		return fail(errors.New("interrupted"))
	}
	return fail(err)
}

// runGuarded turns a panic, which is a bug of ours, into a message. It also overrules any answer about files that changed meanwhile.
func runGuarded(command *kong.Context, c *console) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v. This is a bug in tfloupe; please report it, with the model if you can", cause)
		}
	}()
	err = command.Run(c)
	return cmp.Or(c.checkUnchanged(), err)
}

// usageError points to the help that lists the flags of the command that was meant.
func usageError(err error) error {
	help := "tfloupe --help"
	if parsing, ok := errors.AsType[*kong.ParseError](err); ok && parsing.Context != nil && parsing.Context.Selected() != nil {
		help = "tfloupe " + parsing.Context.Selected().Name + " --help"
	}
	if strings.HasSuffix(err.Error(), "?") {
		return fmt.Errorf("%w See %q", err, help)
	}
	return fmt.Errorf("%w; see %q", err, help)
}

func fail(err error) int {
	fmt.Fprintln(os.Stderr, "tfloupe:", plain.Text(err.Error()))
	return statusFailed
}
