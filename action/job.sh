#!/bin/sh
# One CI job, for action.yml and templates/gotestq.yml: it builds gotestq from the source
# around this file, and runs it in the working directory.
#
# Usage: job.sh test|merge|publish [FLAG...]
#
#   GOTESTQ_ARGS        the user's arguments, as one string with quotes
#   GOTESTQ_DIR         an absolute directory outside the checkout, for this script alone
#   GOTESTQ_REPORTS     the directory of the reports that merge and publish take
#   GOTESTQ_REPORT      the report that test writes
#   GOTESTQ_CACHE       true if the CI system keeps $GOTESTQ_DIR/cache between jobs
#   GOTESTQ_ON_DEFAULT  true on the default branch
set -eu

job=$1
shift
source=$(dirname "$0")/..
args=${GOTESTQ_ARGS-}
dir=$GOTESTQ_DIR
reports=${GOTESTQ_REPORTS-}
report=${GOTESTQ_REPORT-}
rolling=${GOTESTQ_CACHE-}
on_default=${GOTESTQ_ON_DEFAULT-}
# gotestq takes a long value of any variable for a secret, and would mask it in its reports.
unset GOTESTQ_ARGS GOTESTQ_DIR GOTESTQ_REPORTS GOTESTQ_REPORT GOTESTQ_CACHE GOTESTQ_ON_DEFAULT

cache=$dir/cache
bin=$cache/bin
if [ "$job" = publish ]; then
	bin=$dir/publish # it can write, so it runs nothing that tests could have left
fi

refuse() {
	echo "gotestq: $*" >&2
	exit 2
}

# build leaves the job's Go, flags and caches as they are. If that Go is too old for
# gotestq, go fetches a newer one for this one command.
build() (
	digest=$(cd "$source" && find . -name .git -prune -o -type f -exec cksum {} + | LC_ALL=C sort | git hash-object --stdin)
	if [ -f "$bin/digest" ] && [ "$(cat "$bin/digest")" = "$digest" ]; then
		exit 0
	fi
	rm -rf "$bin"
	mkdir -p "$bin" "$dir/build"
	set -- GOTOOLCHAIN=auto GOWORK=off GOFLAGS=-buildvcs=false CGO_ENABLED=0
	compiler=
	if [ "$rolling" = true ] || [ "$job" = publish ]; then
		# Go's library is compiled too in that case, so what the compiler can leave out matters.
		set -- "$@" GOCACHE="$dir/build/cache" GOMODCACHE="$dir/build/modules" GOGC=400
		compiler=all=-dwarf=false
	fi
	if [ "$job" = publish ]; then
		compiler="$compiler -l" # it runs once, and inlining is a third of the build
	fi
	unset GOOS GOARCH GOEXPERIMENT GOROOT
	cd "$source"
	env "$@" go build -ldflags=-w -o "$bin/" -gcflags="$compiler" ./cmd/gotestq
	echo "$digest" >"$bin/digest"
	chmod -R u+w "$dir/build" # go makes modules read-only
	rm -rf "$dir/build"
)

# trim drops what this job has not used, so that the cache stays the size of one commit's.
# go renews the time of an entry that it uses only once that is an hour old.
trim() {
	minutes=$((($(date +%s) - started) / 60 + 62))
	find "$GOCACHE" -mindepth 2 -maxdepth 2 -name '*-[ad]' -mmin "+$minutes" -exec rm -rf {} +
}

case $job in
test) set -- --ci --report="$report" "$@" ;;
merge) set -- merge --ci "$@" "$reports"/*.json ;;
publish)
	if ! ls "$reports"/*.json >/dev/null 2>&1; then
		echo "gotestq: no job has left a report, so there is nothing to publish"
		exit 0
	fi
	set -- publish "$@" "$reports"/*.json
	;;
*) refuse "there is no job \"$job\"; write test, merge or publish" ;;
esac

# xargs knows quotes and backslashes, and unlike eval expands and runs nothing.
words=$(printf '%s\n' "$args" | tr -d '\r' | xargs printf '%s\n') ||
	refuse "args cannot be split into words; close each quote on its own line"
while IFS= read -r word; do
	case $job:$word in
	test:--report | test:--report=*)
		refuse "args has --report, which would keep the run from being published; use the job's own, $report"
		;;
	esac
	if [ -n "$words" ]; then
		set -- "$@" "$word"
	fi
done <<END
$words
END

command -v go >/dev/null || refuse "go is not on PATH; set up Go in an earlier step"
build
if [ "$job" != test ]; then
	exec "$bin/gotestq" "$@"
fi

export GOTESTQ_PACKAGES=./... # for args that are only flags, where go test would test one directory
started=$(date +%s)
if [ "$rolling" = true ]; then
	# The history has the times by which slow packages start first, and are split.
	export GOCACHE="$cache/go" GOTESTQ_HISTORY="${GOTESTQ_HISTORY:-$cache/history}"
	# go overlooks a change to a C header outside the package that includes it.
	headers=$(git ls-files --stage ':/*.h' ':/*.hh' ':/*.hpp' ':/*.hxx' | git hash-object --stdin)
	if [ ! -f "$GOCACHE/$headers" ]; then
		rm -rf "$GOCACHE"
		mkdir -p "$GOCACHE"
		touch "$GOCACHE/$headers"
	fi
fi
if [ "$on_default" = true ]; then
	go clean -testcache # flakes show only in tests that run
	set -- --trust-cache "$@" # it has no pass left to doubt, and is to keep the new ones for other branches
fi
status=0
"$bin/gotestq" "$@" || status=$?
if [ "$rolling" = true ]; then
	trim || true # a larger cache is no reason to fail
fi
exit "$status"
