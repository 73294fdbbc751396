package tools

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html/charset"
)

const (
	maxPage      = 5 << 20
	maxRedirects = 10
	fetchTime    = 30 * time.Second // for each request, so that an approval between two is not hurried
)

type fetchArgs struct {
	URL string `json:"url" alias:"uri link address href"`
}

// Fetch is the tool that reads a web page. Its result may be long: Cap saves the whole.
func Fetch() Tool {
	return Define("fetch", "Get a web page as Markdown.", func(args fetchArgs) (*Action, error) {
		address := strings.TrimSpace(args.URL)
		// A "://" in the path or the query belongs to another address.
		if scheme, _, found := strings.Cut(address, "://"); !found || strings.ContainsAny(scheme, "/?#") {
			address = "https://" + address
		}
		target, err := url.Parse(address)
		if err != nil {
			return nil, fmt.Errorf("%.200q is not a web address; give one like https://example.com/page", args.URL)
		}
		return fetchAction(target)
	}).Named("web_fetch", "fetch_url", "read_url", "browse", "curl")
}

func fetchAction(target *url.URL) (*Action, error) {
	switch {
	case target.Scheme != "http" && target.Scheme != "https" || target.Hostname() == "":
		return nil, fmt.Errorf("only http and https addresses can be fetched, not %.200q", target.Redacted())
	case target.User != nil:
		return nil, errors.New("fetch sends no credentials; leave the user name and password out of the address")
	}
	return &Action{
		Kind: KindFetch, Title: target.String(), Host: hostOf(target), Concurrent: true,
		Run: func(ctx context.Context, run Runtime) (Result, error) { return fetch(ctx, run, target) },
	}, nil
}

// hostOf is the one spelling of a host that rules are matched against. An unusual port is part of it.
func hostOf(target *url.URL) string {
	host := strings.ToLower(strings.TrimSuffix(target.Host, ":"+target.Port()))
	host = strings.TrimSuffix(host, ".")
	switch port := strings.TrimLeft(target.Port(), "0"); target.Scheme + port {
	case "http", "https", "http80", "https443":
		return host
	default:
		return host + ":" + port
	}
}

func fetch(ctx context.Context, run Runtime, target *url.URL) (Result, error) {
	for redirects := 0; redirects <= maxRedirects; redirects++ {
		result, next, err := fetchOnce(ctx, target)
		if err != nil {
			return Result{}, fmt.Errorf("could not fetch %.300s: %w", target, err)
		}
		if next == nil {
			if redirects > 0 {
				result.Text = fmt.Sprintf("[Redirected to %s]\n%s", target, result.Text)
			}
			return result, nil
		}
		action, err := fetchAction(next)
		if err == nil && action.Host != hostOf(target) {
			err = run.Permit(ctx, action)
		}
		if err != nil {
			return Result{}, fmt.Errorf("%s redirects to %.300s: %w", hostOf(target), next.Redacted(), err)
		}
		target = next
	}
	return Result{}, fmt.Errorf("gave up after %d redirects, at %.300s", maxRedirects, target)
}

// fetchOnce returns a page, or where it has moved to. The bare transport keeps no cookies and follows nothing.
func fetchOnce(ctx context.Context, target *url.URL) (Result, *url.URL, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, fetchTime, fmt.Errorf("no complete answer in %v", fetchTime))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return Result{}, nil, err
	}
	request.Header.Set("User-Agent", "kicode")
	request.Header.Set("Accept", "text/markdown, text/html;q=0.9, text/*;q=0.8, */*;q=0.5")
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return Result{}, nil, err
	}
	defer response.Body.Close()
	if next, err := response.Location(); err == nil && response.StatusCode/100 == 3 {
		return Result{}, next, nil
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxPage+1))
	if err != nil {
		return Result{}, nil, err
	}
	text, err := pageText(ctx, target, response.Header.Get("Content-Type"), body[:min(len(body), maxPage)])
	if response.StatusCode/100 != 2 {
		// In whole words, since half of a key would escape redaction.
		start := firstBytes(text+" ", 1000)
		err = errors.New(strings.TrimSpace(response.Status + "\n" + start[:strings.LastIndexAny(start, " \n")+1]))
	}
	if err != nil {
		return Result{}, nil, err
	}
	if len(body) > maxPage {
		text += fmt.Sprintf("\n[Only the first %s were downloaded.]", byteSize(maxPage))
	}
	if strings.TrimSpace(text) == "" {
		text = "[The page has no text. It may need JavaScript.]"
	}
	return Result{Text: text, Outcome: byteSize(int64(len(text)))}, nil, nil
}

func pageText(ctx context.Context, target *url.URL, contentType string, body []byte) (string, error) {
	kind, _, _ := mime.ParseMediaType(cmp.Or(contentType, http.DetectContentType(body)))
	// Undeclared text is taken for Windows-1252 from its first kilobyte alone, which is wrong for most of today's web.
	form, _, declared := charset.DetermineEncoding(body, contentType)
	if declared || !utf8.ValidString(firstBytes(string(body), maxPage-utf8.UTFMax)) {
		body, _ = form.NewDecoder().Bytes(body)
	}
	if bytes.IndexByte(body, 0) >= 0 || kind == "application/pdf" {
		return "", fmt.Errorf("it is %s, not text; download it with a command", kind)
	}
	text := strings.TrimPrefix(string(body), "\ufeff")
	if kind != "text/html" && kind != "application/xhtml+xml" {
		return text, nil
	}
	markdown := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(),
		table.NewTablePlugin(table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal)),
	))
	for _, tag := range []string{"nav", "svg", "template", "button", "select"} {
		markdown.Register.TagType(tag, converter.TagTypeRemove, converter.PriorityStandard)
	}
	return markdown.ConvertString(text, converter.WithContext(ctx), converter.WithDomain(target.String()))
}
