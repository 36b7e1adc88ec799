//go:build linux

package bench

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// An app is a real application that runs on loopback.
type app struct {
	directives string   // with which Caddy serves it
	pages      []string // costly ones that a robots.txt would allow
}

func installed(b *testing.B, pattern string) string {
	paths, _ := filepath.Glob(pattern)
	for _, name := range append(paths, pattern) {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	b.Skipf("%s is not installed", pattern)
	return ""
}

func run(cmd *exec.Cmd) {
	if output, err := cmd.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%s: %v\n%s", cmd, err, output))
	}
}

func article(n int) (text string) {
	for section := range 30 {
		text += fmt.Sprintf("== Part %d ==\n%s[[Article %d]]\n\n", section, strings.Repeat("Some plain words about the matter. ", 20), n+section)
	}
	return text
}

// startMediaWiki runs Debian's MediaWiki on SQLite, with four PHP workers.
func startMediaWiki(b *testing.B) app {
	const root = "/usr/share/mediawiki"
	fpm, php, dir := installed(b, "/usr/sbin/php-fpm*"), installed(b, "php"), b.TempDir()
	if _, err := os.Stat(root); err != nil {
		b.Skip("MediaWiki is not installed")
	}
	settings := filepath.Join(dir, "LocalSettings.php")
	inWiki := func(program string, args ...string) *exec.Cmd {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.Env = root, append(os.Environ(), "MW_CONFIG_FILE="+settings)
		return cmd
	}
	run(inWiki(php, "maintenance/install.php", "--dbtype=sqlite", "--dbpath="+dir, "--confpath="+dir, "--scriptpath=", "--pass=a-long-password", "Wiki", "Admin"))
	text := string(must(os.ReadFile(settings))) + "\n$wgServer = WebRequest::detectServer(); $wgJobRunRate = 0; $wgPingback = false; $wgCacheDirectory = '" + dir + "';\n"
	check(os.WriteFile(settings, []byte(text), 0o644))

	var wiki app
	importer := inWiki(php, "maintenance/importTextFiles.php")
	for n := range 20 {
		file := filepath.Join(dir, fmt.Sprint("Article_", n))
		check(os.WriteFile(file, []byte(article(n)), 0o644))
		importer.Args = append(importer.Args, file)
		wiki.pages = append(wiki.pages, fmt.Sprint("/index.php?title=Article_", n))
	}
	run(importer)

	port := freePort()
	config := fmt.Sprintf("[global]\nerror_log = %s/log\n[www]\nlisten = 127.0.0.1:%d\nlisten.backlog = 4096\npm = static\npm.max_children = 4\nclear_env = no\n", dir, port)
	b.Cleanup(daemon(inWiki(fpm, "--nodaemonize", "--allow-to-run-as-root", "--fpm-config", tempFile(b, config)), port))
	wiki.directives = fmt.Sprintf("root %s\nphp_fastcgi 127.0.0.1:%d\nfile_server", root, port)
	return wiki
}

// startGitea runs Gitea on SQLite, with this project's files as its one repository.
func startGitea(b *testing.B) app {
	gitea, dir, port := installed(b, "gitea"), storageDir(b), freePort()
	config := fmt.Sprintf("[server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = %d\nDISABLE_SSH = true\nOFFLINE_MODE = true\n[database]\nDB_TYPE = sqlite3\n"+
		"[security]\nINSTALL_LOCK = true\n[log]\nLEVEL = Error\n[cron.update_checker]\nENABLED = false\n"+
		"[repository]\nENABLE_PUSH_CREATE_USER = true\nDEFAULT_PUSH_CREATE_PRIVATE = false\n", port)
	check(os.WriteFile(filepath.Join(dir, "app.ini"), []byte(config), 0o666))

	// Gitea refuses to run as root.
	var owner syscall.SysProcAttr
	if os.Getuid() == 0 {
		owner.Credential = new(syscall.Credential)
		nobody := must(user.Lookup("nobody"))
		must(fmt.Sscan(nobody.Uid+" "+nobody.Gid, &owner.Credential.Uid, &owner.Credential.Gid))
		run(exec.Command("chown", "-R", nobody.Uid, dir))
	}
	command := func(args ...string) *exec.Cmd {
		cmd := exec.Command(gitea, append([]string{"--work-path", dir, "--config", filepath.Join(dir, "app.ini")}, args...)...)
		cmd.Dir, cmd.Env, cmd.SysProcAttr = dir, []string{"HOME=" + dir, "PATH=" + os.Getenv("PATH")}, new(owner)
		return cmd
	}
	run(command("migrate"))
	run(command("admin", "user", "create", "--username=owner", "--password=a-long-password", "--email=owner@a.test", "--must-change-password=false"))
	b.Cleanup(daemon(command("web"), port))
	run(exec.Command("git", "push", fmt.Sprintf("http://owner:a-long-password@127.0.0.1:%d/owner/code.git", port), "HEAD:refs/heads/main"))

	forge := app{directives: fmt.Sprint("reverse_proxy 127.0.0.1:", port)}
	for _, file := range must(filepath.Glob("../internal/guard/*.go")) {
		forge.pages = append(forge.pages, "/owner/code/src/branch/main"+strings.TrimPrefix(file, ".."))
	}
	eventually(func() bool {
		return status(fmt.Sprint("http://127.0.0.1:", port, forge.pages[0]), nil) == http.StatusOK
	})
	return forge
}
