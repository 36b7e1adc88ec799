package challenge

import (
	_ "embed"
	"errors"
	"fmt"
	"html/template"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/net/html"
)

//go:embed page.html
var defaultTemplate string

// DefaultPage returns the page that is built in.
var DefaultPage = sync.OnceValue(func() *Page {
	page, err := ParsePage(defaultTemplate)
	if err != nil {
		panic(err) // No test passes with such a page.
	}
	return page
})

// The slots mark where each request's own text goes.
const (
	fieldSlot = "<!--field-->"
	siteSlot  = "\uE000"
)

// pageData is what a template can use.
type pageData struct {
	Automatic bool // the page continues by itself
	Busy      bool // the throttle shows it
}

// Site returns the site's host name.
func (pageData) Site() string { return siteSlot }

// Form returns the form, with label on its button. It has no action, so it
// leads to the page's own path and cannot leave the site.
func (pageData) Form(label string) (template.HTML, error) {
	if strings.TrimSpace(label) == "" {
		return "", errors.New(`the button has no label; expected one, as in {{.Form "Continue"}}`)
	}
	return template.HTML("<form>" + fieldSlot + "<button>" + html.EscapeString(label) + "</button></form><script>" + pageScript + "</script>"), nil
}

// ParsePage reads an HTML template that has {{.Form "label"}} once.
func ParsePage(source string) (*Page, error) {
	if !utf8.ValidString(source) {
		return nil, errors.New("the page is not UTF-8; expected a file that is saved as UTF-8")
	}
	t, err := template.New("page").Parse(source)
	if err != nil {
		return nil, err
	}
	page := &Page{texts: map[pageData][]string{}}
	for _, data := range []pageData{{}, {Automatic: true}, {Busy: true}, {Automatic: true, Busy: true}} {
		page.texts[data], err = render(t, data)
		if err != nil {
			return nil, err
		}
		page.size = max(page.size, len(strings.Join(page.texts[data], "")))
	}
	return page, nil
}

func render(t *template.Template, data pageData) (pieces []string, err error) {
	var text strings.Builder
	err = t.Execute(&text, data)
	if escaping, ok := errors.AsType[*template.Error](err); ok && escaping.ErrorCode == template.ErrEndContext {
		return nil, errors.New("the page ends inside a tag, a quote, a comment, or a title, style or script; expected each of them to be closed")
	} else if err != nil {
		return nil, err
	}
	if err := checkButton(text.String()); err != nil {
		return nil, err
	}
	const cut = "\x00" // No HTML has it.
	return strings.Split(strings.NewReplacer(fieldSlot, cut+fieldSlot+cut, siteSlot, cut+siteSlot+cut).Replace(text.String()), cut), nil
}

var errNoForm = errors.New(`the page must have one form; expected {{.Form "Continue"}} once in its body, and no other form`)

// A button cannot be pressed inside these elements, or inside one that has these attributes.
var (
	hidingElements   = strings.Fields("audio canvas datalist details dialog math object select svg template video")
	hidingAttributes = strings.Fields("disabled hidden inert")
)

// checkButton reads the page as a browser does, because without the button people are locked out.
func checkButton(text string) error {
	if strings.Count(text, fieldSlot) != 1 || strings.Count(strings.ToLower(text), "<form") != 1 {
		return errNoForm
	}
	document, err := html.Parse(strings.NewReader(text))
	if err != nil {
		return err
	}
	for node := range document.Descendants() {
		if node.Type == html.ElementNode && node.Data == "form" {
			return checkVisible(node)
		}
	}
	return errNoForm
}

func checkVisible(form *html.Node) error {
	hides := func(a html.Attribute) bool {
		style := strings.ReplaceAll(strings.ToLower(a.Val), " ", "")
		return slices.Contains(hidingAttributes, a.Key) ||
			a.Key == "style" && (strings.Contains(style, "display:none") || strings.Contains(style, "visibility:hidden"))
	}
	for outer := range form.Ancestors() {
		if slices.Contains(hidingElements, outer.Data) || slices.ContainsFunc(outer.Attr, hides) {
			return fmt.Errorf("the button cannot be pressed inside this <%s>; expected {{.Form}} where it is always visible", outer.Data)
		}
	}
	return nil
}
