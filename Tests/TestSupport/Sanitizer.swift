import Foundation

/// Whether the tests were built with `--sanitize=thread`.
package let isThreadSanitizerOn = dlsym(dlopen(nil, RTLD_NOW), "__tsan_init") != nil

/// Whether they were built with that, or with `--sanitize=address`.
package let isSanitizerOn =
  isThreadSanitizerOn || dlsym(dlopen(nil, RTLD_NOW), "__asan_init") != nil

/// An optimized or sanitized build has fewer hops and points, and so other schedules.
package let isPlainDebugBuild: Bool = _isDebugAssertConfiguration() && !isSanitizerOn

/// Whether a search can tell which steps share nothing.
#if INTERPOSED
  package let seesAllSharing: Bool = isPlainDebugBuild
#else
  package let seesAllSharing: Bool = false
#endif
