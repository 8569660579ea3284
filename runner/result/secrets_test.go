package result_test

import (
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"strings"
	"testing"

	"github.com/gotestq/gotestq/runner/result"
)

func TestSecretsAreKnownByTheirVariables(t *testing.T) {
	for name := range strings.FieldsSeq("DB_PASS MYSQL_PWD GH_PAT OPENAI_APIKEY PGPASSWORD db_passwd SSHPASS API_KEY_2 SIGNING_KEY DB_PASS_PROD") {
		if got := result.FindSecrets([]string{name + "=tinOrchard"}).Mask("as tinOrchard"); got != "as ***" {
			t.Errorf("%s: got %q", name, got)
		}
	}
	for _, value := range []string{"redis://:tin%4Frchard@h", "u:tinOrchard@tcp(h)/db", "host=h password=tinOrchard", "Server=h;Pwd=tinOrchard;"} {
		if got := result.FindSecrets([]string{"DB=" + value}).Mask("as tinOrchard"); got != "as ***" {
			t.Errorf("%s: got %q", value, got)
		}
	}
}

func TestOrdinaryValuesStay(t *testing.T) {
	for _, variable := range []string{
		"PWD=/home/dev/shop", "OLDPWD=/home/dev", "INIT_PWD=/home/dev/shop", "PATH=/usr/local/bin", "GOPATH=/home/dev/go",
		"GIT_ASKPASS=askpass", "BYPASS=everything", "KEYBOARD=german", "DB_PASS=test", "TOKEN_CHECK=enabled",
		"TOKEN_FILE=/run/secrets/token", "A=http://host:8080/users/@me", "B=https://host:443?to=a@b.example", "C=git@host:a/b",
		"D=ssh://git@host:22/a", "E=http://[::1]:80/@x", "F=hasPassword=true", "G=golang.org/x/mod@v1.2.3/a.go:12",
	} {
		if got := result.FindSecrets([]string{variable}).Mask(variable); got != variable {
			t.Errorf("%s became %s", variable, got)
		}
	}
}

func TestEscapedSecretsAreMasked(t *testing.T) {
	const secret = `é "tin"&Orchard!/<b>`
	body, _ := json.Marshal(secret)
	secrets := result.FindSecrets([]string{"A_TOKEN=" + secret})
	for _, text := range []string{
		string(body), fmt.Sprintf("%q %+q %q", secret, secret, body), url.QueryEscape(secret), url.PathEscape(secret),
		url.UserPassword("u", secret).String(), html.EscapeString(secret), "TestLogin/" + strings.ReplaceAll(secret, " ", "_"),
	} {
		if got := secrets.InNames().Mask(text); strings.Contains(got, "Orchard") {
			t.Errorf("got %s", got)
		}
	}
}

func TestPasswordsInTextNeedNoVariable(t *testing.T) {
	for _, form := range []string{
		"dial postgres://app:%s@db/shop: refused", "redis://:%s@db:6379", "go test -args -api-token=%s -v", "open app:%s@tcp(db:3306)/shop",
		"host=db password=%s user=app", "password='%s' user=app", "db?user=a&password=%s&ssl=1", "with PGPASSWORD=%s: refused",
	} {
		for _, password := range []string{"pw", "p@ss", "ab/cd+1"} {
			if got, want := result.Secrets(nil).Mask(fmt.Sprintf(form, password)), fmt.Sprintf(form, "***"); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	}
}

func TestABearerTokenIsMaskedAndAWordIsNot(t *testing.T) {
	const text = "Bearer token refused: Authorization: Bearer "
	if got := result.Secrets(nil).Mask(text + "eyJhbGciOi.J9-x_y.abc="); got != text+"***" {
		t.Error(got)
	}
}

func TestOnlyPlainWordsStayInNames(t *testing.T) {
	secrets := result.FindSecrets([]string{"A_PASS=postgres", "B_PASS=hunter22"}).InNames()
	if got := secrets.Mask("TestLogin/postgres/hunter22"); got != "TestLogin/postgres/***" {
		t.Errorf("got %s", got)
	}
}

func TestShortNameLeavesOutTheMajorVersion(t *testing.T) {
	for path, want := range map[string]string{"a/tool/v2": "tool.T", "a/tool/v10": "tool.T", "a/core/v1": "v1.T", "v2": "v2.T", "a/v2/x": "x.T", "a/v2beta": "v2beta.T"} {
		if got := (result.TestID{Package: path, Test: "T"}).String(); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}
