// The way from a log to the trace of a run. The reference is weak, so that an app need not link the engine.
#pragma once

__attribute__((weak)) _Bool stillwater_take_log_line(const char *line);

/// Returns whether a run has taken the line.
static inline _Bool stillwater_offer_log_line(const char *line) {
  return stillwater_take_log_line && stillwater_take_log_line(line);
}
