package entry

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	timeOfDay   = regexp.MustCompile(`(?:t|,?\s+(?:at\s+)?)\d\d?:\d\d.*$`)
	ordinal     = regexp.MustCompile(`(\d)(?:st|nd|rd|th)\b`)
	compactDate = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)$`)
	datePart    = regexp.MustCompile(`\d+|\pL+`)
	weekday     = regexp.MustCompile(`^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*`)
	dayCount    = regexp.MustCompile(`^(\d{1,5}) ?(|d|days?|w|weeks?)$`)

	errNoDate = errors.New("is not a date; write year-month-day, as in 2027-03-01")
)

// ParseDate reads a day in any spelling that can mean only one, and returns
// its midnight in UTC. "never" gives the zero time.
func ParseDate(typed string) (time.Time, error) {
	if day, err := time.Parse(time.DateOnly, typed); err == nil && day.Year() >= 1000 {
		return day, nil
	}
	text := strings.ToLower(typed)
	if text == "never" {
		return time.Time{}, nil
	}
	text = weekday.ReplaceAllString(timeOfDay.ReplaceAllString(text, ""), "")
	text = compactDate.ReplaceAllString(ordinal.ReplaceAllString(text, "$1"), "$1-$2-$3")
	parts := slices.DeleteFunc(datePart.FindAllString(text, 5), func(part string) bool { return part == "of" })
	if len(parts) != 3 {
		return time.Time{}, errNoDate
	}
	if day, ok := calendarDay(parts[0], parts[1], parts[2]); ok {
		return day, nil
	}
	dayFirst, dayFirstOK := calendarDay(parts[2], parts[1], parts[0])
	monthFirst, monthFirstOK := calendarDay(parts[2], parts[0], parts[1])
	switch {
	case dayFirstOK && monthFirstOK && !dayFirst.Equal(monthFirst):
		return time.Time{}, fmt.Errorf("is ambiguous; write %s for %s, or %s for %s",
			dayFirst.Format(time.DateOnly), dayFirst.Format("2 January"), monthFirst.Format(time.DateOnly), monthFirst.Format("2 January"))
	case dayFirstOK:
		return dayFirst, nil
	case monthFirstOK:
		return monthFirst, nil
	}
	return time.Time{}, errNoDate
}

func calendarDay(year, month, day string) (time.Time, bool) {
	for m := time.January; m <= time.December; m++ {
		if len(month) >= 3 && strings.HasPrefix(strings.ToLower(m.String()), month) {
			month = strconv.Itoa(int(m))
		}
	}
	date, err := time.Parse("2006-1-2", year+"-"+month+"-"+day)
	return date, err == nil && date.Year() >= 1000
}

// ParseDays reads a span such as 30d, 2w or 720h as whole days. "never" gives 0.
func ParseDays(typed string) (int, error) {
	text := strings.ToLower(typed)
	days := 0
	if text == "never" {
		return 0, nil
	} else if parts := dayCount.FindStringSubmatch(text); parts != nil {
		days, _ = strconv.Atoi(parts[1])
		if strings.HasPrefix(parts[2], "w") {
			days *= 7
		}
	} else if span, err := time.ParseDuration(text); err == nil {
		days = int(span / (24 * time.Hour))
	}
	if days < 1 {
		return 0, errors.New("is not a day or more; write a span such as 30d or 6w, or never")
	}
	return days, nil
}

// Day spells a date as the file does, and the zero time as "".
func Day(date time.Time) string {
	if date.IsZero() {
		return ""
	}
	return date.Format(time.DateOnly)
}
