package main

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/pkg/browser"

	"github.com/tfloupe/tfloupe/cmd/tfloupe/internal/server"
	"github.com/tfloupe/tfloupe/core/fault"
	"github.com/tfloupe/tfloupe/core/plain"
)

func init() {
	register("serve", "Serve the page, and with PATH open that model in it.", &serveCommand{})
}

// embedded holds the site if "make build" has put it there.
//
//go:embed all:site
var embedded embed.FS

type serveCommand struct {
	Path string `arg:"" optional:"" help:"A folder, or a model's file or checkpoint prefix. Only that folder, or that model's files, are served."`
	Host string `default:"127.0.0.1" help:"The address to listen on."`
	Port uint16 `default:"8417" help:"The port to listen on; 0 takes a free one."`

	Open        bool `help:"Also open the page in the default browser."`
	FollowLinks bool `help:"Also serve the files that symbolic links in PATH lead to, as in a Hugging Face snapshot."`
}

func (s *serveCommand) Run(c *console) error {
	site, _ := fs.Sub(embedded, "site")
	if _, err := fs.Stat(site, "index.html.gz"); err != nil {
		return errors.New(`this binary was built without the page; run "make build" in the source folder and use bin/tfloupe, or use a release`)
	}
	handler := server.Server{Site: site, Host: s.Host}
	address := url.URL{Scheme: "http", Path: "/"}
	if s.Path != "" {
		model, inner, err := s.offerModel(c)
		if err != nil {
			return err
		}
		defer model.Close()
		handler.Model, address.RawQuery = model, "token="+model.Token
		if inner != "" {
			address.Fragment = "model=" + inner
		}
	}
	listener, err := s.listen()
	if err != nil {
		return err
	}
	bound := listener.Addr().(*net.TCPAddr)
	host := s.Host
	if bound.IP.IsUnspecified() {
		host, handler.Host = "127.0.0.1", bound.IP.String()
	}
	address.Host = net.JoinHostPort(host, strconv.Itoa(bound.Port))
	c.printf("Open %s in a browser. Ctrl+C stops the server.\n", &address)
	if err := c.out.Flush(); err != nil {
		return err
	}

	if s.Open {
		go openInBrowser(address.String()) // which may not return until the browser ends
	}
	running := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	context.AfterFunc(c.ctx, func() { _ = running.Close() })
	if err := running.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func openInBrowser(address string) {
	browser.Stdout, browser.Stderr = nil, nil
	if err := browser.OpenURL(address); err != nil {
		fmt.Fprintf(os.Stderr, "tfloupe: no browser could be started (%v); open the address yourself\n", err)
	}
}

// offerModel prepares PATH to be served, and warns of the links in it that will not be.
// If PATH leads into an archive, inner is the path by which the page finds the model.
func (s *serveCommand) offerModel(c *console) (model *server.Model, inner string, err error) {
	name := cleanPath(s.Path)
	if info, statErr := os.Stat(name); statErr == nil && info.IsDir() {
		model, err = server.OpenFolder(name)
	} else {
		model, inner, err = offerFiles(c, s.Path)
	}
	if err != nil {
		return nil, "", err
	}
	model.FollowLinks = s.FollowLinks
	_, refused, err := model.List()
	advice := "to serve the files that links lead to, add --follow-links"
	if s.FollowLinks {
		advice = "only a link to a file that exists is followed"
	}
	if len(refused) > 0 {
		links := fmt.Sprintf("not serving the link %s", refused[0])
		if len(refused) > 1 {
			links += " and " + plain.Count(len(refused)-1, "other")
		}
		if links += "; " + advice; err != nil {
			err = fmt.Errorf("%w: %s", err, links)
		} else {
			c.note(links)
		}
	}
	if err != nil {
		_ = model.Close()
		return nil, "", err
	}
	return model, inner, nil
}

// offerFiles serves the files that the other commands read for a path, and fails where those do.
func offerFiles(c *console, typed string) (_ *server.Model, inner string, _ error) {
	name := cleanPath(typed)
	named, _ := onDisk(name)
	opened, err := c.openQuietly(typed)
	problem, _ := errors.AsType[*fault.Error](err)
	if err != nil && (problem == nil || problem.Choices == nil) { // among several models, the page lets the user choose
		return nil, "", err
	}
	files := slices.Collect(maps.Keys(c.opened))
	clear(c.opened) // the page notices a change by itself
	if err != nil {
		files = []string{named}
	} else {
		for _, problem := range opened.Problems { // so that the page can say the same of a part that did not open
			if file, info := onDisk(problem.File); info != nil {
				files = append(files, file)
			}
		}
	}
	model, err := server.OpenFiles(cmp.Or(named, name), files)
	if err == nil && opened != nil && named != "" && named != name {
		inner = model.Shown(path.Base(named) + strings.TrimPrefix(opened.Path, named))
	}
	return model, inner, err
}

func (s *serveCommand) listen() (net.Listener, error) {
	const addressInUseOnWindows = syscall.Errno(10048)
	listener, err := net.Listen("tcp", net.JoinHostPort(s.Host, strconv.Itoa(int(s.Port))))
	if errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, addressInUseOnWindows) {
		return nil, fmt.Errorf("port %d is already in use; choose another with --port, or any free one with --port 0", s.Port)
	}
	return listener, err
}
