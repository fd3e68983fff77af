package main

import (
	"strings"

	"github.com/tfloupe/tfloupe/core/check"
	"github.com/tfloupe/tfloupe/core/checkpoint"
	"github.com/tfloupe/tfloupe/core/plain"
)

func init() {
	register("check", "Say whether a model will load, is broken, or touches files and the network.", &checkCommand{})
}

type checkCommand struct {
	pathArgument
	Target *string `placeholder:"X.Y" help:"Also judge the model by this TensorFlow release, from 1.14 on, or by another target: tflite, or for a Keras file keras2 or keras3."`
	JSON   bool    `help:"Print every finding as JSON."`
}

// The text is for reading, so it shows only the first few of a kind.
const (
	shownPerCode = 10
	shownPerList = 3
)

func (k *checkCommand) Run(c *console) (err error) {
	model, err := c.openQuietly(k.Path)
	if err != nil {
		return err
	}
	var target check.Target
	if k.Target != nil { // an unset variable in a script must not pass for no target
		if target, err = check.ParseTarget(model, *k.Target); err != nil {
			return err
		}
	}
	report, err := check.RunFor(c.ctx, model, target)
	if err != nil {
		return err
	}
	if k.JSON {
		err = c.printJSON(report)
	} else {
		printHealth(c, report.Brief())
	}
	if err == nil && report.Count(check.Error) > 0 {
		return errFound
	}
	return err
}

func printHealth(c *console, report *check.Report) {
	c.printf("%s\n%s\n", c.paint(bold, report.Verdict.Headline+"."), plain.Text(report.Verdict.Detail))
	if report.Verdict.Releases != "" {
		c.printf("%s\n", report.Verdict.Releases)
	}
	for rest := report.Findings; len(rest) > 0; {
		alike := 1
		for alike < len(rest) && rest[alike].Code == rest[0].Code {
			alike++
		}
		shown := min(alike, shownPerCode)
		if rest[0].Severity == check.Info {
			shown = min(alike, shownPerList)
		}
		for _, finding := range rest[:shown] {
			printFinding(c, finding)
		}
		if shown < alike {
			c.printf("\n… and %s more with the code %s; --json lists them all.\n", plain.Number(alike-shown), rest[0].Code)
		}
		rest = rest[alike:]
	}
	c.printf("\nLooked for:\n")
	outcomes := map[check.State]string{
		check.Passed: c.paint(green, "none   "), check.Found: c.paint(yellow, "found  "), check.Partial: c.paint(yellow, "partial"),
	}
	for _, looked := range report.Checks {
		c.printf("  %s  %s %s\n", outcomes[looked.State], looked.Name, c.paint(faint, "("+looked.Extent+")"))
	}
}

func printFinding(c *console, finding check.Finding) {
	colour := map[check.Severity]style{check.Error: red, check.Warning: yellow, check.Info: cyan}[finding.Severity]
	heading := c.paint(colour, string(finding.Severity)+" "+string(finding.Code))
	if finding.Subject != "" {
		heading += ": " + c.paint(bold, finding.Title())
	}
	c.printf("\n%s\n  %s\n", heading, plain.Text(finding.Message))
	if finding.IsSecondCopy {
		return
	}
	if finding.Code == check.LambdaLayer && len(finding.Evidence) > 0 {
		c.printf("  Text in the code: %s\n", plain.Text(strings.Join(finding.Evidence, ", ")))
	}
	if finding.Name != "" && finding.Name != checkpoint.ShortKey(finding.Subject) && finding.Code != check.DuplicateTensors {
		c.printf("  %s\n", c.paint(faint, "key "+finding.Subject))
	}
	places := finding.Places[:min(len(finding.Places), shownPerList)]
	for _, place := range places {
		c.printf("  %s\n", c.paint(faint, "at "+place))
	}
	if len(finding.Places) > len(places) {
		c.printf("  %s\n", c.paint(faint, "and "+plain.Number(finding.Count-len(places))+" more"))
	}
}
