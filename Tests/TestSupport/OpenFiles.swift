import Foundation

/// Raises the limit on open files. Each live `URLSession` takes two, and 1,024 is a common limit.
package func allowManyOpenFiles() {
  var limit = rlimit()
  getrlimit(Int32(RLIMIT_NOFILE.rawValue), &limit)
  limit.rlim_cur = max(limit.rlim_cur, min(limit.rlim_max, 8_192))
  setrlimit(Int32(RLIMIT_NOFILE.rawValue), &limit)
}
