package main

import (
	"github.com/alecthomas/kong"
	kongcompletion "github.com/jotaen/kong-completion"
	"github.com/posener/complete"
)

func init() {
	register("completion", "Print the code that gives a shell its completions.", &completionCommand{})
}

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (c *completionCommand) Run(parsed *kong.Context) error {
	return (&kongcompletion.Completion{Shell: c.Shell, Code: true}).Run(parsed)
}

// completeLine answers a shell, which starts the command with the line so far in COMP_LINE.
func completeLine(parser *kong.Kong) error {
	command, err := kongcompletion.Command(parser)
	for name, sub := range command.Sub {
		if name != "completion" { // all other arguments are paths
			sub.Args = complete.PredictFiles("*")
			command.Sub[name] = sub
		}
	}
	complete.New(parser.Model.Name, command).Complete()
	return err
}
