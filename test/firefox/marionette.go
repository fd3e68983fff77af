package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/tfloupe/tfloupe/test/harness"
)

const patience = time.Minute

// A firefox is a headless Firefox, driven through its Marionette protocol: JSON after a length and a colon.
type firefox struct {
	t          harness.T
	connection net.Conn
	replies    *bufio.Reader
	downloads  string
	version    string
	command    string // the last that was sent
}

func findFirefox(t harness.T) string {
	for _, name := range []string{os.Getenv("FIREFOX"), "firefox-esr", "firefox"} {
		if found, err := exec.LookPath(name); err == nil {
			return found
		}
	}
	t.Fatalf("this check needs Firefox: run \"sudo apt-get install firefox-esr\", or set FIREFOX to its path")
	return ""
}

func startFirefox(t harness.T) *firefox {
	f := &firefox{t: t, downloads: harness.TempDir(t)}
	profile := harness.TempDir(t)
	preferences := fmt.Sprintf(`user_pref("marionette.port", 0);
user_pref("browser.download.folderList", 2);
user_pref("browser.download.dir", %q);
user_pref("network.proxy.type", 0);
user_pref("network.dns.disabled", true);
`, f.downloads)
	f.must(os.WriteFile(filepath.Join(profile, "user.js"), []byte(preferences), 0o644))
	process := exec.Command(findFirefox(t), "--headless", "--marionette", "--remote-allow-system-access", "--no-remote", "--profile", profile)
	f.must(process.Start())
	t.Cleanup(func() { _ = process.Process.Kill(); _ = process.Wait() })

	var port []byte
	f.until("Firefox to start", func() bool {
		port, _ = os.ReadFile(filepath.Join(profile, "MarionetteActivePort"))
		return len(port) > 0
	})
	var err error
	f.connection, err = net.Dial("tcp", "127.0.0.1:"+strings.TrimSpace(string(port)))
	f.must(err)
	f.replies = bufio.NewReader(f.connection)
	f.receive(new(any)) // its greeting

	var session struct {
		Capabilities struct{ BrowserVersion string }
	}
	f.call("WebDriver:NewSession", fields{"unhandledPromptBehavior": "ignore"}, &session)
	f.version = session.Capabilities.BrowserVersion
	f.call("WebDriver:SetWindowRect", fields{"width": 1440, "height": 900}, nil)
	return f
}

type fields = map[string]any

func (f *firefox) must(err error) {
	if err != nil {
		f.t.Fatalf("%s %v", f.command, err)
	}
}

func (f *firefox) until(what string, holds func() bool) {
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.t.Fatalf("waited in vain for %s", what)
		}
	}
}

func (f *firefox) receive(reply any) {
	var length int
	_, err := fmt.Fscanf(f.replies, "%d:", &length)
	f.must(err)
	encoded := make([]byte, length)
	_, err = io.ReadFull(f.replies, encoded)
	f.must(err)
	f.must(json.Unmarshal(encoded, reply))
}

// call sends a command and decodes its result into result, which may be nil.
func (f *firefox) call(command string, parameters fields, result any) {
	if refusal := f.try(command, parameters, result); refusal != "" {
		f.t.Fatalf("%s: %s", command, refusal)
	}
}

// try is call for a command that may be refused.
func (f *firefox) try(command string, parameters fields, result any) (refusal string) {
	encoded, _ := json.Marshal([]any{0, 1, command, parameters})
	f.must(f.connection.SetDeadline(time.Now().Add(patience)))
	f.command = command
	_, err := fmt.Fprintf(f.connection, "%d:%s", len(encoded), encoded)
	f.must(err)
	var failure struct{ Message string }
	f.receive(&[]any{nil, nil, &failure, result})
	return failure.Message
}

// eval returns the value of an expression, in which arguments[i] are the arguments.
func (f *firefox) eval(expression string, arguments ...any) any {
	var result struct{ Value any }
	f.call("WebDriver:ExecuteScript", fields{"script": "return " + expression, "args": append([]any{}, arguments...)}, &result)
	return result.Value
}

func (f *firefox) wait(expression string, arguments ...any) {
	f.until(fmt.Sprint(expression, arguments), func() bool { return f.eval("!!("+expression+")", arguments...) == true })
}

// element waits for the element that an expression gives, and returns its reference.
func (f *firefox) element(expression string, arguments ...any) any {
	f.wait(expression, arguments...)
	return f.eval(expression, arguments...).(fields)["element-6066-11e4-a52e-4f735466cecf"]
}

func (f *firefox) click(selector, text string) {
	const find = "[...document.querySelectorAll(arguments[0])].find(element => element.checkVisibility() && element.textContent.includes(arguments[1]))"
	f.call("WebDriver:ElementClick", fields{"id": f.element(find, selector, text)}, nil)
}

// press holds some keys down in turn, and then lets them go.
func (f *firefox) press(keys ...string) {
	var actions []fields
	for _, kind := range []string{"keyDown", "keyUp"} {
		for _, key := range keys {
			actions = append(actions, fields{"type": kind, "value": key})
		}
	}
	f.call("WebDriver:PerformActions", fields{"actions": []fields{{"type": "key", "id": "keyboard", "actions": actions}}}, nil)
}

// standInPicker replaces Firefox's file dialog by one that answers with a path at once, and says yes to the question that follows.
const standInPicker = `const file = Cc["@mozilla.org/file/local;1"].createInstance(Ci.nsIFile);
	file.initWithPath(arguments[0]);
	const picker = {
		QueryInterface: ChromeUtils.generateQI(["nsIFilePicker"]), file, mode: Ci.nsIFilePicker.modeGetFolder,
		init() {}, appendFilter() {}, appendFilters() {}, appendRawFilter() {},
		open(callback) { Services.tm.dispatchToMainThread(() => callback.done(Ci.nsIFilePicker.returnOK)); },
	};
	Components.manager.QueryInterface(Ci.nsIComponentRegistrar).registerFactory(
		Services.uuid.generateUUID(), "", "@mozilla.org/filepicker;1", {createInstance: () => picker});
	Services.obs.addObserver(question => question.setTimeout(() => {
		const dialog = question.document.querySelector("dialog");
		dialog.getButton("accept").disabled = false;
		dialog.acceptDialog();
	}, 200), "common-dialog-loaded");`

// chooseFolder goes the user's way, through the menu, the dialog and Firefox's question, since Marionette cannot give an input a folder.
func (f *firefox) chooseFolder(path string) {
	f.call("Marionette:SetContext", fields{"value": "chrome"}, nil)
	f.call("WebDriver:ExecuteScript", fields{"script": standInPicker, "args": []any{path}}, nil)
	f.call("Marionette:SetContext", fields{"value": "content"}, nil)
	f.eval(`performance.clearMarks("tfloupe:ready")`)
	f.click("#actions summary", "Open")
	f.click("#actions button", "Open folder")
	f.until("the folder to open", func() bool {
		var ready struct{ Value any } // scripts are refused while the question is on screen
		f.try("WebDriver:ExecuteScript", fields{"script": `return performance.getEntriesByName("tfloupe:ready").length > 0`}, &ready)
		return ready.Value == true
	})
}

// choose gives files to #open-files.
func (f *firefox) choose(paths ...string) {
	f.eval(`performance.clearMarks("tfloupe:ready")`)
	f.call("WebDriver:ElementSendKeys", fields{"id": f.element(`document.getElementById("open-files")`), "text": strings.Join(paths, "\n")}, nil)
	f.wait(`performance.getEntriesByName("tfloupe:ready").length`)
}
