// Package tracker lists, files, reopens and closes issues on GitHub and GitLab.
package tracker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/gotestq/gotestq/quarantine/internal/repo"
)

// PageSize is the most issues that either API lists at a time.
const PageSize = 100

// Client talks to one project's tracker, a request at a time.
type Client struct {
	Project string
	// Sleep waits between requests.
	Sleep func(context.Context, time.Duration) error

	dialect
	remote    repo.Remote
	base      *url.URL
	token     string
	lastWrite time.Time
}

// State says whether an issue is open, and if not, why.
type State string

// The states.
const (
	Open      State = "open"
	Completed State = "completed"
	Dropped   State = "not_planned" // also a duplicate
)

// Issue is what is kept of one.
type Issue struct {
	Number   int
	URL      string
	State    State
	ClosedAt time.Time
	// Mark is what stands in a <!-- gotestq ... --> that starts the body.
	Mark string
}

// Draft is an issue to be filed.
type Draft struct {
	Title, Body, Mark string
	Labels            []string
}

// reply has the fields of an issue in either API.
type reply struct {
	Number      int              `json:"number"`
	IID         int              `json:"iid"`
	HTMLURL     string           `json:"html_url"`
	WebURL      string           `json:"web_url"`
	Body        string           `json:"body"`
	Description string           `json:"description"`
	State       string           `json:"state"`
	StateReason string           `json:"state_reason"`
	ClosedAt    time.Time        `json:"closed_at"`
	PullRequest *json.RawMessage `json:"pull_request"`
}

// A mark counts only on a line of its own at the start, so that an issue that
// quotes one of ours is not taken for it.
var marked = regexp.MustCompile(`^\s*<!-- gotestq ([\w =]+) -->`)

func (r reply) issue() Issue {
	issue := Issue{Number: cmp.Or(r.IID, r.Number), URL: cmp.Or(r.HTMLURL, r.WebURL), State: Open, ClosedAt: r.ClosedAt}
	if r.State == "closed" {
		if issue.State = Completed; r.StateReason == "not_planned" || r.StateReason == "duplicate" {
			issue.State = Dropped
		}
	}
	if mark := marked.FindStringSubmatch(r.Body + r.Description); mark != nil {
		issue.Mark = strings.Clone(mark[1])
	}
	return issue
}

func (c *Client) address(suffix string) string { return c.base.String() + c.issues(c.Project) + suffix }

// List returns the newest issues, open or closed, from at most that many pages,
// and whether those were all. It does not search, since search lags behind.
func (c *Client) List(ctx context.Context, pages int) (issues []Issue, all bool, err error) {
	next := c.address(fmt.Sprintf("?%s&per_page=%d", c.newestFirst, PageSize))
	for ; next != "" && pages > 0; pages-- {
		var page []reply
		if next, err = c.call(ctx, http.MethodGet, next, nil, &page); err != nil {
			return nil, false, err
		}
		for _, r := range page {
			if r.PullRequest == nil {
				issues = append(issues, r.issue())
			}
		}
	}
	return issues, next == "", nil
}

// Get returns an issue, or the zero Issue if it is gone.
func (c *Client) Get(ctx context.Context, number int) (Issue, error) {
	var r reply
	_, err := c.call(ctx, http.MethodGet, c.address(fmt.Sprint("/", number)), nil, &r)
	if refused, ok := errors.AsType[*refusal](err); ok && (refused.status == http.StatusNotFound || refused.status == http.StatusGone) {
		return Issue{}, nil
	}
	return r.issue(), err
}

// Create files an issue. After an error it may exist all the same.
func (c *Client) Create(ctx context.Context, d Draft) (Issue, error) {
	d.Body = "<!-- gotestq " + d.Mark + " -->\n" + d.Body
	var r reply
	_, err := c.call(ctx, http.MethodPost, c.address(""), new(c.draft(d)), &r)
	if err == nil && r.issue().URL == "" {
		err = fmt.Errorf("%s answered without the issue's link; check the API address", c.base.Host)
	}
	return r.issue(), err
}

// Move reopens or closes an issue, and says why in a comment. The state comes
// first, so that trying again after a failure never repeats the comment.
func (c *Client) Move(ctx context.Context, number int, to State, why string) error {
	address := c.address(fmt.Sprint("/", number))
	if _, err := c.call(ctx, c.editMethod, address, new(c.state(to)), nil); err != nil {
		return err
	}
	_, err := c.call(ctx, http.MethodPost, address+c.comments, &request{Body: why}, nil)
	return err
}

var (
	bareNumber = regexp.MustCompile(`^#?(\d+)$`)
	issuePath  = regexp.MustCompile(`^/(.+?)(?:/-)?/(?:issues|work_items)/(\d+)/?$`)
)

// Number returns the number of the issue that a link names, or 0 if that is
// not one of this project's.
func (c *Client) Number(link string) int {
	digits := ""
	if parts := bareNumber.FindStringSubmatch(link); parts != nil {
		digits = parts[1]
	} else if u, err := url.Parse(link); err == nil && c.serves(u.Host) {
		if parts := issuePath.FindStringSubmatch(u.Path); parts != nil && strings.EqualFold(parts[1], c.Project) {
			digits = parts[2]
		}
	}
	number, _ := strconv.Atoi(digits)
	return number
}

func (c *Client) serves(host string) bool {
	return strings.EqualFold(host, c.remote.Host) || strings.EqualFold(host, strings.TrimPrefix(c.base.Host, "api."))
}
