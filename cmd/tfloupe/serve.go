package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"syscall"
	"time"

	"github.com/tfloupe/tfloupe/cmd/tfloupe/internal/server"
)

func init() {
	register("serve", "Serve the page, and with PATH open that model in it.", &serveCommand{})
}

// embedded holds the site if "make build" has put it there.
//
//go:embed all:site
var embedded embed.FS

type serveCommand struct {
	Path string `arg:"" optional:"" help:"A model's folder, file or checkpoint prefix. Nothing outside it is served."`
	Host string `default:"127.0.0.1" help:"The address to listen on."`
	Port uint16 `default:"8417" help:"The port to listen on; 0 takes a free one."`
}

func (s *serveCommand) Run(c *console) error {
	site, _ := fs.Sub(embedded, "site")
	if _, err := fs.Stat(site, "index.html.gz"); err != nil {
		return errors.New(`this binary was built without the page; run "make build" in the source folder and use bin/tfloupe, or use a release`)
	}
	handler := server.Server{Site: site, Host: s.Host}
	address := url.URL{Scheme: "http", Path: "/"}
	if s.Path != "" {
		model, err := offerModel(c, s.Path)
		if err != nil {
			return err
		}
		defer model.Close()
		handler.Model, address.RawQuery = model, "token="+model.Token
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

	running := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	context.AfterFunc(c.ctx, func() { _ = running.Close() })
	if err := running.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// offerModel prepares a model to be served, and warns of the links in it that will not be.
func offerModel(c *console, path string) (*server.Model, error) {
	model, err := server.OpenModel(cleanPath(path))
	if err != nil {
		return nil, err
	}
	_, refused, err := model.List()
	for _, link := range refused {
		c.note(fmt.Sprintf("not serving the link %s: only a relative link to a file inside %s is followed", link, path))
	}
	if err != nil {
		_ = model.Close()
		return nil, err
	}
	return model, nil
}

func (s *serveCommand) listen() (net.Listener, error) {
	const addressInUseOnWindows = syscall.Errno(10048)
	listener, err := net.Listen("tcp", net.JoinHostPort(s.Host, strconv.Itoa(int(s.Port))))
	if errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, addressInUseOnWindows) {
		return nil, fmt.Errorf("port %d is already in use; choose another with --port, or any free one with --port 0", s.Port)
	}
	return listener, err
}
