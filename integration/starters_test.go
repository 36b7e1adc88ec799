package integration

import (
	"path/filepath"
	"strings"
	"testing"
)

// starters has URLs for each file in examples/starters. Many ordinary ones have
// a costly URL's word in the name of a user, repository, file or article.
var starters = map[string]struct{ costly, ordinary string }{
	"gitea.txt": {
		costly: `
			/ann/app/blame/branch/main/README.md
			/ann/app/commit/3f2a9c1
			/ann/app/commit/3f2a9c1.patch
			/ann/app/commits/branch/main/README.md
			/ann/app/compare/main...topic
			/ann/app/src/commit/3f2a9c1/README.md
			/ann/app/raw/commit/3f2a9c1/README.md
			/ann/app/src/tag/v1/README.md
			/ann/app/wiki/Home?action=_revision
			/ann/app/wiki/commit/3f2a9c1
			/ann/app/pulls/7/files
			/ann/app/pulls/7/commits/3f2a9c1
			/ann/app/pulls/7.diff
			/ann/app/pulls/7.patch
			/ann/app/graph
			/ann/app/graph?branch=refs%2Fheads%2Fmain
			/ann/app/activity
			/ann/app/activity/contributors
			/ann?tab=activity
			/ann/app/archive/main.tar.gz
			/explore/repos?q=go&topic=1
			/ann/-/code?q=main
			/ann/app/search?q=main
			/ann/app/issues?type=all&state=closed&labels=1
			/ann/app/pulls?type=all&state=open&sort=oldest
			/ann/app/milestone/1?labels=1
			/ann/app/projects/1?assignee=1`,
		ordinary: `
			/
			/ann
			/ann/app
			/ann/app/issues
			/ann/app/issues/7
			/ann/app/issues?page=2
			/ann/app/issues?type=all&state=closed
			/ann/app/pulls/7
			/ann/app/pulls?page=2
			/ann/app/pulls?type=all&state=closed
			/explore/repos
			/explore/repos?page=2
			/explore/repos/sitemap-1.xml
			/assets/css/index.css?v=1.25.5

			/archive/app/issues
			/ann/archive/issues/7
			/ann/commit/src/branch/main/README.md
			/ann/graph
			/ann/activity/releases
			/ann/pulls/src/branch/main/files
			/ann/projects/info/refs?service=git-upload-pack
			/ann/app/src/branch/main/docs/archive/old.md
			/ann/app/src/branch/archive/old
			/ann/app/src/branch/main/graph
			/ann/app/raw/branch/main/commit/logo.png
			/ann/app/raw/tag/v1/activity/main.go
			/ann/app/media/branch/main/compare/chart.png
			/ann/app/releases/download/archive/v1/app.zip
			/ann/app/wiki/activity
			/ann/app/wiki/graph
			/ann/-/packages/npm/graph
			/user/avatar/archive/32

			/ann/app.rss
			/ann/app/releases.atom
			/ann/app/rss/branch/main/docs/archive/old.md
			/ann/app/atom/branch/archive/old

			/user/login?redirect_to=%2fann%2fapp%2fcommit%2f3f2a9c1
			/user/oauth2/sso/callback?code=a&state=b
			/login/oauth/authorize?client_id=a&response_type=code

			/ann/app.git/info/refs?service=git-upload-pack
			/ann/app.git/info/lfs/objects/3f2a9c1
			/ann/app?go-get=1
			/api/v1/repos/ann/app/archive/main.zip
			/api/v1/repos/ann/app/issues?state=all
			/api/v1/repos/ann/app/pulls/7/files
			/api/v1/repos/search?q=app
			/api/v1/users/search?q=ann
			/api/packages/ann/generic/archive/1.0/app.zip
			/v2/ann/archive/manifests/latest
			/v2/ann/archive/blobs/sha256:3f2a9c1
			/v2/ann/archive/tags/list`,
	},

	"mediawiki.txt": {
		costly: `
			/w/index.php?title=Moon&action=history
			/index.php?title=Moon&action=edit&redlink=1
			/wiki/Moon?action=info
			/wiki/Moon?veaction=edit
			/w/index.php?title=Moon&veaction=edit
			/w/index.php?title=Moon&oldid=10
			/index.php/Moon?oldid=10
			/w/index.php?title=Moon&diff=prev
			/w/index.php?diff=10
			/w/index.php?title=Moon&printable=yes
			/w/index.php?title=Moon&mobileaction=toggle_view_mobile
			/w/index.php?search=moon
			/w/index.php?fulltext=1&search=moon
			/Special:RecentChanges
			/wiki/Special:WhatLinksHere/Moon
			/wiki/Special%3ALog
			/index.php/Special:Diff/10
			/index.php?title=Special:RecentChanges&days=30
			/w/index.php?limit=500&title=Special%3AContributions`,
		ordinary: `
			/
			/Moon
			/wiki/Moon
			/index.php/Moon
			/index.php?title=Moon
			/w/index.php?title=Moon&action=view
			/w/index.php?title=Category:Moons&pagefrom=Io
			/w/index.php?curid=7
			/wiki/Special:AllPages
			/wiki/Special:MyLanguage/Moon

			/wiki/History
			/wiki/Special_relativity
			/index.php?title=Special_relativity
			/wiki/Christmas_Special:_Part_One
			/wiki/Help:Special_pages

			/w/images/a/ab/Moon.png
			/wiki/Special:FilePath/Moon.png
			/w/index.php?title=Special:Redirect/file/Moon.png
			/w/load.php?lang=en&modules=startup&only=scripts
			/w/index.php?title=MediaWiki:Common.js&action=raw&ctype=text/javascript
			/api.php?action=parse&oldid=10
			/w/api.php?action=opensearch&search=moon
			/w/rest.php/v1/search/title?q=moon

			/w/index.php?title=Special:RecentChanges&feed=atom
			/wiki/Special:NewPages?feed=rss
			/w/index.php?title=Special%3ANewPages&feed=rss
			/w/index.php?title=Moon&feed=atom&action=history
			/w/api.php?hidebots=1&action=feedrecentchanges&feedformat=atom

			/wiki/Special:UserLogin
			/w/index.php?title=Special:UserLogin&returnto=Moon&returntoquery=action%3Dhistory
			/w/index.php?title=Special%3AUserLogin/return&wpLoginToken=a
			/w/index.php?title=Special:UserLogout&returnto=Moon
			/w/index.php?title=Special:CreateAccount&returnto=Moon
			/wiki/Special:PasswordReset
			/wiki/Special:ConfirmEmail/3f2a9c1
			/index.php/Special:PluggableAuthLogin?code=a&state=b
			/w/index.php?title=Special:OAuth/authorize&oauth_token=a`,
	},

	"wordpress.txt": {
		costly: `
			/?s=moon
			/page/2/?s=moon
			/?post_type=product&s=moon
			/search/moon/
			/2026/03/moon/?replytocom=7
			/?p=1&replytocom=7
			/shop/?orderby=price
			/?cat=1&orderby=title
			/shop/?add-to-cart=7
			/?post_type=product&add-to-cart=7
			/shop/?filter_color=red
			/shop/?query_type_color=or&filter_color=red
			/shop/?min_price=10
			/shop/?max_price=20&min_price=10
			/shop/?rating_filter=5
			/?post_type=product&rating_filter=5`,
		ordinary: `
			/
			/?p=1
			/page/2/
			/2026/03/moon/
			/2026/03/moon/comment-page-2/
			/2026/03/moon/?utm_source=mail&posts=1
			/wp-sitemap.xml

			/search/
			/search-and-rescue/
			/category/search/
			/product/filter_paper/

			/wp-includes/js/comment-reply.min.js?ver=6.1
			/wp-content/uploads/avatar.png?s=96
			/wp-json/wp/v2/posts?orderby=date
			/wp-json/wc/store/v1/products?min_price=10
			/?rest_route=/wp/v2/posts&orderby=date

			/feed/
			/feed/?orderby=modified
			/?s=moon&feed=rss2
			/search/moon/feed/rss2/

			/wp-login.php?redirect_to=https%3A%2F%2Fa.test%2F%3Fs%3Dmoon
			/wp-admin/
			/wp-admin/edit.php?s=moon&orderby=title
			/wp-admin/admin-ajax.php?action=openid-connect-authorize&code=a`,
	},

	"general.txt": {
		costly: `
			/search?q=lamp
			/search/?q=lamp
			/en/search?q=lamp
			/en/search/?q=lamp
			/products?search=lamp
			/shop/hats?sort=new
			/shop/hats?page=2&orderby=price
			/collections/all?sort_by=price-ascending
			/collections/all?filter.v.price.gte=10
			/shop/?filter%5Bcolor%5D=red
			/shop/?max_price=20&min_price=10
			/cart/add?id=7
			/product/hat/?add-to-cart=7`,
		ordinary: `
			/
			/search
			/search/docs/page-1
			/research?query=moths
			/shop/hats?page=2
			/shop/hats?color=red
			/hotels?resort=alps
			/product/filter-paper/
			/cart
			/checkout/return?order=7
			/img/hat.jpg?w=100&filter=grey
			/api/search?q=lamp
			/api/v2/search/?q=lamp
			/api/products?page=1&sort_by=new
			/api/products?order_by=date
			/api/products?filter=sale
			/api/products?min_price=10`,
	},

	"cgit.txt": {
		costly: `
			/app/commit/?id=3f2a9c1
			/app.git/diff/README?h=topic&id=3f2a9c1
			/app/diff/?id2=3f2a9c1
			/app/diff/?h=topic&id2=3f2a9c1
			/app/patch/?id=3f2a9c1
			/cgit/team/app/tree/README?id=3f2a9c1
			/app/plain/README?h=topic&id=3f2a9c1
			/cgit.cgi?url=app/commit/&id=3f2a9c1
			/app/log/README
			/app/log/?ofs=50
			/app/log/?qt=grep&q=fix
			/app/blame/README
			/app/stats/?period=y&ofs=10
			/app/snapshot/app-1.0.tar.gz
			/app/snapshot/app-1.0.zip`,
		ordinary: `
			/
			/?ofs=50
			/cgit.css
			/app/
			/app/about/
			/app/log/
			/app/refs/
			/app/tag/?h=v1
			/app/tree/README
			/app/tree/README?h=topic
			/app/atom/?h=main

			/log/
			/cgit/log/
			/cgit/blame/
			/cgit/stats/
			/cgit/log/refs/
			/cgit/log/tag/?h=v1
			/cgit/snapshot/
			/app/about/log/chart.png
			/app/tree/src/log/log.c
			/app/plain/blame/README
			/app/atom/src/log/log.c?h=main

			/app/info/refs?service=git-upload-pack
			/cgit/log/info/refs?service=git-upload-pack
			/cgit/log/HEAD
			/cgit/log/objects/info/packs`,
	},
}

func TestStarterFiles(t *testing.T) {
	t.Parallel()
	files := must(filepath.Glob("../examples/starters/*.txt"))
	equal(t, "files", len(files), len(starters))
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			printed, _ := robotsCommand("", "starter", strings.TrimSuffix(filepath.Base(file), ".txt"))
			equal(t, "what the command prints", printed, read(file))
			findings, _ := robotsCommand("", "lint", file)
			equal(t, "lint", findings, "")

			urls, isKnown := starters[filepath.Base(file)]
			equal(t, "the file has URLs", isKnown, true)
			c := serve(t, "robots "+must(filepath.Abs(file))+" {\nchallenge\n}\nrespond page")
			for target := range strings.FieldsSeq(urls.costly) {
				c.denies(lampBot, target)
				contains(t, c.expect(403, pageAt(target)).body, "<form")
			}
			for target := range strings.FieldsSeq(urls.ordinary) {
				c.allows(lampBot, target)
				c.expect(200, pageAt(target))
			}
		})
	}
}

func TestStarterCommand(t *testing.T) {
	t.Parallel()
	list, code := robotsCommand("", "starter")
	equal(t, "exit code", code, 0)
	contains(t, strings.Join(strings.Fields(list), " "), "general any site gitea Gitea or Forgejo mediawiki MediaWiki")

	refusal, code := robotsCommand("", "starter", "drupal")
	equal(t, "exit code", code, 2)
	contains(t, refusal, "cgit, general, gitea")

	// The last line of the owner's file has no end.
	wiki, _ := robotsCommand("", "starter", "MediaWiki")
	verdicts, _ := robotsCommand("User-agent: *\nDisallow: /private/"+wiki, "check", "--robots", "-", "--name", "LampBot", "/private/a", "/wiki/A?action=history")
	equal(t, "denials", strings.Count(verdicts, "deny"), 2)
}
