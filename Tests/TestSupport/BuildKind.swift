import Foundation
import Stillwater

/// Whether the tests were built with `--sanitize=thread`.
package let isThreadSanitizerOn = dlsym(dlopen(nil, RTLD_NOW), "__tsan_init") != nil

/// Whether they were built with that, or with `--sanitize=address`.
package let isSanitizerOn =
  isThreadSanitizerOn || dlsym(dlopen(nil, RTLD_NOW), "__asan_init") != nil

/// Optimized code has no points at its variables, and its functions are merged.
package let isDebugBuild: Bool = _isDebugAssertConfiguration()

/// An optimized or sanitized build has fewer hops and points, and so other schedules.
package let isPlainDebugBuild: Bool = isDebugBuild && !isSanitizerOn

/// Whether a search can tell which steps share nothing.
#if INTERPOSED
  package let seesAllSharing: Bool = isPlainDebugBuild && hasToolchainSymbols
#else
  package let seesAllSharing: Bool = false
#endif

extension Explorer.Outcome {
  /// Whether the search was complete. A build that hides some sharing never claims that, and says this in its place.
  package var hasRunAll: Bool {
    isExhaustive
      || (!isPlainDebugBuild
        && description.contains("every schedule that the search can tell apart"))
  }
}
