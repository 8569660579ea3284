package entry

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Merge joins what two branches made of an entry. Base is the zero Entry if both
// added it. Where they disagree, the result excuses what either did, for as long;
// of values that cannot be joined it has ours, and dropped tells of theirs.
func Merge(base, ours, theirs Entry) (merged Entry, dropped []string) {
	keepOurs := func(key string) func(a, b string) string {
		return func(a, b string) string {
			if a != "" && b != "" {
				dropped = append(dropped, fmt.Sprintf("%s: %q", key, b))
			}
			return cmp.Or(a, b)
		}
	}
	merged = ours
	merged.Owner = pick(base.Owner, ours.Owner, theirs.Owner, func(a, b string) string { return strings.Join(union(Words(a), Words(b)), " ") })
	merged.Reason = pick(base.Reason, ours.Reason, theirs.Reason, func(a, b string) string {
		return strings.Trim(strings.Join(union(strings.Split(a, "; "), strings.Split(b, "; ")), "; "), "; ")
	})
	merged.Issue = pick(base.Issue, ours.Issue, theirs.Issue, func(a, b string) string {
		switch {
		case !Filed(b):
			return cmp.Or(a, b)
		case !Filed(a):
			return b
		}
		return keepOurs("issue")(a, b)
	})
	merged.Cause = pick(base.Cause, ours.Cause, theirs.Cause, keepOurs("cause"))
	merged.Repro = pick(base.Repro, ours.Repro, theirs.Repro, keepOurs("repro"))
	merged.Foreign = pick(base.Foreign, ours.Foreign, theirs.Foreign, func(a, _ string) string { return a })
	merged.Skip = pick(base.Skip, ours.Skip, theirs.Skip, nil) // of three booleans, two are equal
	merged.Symptoms = mergeLimits(base.Symptoms, ours.Symptoms, theirs.Symptoms)
	merged.Platforms = mergeLimits(base.Platforms, ours.Platforms, theirs.Platforms)
	if slices.Equal(ours.Flags, base.Flags) {
		merged.Flags = theirs.Flags
	} else if !slices.Equal(theirs.Flags, base.Flags) {
		merged.Flags = MergeFlags(theirs.Flags, ours.Flags)
	}
	merged.Added = pick(base.Added, ours.Added, theirs.Added, func(a, b time.Time) time.Time {
		if a.IsZero() || !b.IsZero() && b.Before(a) {
			return b
		}
		return a
	})
	merged.Expires = pick(base.Expires, ours.Expires, theirs.Expires, func(a, b time.Time) time.Time {
		if outlasts(b, a) {
			return b
		}
		return a
	})
	return merged, dropped
}

// pick returns the value that was changed, or what join makes of two.
func pick[T comparable](base, ours, theirs T, join func(ours, theirs T) T) T {
	switch {
	case ours == base:
		return theirs
	case theirs == base, theirs == ours:
		return ours
	}
	return join(ours, theirs)
}

// mergeLimits merges lists in which none stands for all. Two lists never become
// none, or a merge would excuse what neither side did.
func mergeLimits(base, ours, theirs []string) []string {
	switch {
	case slices.Equal(ours, base):
		return theirs
	case slices.Equal(theirs, base):
		return ours
	case len(ours) == 0 || len(theirs) == 0:
		return nil
	}
	kept := slices.DeleteFunc(union(ours, theirs), func(item string) bool {
		return slices.Contains(base, item) && (!slices.Contains(ours, item) || !slices.Contains(theirs, item))
	})
	if len(kept) == 0 {
		return union(ours, theirs)
	}
	return kept
}

func union(a, b []string) []string {
	return append(slices.Clone(a), slices.DeleteFunc(slices.Clone(b), func(item string) bool { return slices.Contains(a, item) })...)
}

func outlasts(a, b time.Time) bool { return !b.IsZero() && (a.IsZero() || a.After(b)) }

// Widens reports whether an entry excuses more than it did before, or for longer:
// a sign that its test still failed.
func (e Entry) Widens(before Entry) bool {
	wider := func(now, before []string) bool {
		return len(before) > 0 && (len(now) == 0 || len(union(before, now)) > len(before))
	}
	return wider(e.Symptoms, before.Symptoms) || wider(e.Platforms, before.Platforms) || outlasts(e.Expires, before.Expires) || e.Skip && !before.Skip
}

var newIssueForm = regexp.MustCompile(`/issues/new(?:[/?#]|$)`)

// Filed tells an issue from a link that would make one, and from a word such as TODO.
func Filed(issue string) bool {
	return !newIssueForm.MatchString(issue) && (strings.Contains(issue, "/") || strings.ContainsAny(issue, "0123456789"))
}
