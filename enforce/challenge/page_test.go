package challenge

import (
	"fmt"
	"strings"
	"testing"
)

func TestPageIsSmall(t *testing.T) {
	if page := newBrowser(newChecker(60, 1)).get("/a"); len(page) >= 4096 {
		t.Errorf("%d bytes", len(page))
	}
}

func TestPageKeepsTheRequestAsText(t *testing.T) {
	b := newBrowser(newChecker(60, 1))
	b.header.Set("X-Forwarded-Host", "<script>{{env}}.test")
	page := b.get(`/a?"><script>alert(1)</script>{{env}}é`)
	if strings.Count(page, "<script>") != 1 || strings.Contains(page, "{{") || !strings.Contains(page, "%C3%A9") || !strings.Contains(page, "env}}.test</title>") {
		t.Errorf("got %s", page)
	}
}

func TestOwnPage(t *testing.T) {
	for text, says := range map[string]string{
		`<p>{{if .Automatic}}Moment{{end}}{{.Form "Weiter"}}`: "",
		"<p>No form":                                ".Form",
		`{{if .Automatic}}{{.Form "a"}}{{end}}`:     ".Form",
		`<form></form>{{.Form "a"}}`:                "no other form",
		`<a title="{{.Form "a"}}">`:                 ".Form",
		`{{.Form "a"}}{{.URL}}`:                     "URL",
		`{{if not .Busy}}{{.Form "a"}}{{end}}`:      ".Form",
		`{{.Form " "}}`:                             "no label",
		`<noscript>{{.Form "a"}}</noscript>`:        ".Form",
		`<template>{{.Form "a"}}</template>`:        "<template>",
		`<div hidden><p>{{.Form "a"}}</div>`:        "<div>",
		`<body style="display: none">{{.Form "a"}}`: "<body>",
		`{{.Form "a"}}<!-- to do`:                   "to be closed",
		`<style>p{}{{.Form "a"}}`:                   "to be closed",
		"{{.Form":                                   "unclosed",
		"\xe9{{.Form \"a\"}}":                       "UTF-8",
	} {
		if _, err := ParsePage(text); (err == nil) != (says == "") || !strings.Contains(fmt.Sprint(err), says) {
			t.Errorf("%s: %v", text, err)
		}
	}
}
