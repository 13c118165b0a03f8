#include "check/speed_collapse.h"

#include <sys/param.h>

/* Neighbours on a node or a network can double a time, and a few interruptions can multiply one of
 * microseconds. So a collapse must exceed both of these. */
static const double least_factor = 5;
static const double least_seconds = 100e-6;

static double seconds_at(double bandwidth) {
  return bandwidth > 0 ? RU_LARGE_TIMED_BYTES / bandwidth : 0;
}

static ru_text describe_worst(const runup_speed *earlier, const runup_speed *now) {
  const struct {
    const char *way;
    size_t bytes;
    double before, after; /* 0 if it was not timed */
  } times[] = {{"direct", RU_SMALL_TIMED_BYTES, earlier->direct_latency, now->direct_latency},
               {"direct", RU_LARGE_TIMED_BYTES, seconds_at(earlier->direct_bandwidth),
                seconds_at(now->direct_bandwidth)},
               {"staged", RU_SMALL_TIMED_BYTES, earlier->staged_latency, now->staged_latency},
               {"staged", RU_LARGE_TIMED_BYTES, seconds_at(earlier->staged_bandwidth),
                seconds_at(now->staged_bandwidth)}};
  ru_text words = {""};
  double worst = least_factor;
  for (int i = 0; i < RU_COUNT(times); i++) {
    double before = times[i].before;
    double after = times[i].after;
    if (before <= 0 || after / before < worst || after - before < least_seconds)
      continue;
    worst = after / before;
    RU_FORMAT(words.text, "a %s exchange of %s takes %.1f us, and took %.1f us", times[i].way,
              ru_size_to_text(times[i].bytes).text, after * 1e6, before * 1e6);
  }
  return words;
}

ru_text ru_confirm_collapse(const runup_speed *earlier, runup_speed *now, ru_measure_fn measure,
                            void *context) {
  runup_speed again = RUNUP_SPEED_INIT;
  if (!describe_worst(earlier, now).text[0] || !measure(context, &again))
    return (ru_text){""};
  now->direct_latency = MIN(now->direct_latency, again.direct_latency);
  now->staged_latency = MIN(now->staged_latency, again.staged_latency);
  now->direct_bandwidth = MAX(now->direct_bandwidth, again.direct_bandwidth);
  now->staged_bandwidth = MAX(now->staged_bandwidth, again.staged_bandwidth);
  return describe_worst(earlier, now);
}
