package diagnose

import (
	"cmp"
	"fmt"

	"github.com/gotestq/gotestq/runner/internal/trial"
	"github.com/gotestq/gotestq/runner/result"
)

// setting is the test alone, with one value of a variable such as TZ.
type setting struct {
	trial trial.Trial
	// name is as in TZ=UTC.
	name string
}

func (s *search) withCPU(n int) setting {
	t := s.alone
	t.CPU = n
	return setting{trial: t, name: fmt.Sprint("GOMAXPROCS=", n)}
}

func (s *search) tryCPUs(int) {
	for _, n := range []int{s.asked.Known.CPU, 1, 2, 3, 4, 8, 16, 32, 64, 128} {
		if n == 0 || n == s.asked.CPU {
			continue
		}
		if s.trySetting(result.CauseCPU, s.withCPU(s.asked.CPU), s.withCPU(n)) {
			return
		}
	}
}

// zones has both ends of the day, so that one of them is always on another date than
// UTC, an offset with minutes, and summer time in both halves of the year.
var zones = []string{
	"UTC", "America/New_York", "Asia/Kolkata", "Australia/Sydney", "Europe/Berlin",
	"Pacific/Kiritimati", "Pacific/Pago_Pago",
}

func (s *search) withZone(zone string) setting {
	t := s.alone
	t.Zone = zone
	return setting{trial: t, name: "TZ=" + cmp.Or(zone, "Local")}
}

func (s *search) tryZones(int) {
	for _, zone := range zones {
		if zone == s.asked.Zone {
			continue
		}
		if s.trySetting(result.CauseTimezone, s.withZone(s.asked.Zone), s.withZone(zone)) {
			return
		}
	}
}

// trySetting tries another value. The one at fault may as well be the machine's own.
func (s *search) trySetting(cause result.Cause, own, other setting) bool {
	bad := other
	good := own
	switch s.screen(other.trial, s.alone) {
	case alike:
		return false
	case less:
		bad = own
		good = other
	}
	f := &finding{
		cause:    cause,
		culprits: []string{bad.name},
		summary:  fmt.Sprintf("It fails more often with %s than with %s.", bad.name, good.name),
		failing:  bad.trial,
		control:  good.trial,
	}
	if !s.accept(f) {
		s.record(other.trial).refuted++
		return false
	}
	if s.record(f.control).Failures == 0 {
		f.summary = fmt.Sprintf("It fails with %s, and not with %s.", bad.name, good.name)
	}
	if good.trial.CPU == 1 {
		f.summary += " A data race looks like that too: try -race."
	}
	return true
}

// tryRace names a race only if the detector reports one. Failing more under
// -race is not enough, since that also slows a test down.
func (s *search) tryRace(turn int) {
	raced := trial.Trial{Race: true}
	plain := trial.Trial{}
	s.run(raced)

	// The other half may be a parallel test's.
	racesAlone := s.target.race != nil && s.record(raced).Failures > 0
	if !racesAlone && (!s.slowPackage || turn%4 == 3) {
		raced.Everyone = true
		plain.Everyone = true
		s.run(raced)
	}
	if s.target.race == nil || s.record(raced).refuted > 2 {
		return
	}
	f := &finding{
		cause:    result.CauseRace,
		culprits: s.target.race.Races,
		summary:  "The race detector finds a data race.",
		failing:  raced,
		control:  plain,
	}
	if len(f.culprits) > 0 {
		f.summary = "The race detector finds a data race at " + list(f.culprits) + "."
	}
	s.accept(f)
}
