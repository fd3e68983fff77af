package main

import (
	"slices"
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
	Target *string  `placeholder:"X.Y" help:"Also judge the model by this TensorFlow release, from 1.14 on, or by another target: tflite, or for a Keras file keras2 or keras3."`
	FailOn []string `placeholder:"warning|CODE" help:"Exit with status 1 for warnings too, or for findings with these codes."`
	Ignore []string `placeholder:"CODE[:SUBJECT]" help:"List these findings, but let them pass."`
	formatFlags
}

// The text is for reading, so it shows only the first few of a kind.
const (
	shownPerCode = 10
	shownPerList = 3
)

func (k *checkCommand) Run(c *console) (err error) {
	gate, err := parseGate(k.FailOn, k.Ignore)
	if err != nil {
		return err
	}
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
	judged := gate.judge(report)
	for _, unused := range judged.unused {
		c.note("--ignore " + unused + " matches no finding.")
	}
	switch {
	case k.isJSON():
		err = c.printJSON(judged)
	case k.isMarkdown():
		printHealthMarkdown(c, model.Name, judged)
	default:
		printHealth(c, judged)
	}
	if err == nil && judged.failing > 0 {
		return errFound
	}
	return err
}

func printHealth(c *console, judged *judgedReport) {
	report := judged.Brief()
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
			printFinding(c, finding, judged.gate.mark(&finding))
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
	if judged.Gate != nil {
		c.printf("\n%s\n", c.paint(bold, judged.Gate.Message))
	}
}

func printFinding(c *console, finding check.Finding, mark string) {
	colour := map[check.Severity]style{check.Error: red, check.Warning: yellow, check.Info: cyan}[finding.Severity]
	heading := c.paint(colour, string(finding.Severity)+" "+string(finding.Code))
	if finding.Subject != "" {
		heading += ": " + c.paint(bold, finding.Title())
	}
	c.printf("\n%s%s\n  %s\n", heading, mark, plain.Text(finding.Message))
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

// printHealthMarkdown lists first what fails the run.
func printHealthMarkdown(c *console, name string, judged *judgedReport) {
	report := judged.Brief()
	c.printf("### Check of %s\n\n**%s.** %s\n", markdownCode(name), markdownText(report.Verdict.Headline), markdownText(report.Verdict.Detail))
	if report.Verdict.Releases != "" {
		c.printf("\n%s\n", markdownText(report.Verdict.Releases))
	}
	if judged.Gate != nil {
		c.printf("\n**%s**\n", markdownText(judged.Gate.Message))
	}
	var failing, others [][]string
	for _, finding := range report.Findings {
		list := &others
		if judged.gate.fails(&finding) {
			list = &failing
		}
		if len(*list) < markdownRows {
			severity := string(finding.Severity) + judged.gate.mark(&finding)
			*list = append(*list, []string{severity, markdownCode(string(finding.Code)), markdownCode(finding.Title()), markdownText(finding.Message)})
		}
	}
	if rows := slices.Concat(failing, others); len(rows) > 0 {
		printMarkdownTable(c, []string{"Severity", "Code", "Subject", "Finding"}, rows[:min(len(rows), markdownRows)])
	}
	if more := len(report.Findings) - markdownRows; more > 0 {
		c.printf("\n… and %s; `--json` lists them all.\n", plain.Count(more, "more finding"))
	}
	for _, looked := range report.Checks {
		if looked.State == check.Partial {
			c.printf("\nChecked only in part: %s (%s).\n", markdownText(looked.Name), markdownText(looked.Extent))
		}
	}
}
