package page

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// A browser is headless Chromium. It fails its test if a page logs anything or
// asks for anything but itself.
type browser struct {
	testing.TB
	ctx context.Context
}

func newBrowser(t testing.TB) browser {
	t.Helper()
	var program string
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil && program == "" {
			program = path
		}
	}
	if program == "" {
		t.Skip("the reports are not tried in a browser: install Chromium")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
		chromedp.WSURLReadTimeout(2*time.Minute), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))
	if os.Geteuid() == 0 { // Chromium will not start its sandbox as root
		options = append(options, chromedp.NoSandbox)
	}
	var lock sync.Mutex
	var faults []string
	ctx, giveUp := context.WithTimeout(t.Context(), 3*time.Minute) // a step waits for ever for an element that is missing
	t.Cleanup(giveUp)
	ctx, stop := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx, chromedp.WithListener(func(event any) {
		if fault := faultIn(event); fault != "" {
			lock.Lock()
			defer lock.Unlock()
			faults = append(faults, fault)
		}
	}))
	t.Cleanup(func() {
		closeTab()
		stop()
		lock.Lock()
		defer lock.Unlock()
		for _, fault := range faults {
			t.Error(fault)
		}
	})
	return browser{t, ctx}
}

func faultIn(event any) string {
	switch event := event.(type) {
	case *log.EventEntryAdded:
		return "the browser logs: " + event.Entry.Text
	case *runtime.EventConsoleAPICalled:
		return "the page writes to the console"
	case *runtime.EventExceptionThrown:
		return fmt.Sprintf("the script throws: %+v", event.ExceptionDetails.Exception)
	case *network.EventRequestWillBeSent:
		if address := event.Request.URL; !strings.HasPrefix(address, "data:") && !strings.HasSuffix(address, "/report.html") {
			return "the page asks for " + address
		}
	}
	return ""
}

func markup(t testing.TB, p *Page) []byte {
	t.Helper()
	var content bytes.Buffer
	if err := p.Write(&content); err != nil {
		t.Fatal(err)
	}
	return content.Bytes()
}

// save writes a page to a file, and returns its address.
func save(t testing.TB, p *Page) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(file, markup(t, p), 0o600); err != nil {
		t.Fatal(err)
	}
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(file), "/")}).String()
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

// texts returns the text of each visible element that a selector matches.
func (b browser) texts(selector string) []string {
	b.Helper()
	texts, err := chromedp.Run(b.ctx, chromedp.Evaluate[[]string](
		fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.textContent.trim())`, selector)))
	if err != nil {
		b.Fatal(err)
	}
	return texts
}
